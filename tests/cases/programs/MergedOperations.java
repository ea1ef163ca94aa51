// Neighbouring operations that a device's compiler likes to merge keep their NaNs, signed zeros and carries.
// expect: offload
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.EVERY_EXECUTION;

import java.util.Arrays;

import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.annotations.Parallel;

public class MergedOperations {
    private static final float[] FLOATS = {0f, -0f, 1f, -2.5f, Float.NaN, Float.NEGATIVE_INFINITY};
    private static final int[] INTS = {0, 1, -1, 70000, Integer.MIN_VALUE, Integer.MAX_VALUE};
    private static final int PAIRS = 36, FORMS = 4;

    static void merged(float[] x, float[] y, int[] a, long[] b, float[] floats, long[] longs) {
        for (@Parallel int i = 0; i < PAIRS; i++) {
            float flag = x[i] <= y[i] ? 1 : 0;
            floats[i] = -flag;
            floats[PAIRS + i] = x[i] > y[i] ? 1f : -0f;
            floats[2 * PAIRS + i] = Math.abs(x[i]) >= 0 ? 3f : y[i];
            floats[3 * PAIRS + i] = Math.abs(y[i]) > -3f ? 5f : x[i];
            longs[i] = ((long) a[i] * a[i] >> 32) - b[i];
            longs[PAIRS + i] = ((a[i] & 0xffffffffL) * 0x9e3779b9L >>> 32) - b[i];
            longs[2 * PAIRS + i] = (a[i] & 0xffff) / 10 - b[i];
            longs[3 * PAIRS + i] = Integer.toUnsignedLong(Integer.divideUnsigned(a[i], 641)) - b[i];
        }
    }

    public static void main(String[] args) throws Exception {
        float[] x = new float[PAIRS], y = new float[PAIRS];
        int[] a = new int[PAIRS];
        long[] b = new long[PAIRS];
        for (int i = 0; i < PAIRS; i++) {
            x[i] = FLOATS[i / 6];
            y[i] = FLOATS[i % 6];
            a[i] = INTS[i / 6];
            b[i] = (long) INTS[i % 6] << 32 * (i / 6 % 2);
        }
        float[] floats = new float[FORMS * PAIRS], expectedFloats = floats.clone();
        long[] longs = new long[FORMS * PAIRS], expectedLongs = longs.clone();
        merged(x, y, a, b, expectedFloats, expectedLongs);
        TaskGraph graph = new TaskGraph("merged").task("all", MergedOperations::merged, x, y, a, b, floats, longs)
                .transferToHost(EVERY_EXECUTION, floats, longs);
        try (TornadoExecutionPlan plan = new TornadoExecutionPlan(graph.snapshot())) {
            plan.execute();
        }
        int wrongFloat = Arrays.mismatch(expectedFloats, floats), wrongLong = Arrays.mismatch(expectedLongs, longs);
        if (wrongFloat >= 0 || wrongLong >= 0) {
            throw new AssertionError("the first wrong float is at " + wrongFloat + ", and the first wrong long at " + wrongLong);
        }
        System.out.println("ok");
    }
}
