import java.io.Serializable;
import java.util.List;

/** Instructions at their edges, and operand-stack shapes that an interpreter or compiler might fold wrongly. */
public final class Bytecodes {
    private static final int[] INTS = {0, 1, -1, 7, -13, 32, 65, Integer.MIN_VALUE, Integer.MAX_VALUE};
    private static final long[] LONGS = {0, -1, 63, 64, 1L << 40, Long.MIN_VALUE, Long.MAX_VALUE};
    private static final double[] DOUBLES = {0.0, -0.0, 1, -2.5, 3e9, -1e19, 1e300, Double.MIN_VALUE, Double.NaN,
        Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY};

    private static long staticLong;
    private long wide;
    private int narrow;

    public static void integers() {
        for (int a : INTS) {
            Out.show(-a, (byte) a, (int) (char) a, (short) a, (long) a, (float) a, a / -1, a % -1, a >>> 1, 5 - a);
            for (int b : INTS) {
                Out.show(a + b, a - b, a * b, b == 0 ? 0 : a / b, b == 0 ? 0 : a % b, a << b, a >> b, a >>> b, a & b,
                        a | b, a ^ b, a < b, a <= b, a == b);
            }
        }
        for (long a : LONGS) {
            Out.show(-a, (int) a, (float) a, (double) a, a << 1, a > 0L);
            for (long b : LONGS) {
                Out.show(a + b, a - b, a * b, b == 0 ? 0 : a / b, b == 0 ? 0 : a % b, a << b, a >> b, a >>> b, a ^ b,
                        a < b);
            }
        }
    }

    public static void floats() {
        for (double a : DOUBLES) {
            float x = (float) a;
            Out.show(-a, (int) a, (long) a, x, -x, (int) x, (long) x, Math.sqrt(a), Math.floor(a), Math.ceil(a),
                    Math.rint(a),
                    Math.round(a), (float) Math.sin(x), (float) Math.exp(x), (float) Math.log(x), Math.fma(a, a, -1));
            for (double b : DOUBLES) {
                float y = (float) b;
                Out.show(a + b, a - b, a * b, a / b, a % b, x * y + x, x / y, x % y, a < b, a >= b, a == b, x > y,
                        x <= y,
                        Math.min(a, b), (float) Math.pow(a, b));
            }
        }
    }

    public static void operandsOutliveTheirLocals() {
        int a = INTS[3];
        int b = a + a++ + a + (a = 2) + a;
        long c = LONGS[2];
        long d = c * (c += 3) - c-- + c;
        int e = a;
        e = e++ + (b > 0 ? e++ : --e) + e;
        a = b + 0 * (b = a);
        int[] cells = {0, 1, 2, 3};
        int i = 0;
        cells[i++] = cells[++i] + (i = 3);
        Out.show(a, b, c, d, e, cells, i);
    }

    public static void shuffles() {
        Bytecodes self = new Bytecodes();
        long[] longs = {5};
        byte[] bytes = {127};
        double[] doubles = new double[1];
        Out.show(self.narrow++, self.narrow = 9, self.wide++, self.wide += 4, longs[0]++, longs[0] <<= 2, bytes[0]++,
                bytes[0] >>>= 1, doubles[0] = staticLong = 3, staticLong--, staticLong);
    }

    public static void switches() {
        for (int key : INTS) {
            int dense = switch (key) { case -1 -> 1; case 0 -> 2; case 1 -> 3; case 2 -> 4; default -> 5; };
            int sparse = switch (key) { case Integer.MIN_VALUE -> 1; case 7 -> 2; case Integer.MAX_VALUE ->
                    3; default -> 4; };
            Out.show(dense, key + sparse, switch (key) { default -> 6; });
        }
        for (String word : List.of("Aa", "BB", "other")) {
            Out.show(switch (word) { case "Aa" -> 1; case "BB" -> 2; default -> 3; });
        }
    }

    public static void typeTests() {
        Object[] values = {null, "s", new int[0], new int[0][0], new String[1][1], new Runnable[0], new long[2][3][],
                1};
        for (Object value : values) {
            Out.show(value instanceof Object[], value instanceof Serializable, value instanceof Cloneable[],
                    value instanceof CharSequence[][], value instanceof int[], value instanceof Comparable<?>);
        }
        Out.show(new int[2][1][2], new boolean[1][], new String[0][5]);
    }

    public static void finallyBlocks() {
        StringBuilder log = new StringBuilder();
        for (int i = 0; i < 4; i++) {
            try {
                try {
                    if (i == 1) {
                        continue;
                    }
                    log.append(6 / (i - 2));
                } finally {
                    log.append('f');
                }
            } catch (ArithmeticException e) {
                log.append('c').append(i);
            }
        }
        Out.show(log);
    }

    interface Greeter {
        default String greet() {
            return "hello " + name();
        }

        private String name() {
            return getClass().getSimpleName();
        }
    }

    interface LoudGreeter extends Greeter {
        @Override
        default String greet() {
            return Greeter.super.greet() + "!";
        }
    }

    abstract static class Base implements Greeter {}

    static class Loud extends Base implements LoudGreeter {}

    static final class Louder extends Loud {
        @Override
        public String greet() {
            return super.greet() + "!!";
        }
    }

    public static void dispatch() {
        for (Base base : List.of(new Base() {}, new Loud(), new Louder())) {
            Greeter greeter = base;
            Out.show(base.greet(), greeter.greet(), greeter.equals(base));
        }
    }
}
