package fuzz;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import uk.ac.manchester.tornado.api.types.arrays.ByteArray;
import uk.ac.manchester.tornado.api.types.arrays.DoubleArray;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;
import uk.ac.manchester.tornado.api.types.arrays.LongArray;

/** The arguments of a generated task. One seed always gives the same. */
public final class Data {
    static final String PARAMETERS = "KernelContext context, IntArray ia, int[] ib, ByteArray bytes, FloatArray fa, float[] fb, double[] da, "
            + "DoubleArray db, int[] rows, IntArray io, long[] lo, FloatArray fo, double[] dd, short[] shorts, @Reduce LongArray total, "
            + "int n, int m, int k, float s";
    static final String ARGUMENTS = "new KernelContext(), d.ia, d.ib, d.bytes, d.fa, d.fb, d.da, d.db, d.rows, d.io, d.lo, d.fo, d.dd, "
            + "d.shorts, d.total, d.n, d.m, d.k, d.s";

    private static final int[] SIZES = {0, 1, 2, 3, 7, 15, 16, 17, 31, 32, 33, 63, 64, 65, 96, 127, 128, 129, 200, 256, 257, 512, 1021, 1024, 4099, 20000};
    private static final double[] SPECIALS = {0.0, -0.0, Double.NaN, Double.POSITIVE_INFINITY, -1e30, 1e-42, Integer.MIN_VALUE, Integer.MAX_VALUE};

    public final int n, m, k;
    public final float s;
    public final IntArray ia, io;
    public final int[] ib, rows;
    public final ByteArray bytes;
    public final FloatArray fa, fo;
    public final float[] fb;
    public final double[] da, dd;
    public final DoubleArray db;
    public final long[] lo;
    public final short[] shorts;
    public final LongArray total = new LongArray(1);

    private final SplittableRandom random;
    private final boolean hasSpecials;

    /** {@code cells} caps the product of any two sizes. */
    Data(long seed, int cells) {
        random = new SplittableRandom(seed);
        hasSpecials = random.nextInt(3) == 0;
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
        rows = random.ints(n + 1, 0, length + 1).sorted().toArray();
        total.set(0, random.nextInt(100));
    }

    Object[] outputs() {
        return new Object[] {io, lo, fo, dd, shorts, total};
    }

    /** The first output that differs, or null. Any NaN equals any other. */
    String differenceFrom(Data expected) {
        long[][] want = expected.outputBits(), got = outputBits();
        for (int array = 0; array < want.length; array++) {
            int at = Arrays.mismatch(want[array], got[array]);
            if (at >= 0) {
                return "output %d[%d] has bits %x, not %x".formatted(array, at, got[array][at], want[array][at]);
            }
        }
        return null;
    }

    long[][] outputBits() {
        return new long[][] {Arrays.stream(io.toHeapArray()).asLongStream().toArray(), lo,
            IntStream.range(0, fo.getSize()).mapToLong(i -> Float.floatToIntBits(fo.get(i))).toArray(),
            Arrays.stream(dd).mapToLong(Double::doubleToLongBits).toArray(),
            IntStream.range(0, shorts.length).mapToLong(i -> shorts[i]).toArray(), total.toHeapArray()};
    }

    private int size(int most) {
        int count = (int) Arrays.stream(SIZES).filter(size -> size <= most).count();
        return SIZES[Math.max(random.nextInt(count), random.nextInt(count))];
    }

    private double number() {
        return hasSpecials && random.nextInt(40) == 0 ? SPECIALS[random.nextInt(SPECIALS.length)] : random.nextDouble(-4, 4);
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
