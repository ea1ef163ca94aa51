package fuzz;

import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import uk.ac.manchester.tornado.api.types.arrays.ByteArray;
import uk.ac.manchester.tornado.api.types.arrays.DoubleArray;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;
import uk.ac.manchester.tornado.api.types.arrays.LongArray;

/** The arguments of a generated task. One seed always gives the same. */
public final class Data {
    static final String INPUT_PARAMETERS = "IntArray ia, int[] ib, ByteArray bytes, FloatArray fa, float[] fb, double[] da, DoubleArray db, int n, int k, float s";
    static final String INPUTS = "ia, ib, bytes, fa, fb, da, db, n, k, s";
    static final String PARAMETERS = "KernelContext context, " + INPUT_PARAMETERS + ", int m, IntArray io, long[] lo, FloatArray fo, double[] dd, "
            + "short[] shorts, @Reduce LongArray total, @Reduce FloatArray sum, Holder x";
    static final String ARGUMENTS = "new KernelContext(), " + (INPUTS + ", m, io, lo, fo, dd, shorts, total, sum, x").replaceAll("\\w+", "d.$0");

    private static final int[] SIZES = {0, 1, 2, 3, 7, 15, 16, 17, 31, 32, 33, 63, 64, 65, 96, 127, 128, 129, 200, 256, 257, 512, 1021, 1024, 4099, 20000};
    private static final double[] SPECIALS = {0.0, -0.0, 0.0, -0.0, 1, -1, 0.5, -2.5, Double.NEGATIVE_INFINITY, Double.MIN_VALUE, Double.NaN,
        Double.POSITIVE_INFINITY, -1e30, 1e-42, Integer.MIN_VALUE, Integer.MAX_VALUE};

    public final int n, m, k;
    public final float s;
    public final IntArray ia, io;
    public final int[] ib;
    public final ByteArray bytes;
    public final FloatArray fa, fo;
    public final float[] fb;
    public final double[] da, dd;
    public final DoubleArray db;
    public final long[] lo;
    public final short[] shorts;
    public final LongArray total = new LongArray(1);
    public final FloatArray sum = new FloatArray(1);
    public final Holder x;

    private final SplittableRandom random;
    /** Of every 40 numbers, this many are special. Where many are, comparisons also meet equal values. */
    private final int specials;

    /** {@code cells} caps the product of any two sizes. A holder is costly, so only a task that uses one gets it. */
    Data(long seed, int cells, boolean hasHolder) {
        random = new SplittableRandom(seed);
        specials = new int[] {0, 0, 1, 25}[random.nextInt(4)];
        n = size(cells);
        m = size(cells / Math.max(n, 1));
        k = size(Math.min(300, cells / Math.max(Math.max(n, m), 1)));
        s = (float) number();
        int length = IntStream.of(n * m, n * k, m * k, 4 * n, 4 * m, 1).max().orElseThrow();
        ia = IntArray.fromArray(ints(length));
        io = IntArray.fromArray(ints(length));
        ib = ints(length);
        fa = FloatArray.fromArray(floats(length));
        fo = FloatArray.fromArray(floats(length));
        fb = floats(length);
        da = doubles(length);
        dd = doubles(length);
        db = DoubleArray.fromArray(doubles(length));
        lo = random.longs(length).toArray();
        shorts = new short[length];
        byte[] raw = new byte[length];
        random.nextBytes(raw);
        bytes = ByteArray.fromArray(raw);
        restartReductions();
        x = hasHolder ? new Holder(this, random, this::number) : null;
    }

    /** As a plan does at each execution. */
    void restartReductions() {
        total.set(0, m + 3);
        sum.set(0, k + 5);
    }

    Object[] inputs() {
        return new Object[] {ia, ib, bytes, fa, fb, da, db};
    }

    Object[] outputs() {
        return Stream.of(io, lo, fo, dd, shorts, total, sum, x).filter(Objects::nonNull).toArray();
    }

    /** Arrays of everything that a task may write exactly. They compare by bits, but any NaN equals any other. */
    Object[] results() {
        return new Object[] {io.toHeapArray(), lo, fo.toHeapArray(), dd, shorts, total.toHeapArray(), sum.toHeapArray(), x == null ? new Object[0] : x.results()};
    }

    /** The first result that differs, or null. */
    String differenceFrom(Data expected) {
        String exact = difference("result", results(), expected.results());
        return exact != null || x == null ? exact : x.roughDifferenceFrom(expected.x);
    }

    private static String difference(String path, Object actual, Object expected) {
        if (Objects.deepEquals(actual, expected)) {
            return null;
        }
        if (!actual.getClass().isArray()) {
            return path + " is " + actual + ", not " + expected;
        }
        return IntStream.range(0, Array.getLength(actual)).mapToObj(i -> difference(path + "[" + i + "]", Array.get(actual, i), Array.get(expected, i)))
                .filter(Objects::nonNull).findFirst().orElseThrow();
    }

    private int size(int most) {
        int count = (int) Arrays.stream(SIZES).filter(size -> size <= most).count();
        return SIZES[Math.max(random.nextInt(count), random.nextInt(count))];
    }

    private double number() {
        return specials > 0 && random.nextInt(40) < specials ? SPECIALS[random.nextInt(SPECIALS.length)] : random.nextDouble(-4, 4);
    }

    private double[] doubles(int length) {
        double[] values = new double[length];
        Arrays.setAll(values, i -> number());
        return values;
    }

    private int[] ints(int length) {
        int[] values = new int[length];
        Arrays.setAll(values, i -> (int) (number() * 250));
        return values;
    }

    private float[] floats(int length) {
        float[] values = new float[length];
        for (int i = 0; i < length; i++) {
            values[i] = (float) number();
        }
        return values;
    }
}
