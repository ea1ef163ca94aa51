import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;

/** Methods that the compiler replaces by its own operations. */
public final class Intrinsics {
    private static final double[] EDGES = {0.0, -0.0, Double.NaN, 1 / 0.0, -1 / 0.0, 2.5, -3.5, 1e300, 4.9e-324, 3e9,
            1};
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle SHORTS = MethodHandles.arrayElementVarHandle(short[].class);

    public static void exactMath() {
        Hot.then(i -> {
            double a = EDGES[i % EDGES.length];
            double b = EDGES[i / EDGES.length % EDGES.length];
            return Double.hashCode(Math.min(a, b)) + 3 * Float.hashCode(Math.max((float) a, (float) b))
                    + 5 * Double.hashCode(Math.abs(a) + Math.floor(b))
                            + 7 * Double.hashCode(Math.rint(a) * Math.ceil(b))
                    + 9 * Double.hashCode(Math.fma(a, b, 0.1)) + 11 * Double.hashCode(Math.pow(a, 2) % b)
                    + (int) a + Long.hashCode((long) b)
                            + Float.hashCode(Float.float16ToFloat(Float.floatToFloat16((float) a)));
        });
    }

    public static void bits() {
        Hot.then(i -> Integer.bitCount(i) + 3 * Integer.numberOfLeadingZeros(i)
                + 5 * Long.numberOfTrailingZeros((long) i << 40)
                + Math.abs(i << 31) + (int) Math.unsignedMultiplyHigh(-i, 77) + (i << i) + (int) (-1L >>> i) + (byte) i
                        + (char) -i);
    }

    public static void types() {
        Object[] values = {"text", 7, new int[0], new String[0][0], null, new StringBuilder()};
        Class<?>[] classes = {Object.class, Comparable.class, Number.class, Object[].class, Cloneable.class, int.class,
                int[].class};
        Hot.then(i -> {
            Object value = values[i % values.length];
            return (classes[i % classes.length].isInstance(value) ? 1 : 0) + (value instanceof CharSequence ? 2 : 0)
                    + (value instanceof Object[][] ? 4 : 0) + (value != null && value.getClass() == Integer.class ? 8
                            : 0);
        });
    }

    public static void indexChecks() {
        Hot.then(i -> Objects.checkIndex(1, i + 2), -1, -7);
        Hot.then(i -> ("\u20ac" + i).charAt(i >>> 28), -1);
    }

    public static void textAndHashes() {
        Hot.then(i -> {
            String text = "ab".repeat(i % 90) + (i % 3 == 0 ? "\u00e9" : i % 3 == 1 ? "c" : "\u20ac") + "abd";
            byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
            return text.indexOf('\u00e9', i % 7 - 1) + 3 * text.indexOf("abd", i % 200) + 5 * text.indexOf("")
                    + text.hashCode()
                    + new StringBuilder(text).indexOf("bc", i % 5) + Arrays.hashCode(bytes)
                            + Arrays.hashCode(text.toCharArray())
                    + Arrays.hashCode(new short[] {-1, (short) i, 3, 4, 5}) + Arrays.hashCode(text.chars()
                            .map(c -> -c * i).toArray())
                    + new String(bytes, i % 2, bytes.length - 1, StandardCharsets.UTF_8).hashCode();
        });
    }

    public static void copiesAndComparisons() {
        Hot.then(i -> {
            char[] chars = "\u00e9abcdefg".repeat(40).substring(i % 2, 20 + i % 300).toCharArray();
            String before = new String(chars);
            chars[i * 7 % chars.length] = i % 3 == 0 ? '\u0100' : '\u00ff';
            String after = new String(chars, 0, chars.length);
            long[] longs = new long[i % 300 + 1];
            long[] others = longs.clone();
            others[i * 11 % others.length] = i % 5 == 0 ? 0 : 1L << i;
            return before.compareTo(after) + Arrays.mismatch(before.toCharArray(), chars) + (before + after).hashCode()
                    + Arrays.mismatch(longs, others) + ("\u20ac" + after).substring(1).hashCode()
                    + Arrays.hashCode(StandardCharsets.US_ASCII.encode(after.substring(1, 8).repeat(9)).array())
                    + Arrays.hashCode(after.getBytes(StandardCharsets.ISO_8859_1));
        });
        int[] numbers = {1, 2, 3, 4};
        Hot.then(i -> {
            System.arraycopy(numbers, i % 2, numbers, i < -2 ? 2 : 1 - i % 2, i == -2 ? -1 : 3);
            return Arrays.hashCode(numbers);
        }, -1, -2, -4);
        Class<?>[] types = {Object.class, int.class, Comparable.class, String.class, int[].class, Object[].class, null};
        Hot.then(i -> (types[i % 6].isAssignableFrom(types[i > 9999 ? 6 : i / 6 % 6]) ? 1 : 0)
                + (Comparable.class.isAssignableFrom(types[i % 6]) ? 2 : 0)
                + (Object.class.isAssignableFrom(types[i % 6]) ? 4 : 0), 10_000);
    }

    public static void varHandles() {
        byte[] bytes = new byte[11];
        short[] shorts = new short[3];
        Hot.then(i -> {
            INTS.set(bytes, i & 7, i * 0x01020304);
            SHORTS.setRelease(shorts, 0, (short) (i * 99));
            return bytes[5] + (int) INTS.get(bytes, i >>> 28) + (short) SHORTS.getAndAdd(shorts, 1, shorts[0]);
        }, -1);
    }

    public static void atomicsAndMonitorsUnderContention() {
        AtomicLong counter = new AtomicLong();
        AtomicReference<Integer> boxed = new AtomicReference<>(0);
        int[] guarded = {0};
        IntStream.range(0, 200_000).parallel().forEach(i -> {
            counter.addAndGet(i);
            boxed.updateAndGet(old -> old + 1);
            synchronized (guarded) {
                guarded[0] += i;
            }
        });
        System.out.println(counter + " " + boxed + " " + guarded[0]);
    }
}
