package kernels;

import static kernels.Checks.same;

import kernels.SmallObjects.Cell;
import uk.ac.manchester.tornado.api.types.vectors.Float4;

final class Recursion {
    private static final int[] WEIGHTS = {3, 1, 4, 1, 5, 9, 2, 6};

    private Recursion() {}

    static void check() {
        same("tail calls", x -> countDown(x & 1023, 0));
        same("mutual recursion", x -> isEven(x & 63) ? 1 : 0);
        same("calls in a loop", x -> (int) subsets(WEIGHTS, 0, x & 15));
        same("quicksort", Recursion::median);
        same("objects to a constant depth", x -> (int) bounce(new Float4(x % 9, 1, 2, 3), 3).getX());
        same("objects to any depth", x -> (int) bounce(new Float4(x % 9, 1, 2, 3), x >> 4 & 15).getX());
        same("object as the result", x -> tree(x & 7).value);
        same("object that calls change", x -> {
            Cell visits = new Cell(x);
            return visit(visits, x & 7) == visits ? visits.value : -visits.value;
        });
        Checks.throwsAlike("endless recursion", false, Recursion::endless);
    }

    private static int countDown(int left, int total) {
        return left == 0 ? total : countDown(left - 1, total + left);
    }

    private static boolean isEven(int n) {
        return n == 0 || isOdd(n - 1);
    }

    private static boolean isOdd(int n) {
        return n != 0 && !isOdd(n - 1) && isEven(0);
    }

    private static double subsets(int[] weights, int first, long room) {
        double count = 1;
        for (int i = first; i < weights.length; i++) {
            if (weights[i] <= room) {
                count += subsets(weights, i + 1, room - weights[i]);
            }
        }
        return count;
    }

    private static int median(int x) {
        int[] values = new int[11];
        for (int i = 0; i < values.length; i++) {
            values[i] = x * (i + 3) % 31;
        }
        sort(values, 0, values.length - 1);
        return values[5];
    }

    private static void sort(int[] values, int low, int high) {
        if (low >= high) {
            return;
        }
        int middle = low;
        for (int i = low; i <= high; i++) {
            if (values[i] <= values[high]) {
                int value = values[i];
                values[i] = values[middle];
                values[middle++] = value;
            }
        }
        sort(values, low, middle - 2);
        sort(values, middle, high);
    }

    private static Float4 bounce(Float4 ray, int depth) {
        if (depth == 0 || ray.getX() > 20) {
            return ray;
        }
        return Float4.add(ray, bounce(Float4.mult(ray, 2f), depth - 1));
    }

    private static Cell tree(int x) {
        return x <= 0 ? new Cell(1) : new Cell(tree(x - 1).value + tree(x - 2).value);
    }

    private static Cell visit(Cell visits, int depth) {
        visits.value = visits.value * 3 + depth;
        if (depth <= 0) {
            return visits.value % 2 == 0 ? visits : null;
        }
        Cell found = visit(visits, depth - 1);
        return found != null ? found : visit(visits, depth - 2);
    }

    private static int endless(int x) {
        return endless(x + 1) * 3;
    }
}
