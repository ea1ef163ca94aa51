package fuzz;

import uk.ac.manchester.tornado.api.types.vectors.Float4;

/** Methods for generated tasks to call: early returns from loops, short-lived vectors, and records. */
public final class Helpers {
    private Helpers() {}

    private record Pair(double first, double second) {
        Pair swapped() {
            return new Pair(second, first);
        }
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
