package fuzz;

import uk.ac.manchester.tornado.api.WorkerGrid;
import uk.ac.manchester.tornado.api.WorkerGrid1D;
import uk.ac.manchester.tornado.api.WorkerGrid2D;
import uk.ac.manchester.tornado.api.types.vectors.Float4;

/** Methods and small classes for generated code to use. */
public final class Helpers {
    private Helpers() {}

    public sealed interface Rule {
        int apply(int value);
    }

    public record Scale(int factor) implements Rule {
        @Override
        public int apply(int value) {
            return value * factor;
        }
    }

    public record Shift(int distance) implements Rule {
        @Override
        public int apply(int value) {
            return value >> distance;
        }
    }

    public static final class Box {
        public long whole;
        public double real = 0.5;
    }

    private record Pair(double first, double second) {
        Pair swapped() {
            return new Pair(second, first);
        }
    }

    public static WorkerGrid grid(int width, int height, int groupsX, int groupsY) {
        WorkerGrid grid = height * groupsY == 1 ? new WorkerGrid1D(width * groupsX) : new WorkerGrid2D(width * groupsX, height * groupsY);
        grid.setLocalWork(width, height, 1);
        return grid;
    }

    public static float sum(float[] values, int first, int count) {
        float sum = 0;
        for (int i = first; i < first + count; i++) {
            sum += values[i];
        }
        return sum;
    }

    public static int search(int start, int wanted) {
        for (int step = 0; step < (start & 7); step++) {
            if (((start + step * step) & 3) == (wanted & 3)) {
                return step + wanted;
            }
        }
        return start < wanted ? -1 : start;
    }

    public static long search(long start, long wanted) {
        while (start > 0) {
            if ((start & 15) == (wanted & 15)) {
                return start;
            }
            start >>= 13;
        }
        return wanted - start;
    }

    public static float throughVectors(float a, float b) {
        Float4 sum = new Float4(a, b, 1f, a);
        for (int round = 0; round < (a < b ? 1 : 3); round++) {
            sum = Float4.add(sum, new Float4(b, round, a, sum.getX()));
        }
        return sum.getX() - sum.getW() * sum.getY();
    }

    public static double throughRecords(double a, double b) {
        Pair pair = new Pair(a, b);
        if (a > b) {
            pair = pair.swapped();
        }
        return pair.second() - 2 * pair.first();
    }
}
