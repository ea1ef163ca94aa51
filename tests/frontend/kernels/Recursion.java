package kernels;

import static kernels.Checks.same;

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

    private static int endless(int x) {
        return endless(x + 1) * 3;
    }
}
