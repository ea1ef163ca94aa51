package kernels;

import static kernels.Checks.same;

final class ControlFlow {
    private ControlFlow() {}

    static void check() {
        same("short circuits", x -> (x > 3 && x % 2 == 0 || x < -7 && (x & 4) != 0) ^ x > 100 ? x * 3 : x - 1);
        same("labelled exits", ControlFlow::labelledExits);
        same("loops that share a header", ControlFlow::sharedHeader);
        same("endless loop", ControlFlow::endlessLoop);
        same("switch with fall-through", ControlFlow::fallThrough);
        same("sparse switch", x -> 1 + switch (x) {
            case Integer.MIN_VALUE -> 1;
            case Integer.MAX_VALUE -> 2;
            case -7, 9, 10, 500 -> x * x;
            default -> x >> 1;
        });
        same("comparisons with NaN", ControlFlow::comparisons);
        same("conversions", x -> (byte) x + (char) x + (short) x + (int) (x * 1e9f) + (int) ((long) (x * 1e12) >>> 40));
        same("stack shuffles", ControlFlow::shuffles);
        same("deep nest", ControlFlow::deepNest);
    }

    private static int labelledExits(int x) {
        int sum = 0;
        outer:
        for (int i = 0; i < 6; i++) {
            for (int j = 0; j < 6; j++) {
                int bits = x >> (i + j) & 7;
                if (bits == 0) {
                    continue outer;
                } else if (bits == 1) {
                    sum += 100;
                    break outer;
                } else if (bits == 2) {
                    sum ^= 5;
                    break;
                } else if (bits == 3 && j > 1) {
                    return -sum;
                }
                sum += bits;
            }
            sum *= 3;
        }
        return sum;
    }

    private static int sharedHeader(int x) {
        int steps = 0;
        do {
            while ((x & 3) == 1) {
                x >>>= 1;
                steps++;
            }
            x >>>= 2;
        } while (x != 0 && ++steps < 12);
        return steps + x;
    }

    private static int endlessLoop(int x) {
        int turns = 0;
        while (true) {
            if ((x & 15) == 3 || turns > 9) {
                x = -x;
                break;
            }
            x = x * 5 + 1;
            turns++;
        }
        for (int i = turns; i > 0; i -= 2) {
            x += i;
        }
        return x;
    }

    @SuppressWarnings("fallthrough")
    private static int fallThrough(int x) {
        int result = 0;
        for (int i = 0; i < 4; i++) {
            switch (x >> i & 7) {
                case 0:
                    result += 1;
                case 1:
                    result *= 3;
                    break;
                case 2:
                    continue;
                default:
                    result -= 7;
                case 5:
                    result ^= x;
            }
            result++;
        }
        return result;
    }

    private static int comparisons(int x) {
        float a = x % 3 == 0 ? Float.NaN : x;
        double b = x % 5 == 0 ? Double.NaN : 7;
        long wide = (long) x * x;
        return (a < 7 ? 1 : 0) | (a <= 7 ? 2 : 0) | (a > b ? 4 : 0) | (a >= b ? 8 : 0) | (a == b ? 16 : 0)
                | (!(a < b) ? 32 : 0) | (!(a >= 7) ? 64 : 0) | (a != a ? 128 : 0) | (wide > 49 ? 256 : 0)
                | Float.compare(a, 7) << 9;
    }

    private static int shuffles(int x) {
        long[] wide = {x, 2};
        int[] narrow = {3, x};
        long a;
        long b = a = wide[x & 1] += 5;
        int c = narrow[x >> 1 & 1]++;
        return (int) (a + b + wide[0]-- + wide[0]) + c + narrow[1];
    }

    /** Takes minutes if each level builds the next one twice. */
    private static int deepNest(int x) {
        int[] total = {0};
        twice(x, () -> twice(x, () -> twice(x, () -> twice(x, () -> twice(x, () -> total[0] += x)))));
        return total[0];
    }

    private static void twice(int x, Runnable body) {
        for (int a = 0; a <= (x & 1); a++) {
            for (int b = 0; b <= (x >> 9 & 1); b++) {
                for (int c = 0; c < (x == 7 ? 2 : 1); c++) {
                    body.run();
                }
            }
        }
    }
}
