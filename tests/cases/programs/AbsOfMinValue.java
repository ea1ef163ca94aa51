// The magnitude of MIN_VALUE is MIN_VALUE, so it is negative in whatever follows, however it was written.
// expect: offload
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.EVERY_EXECUTION;

import java.util.Arrays;

import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.annotations.Parallel;

public class AbsOfMinValue {
    private static final int FORMS = 12;

    static void magnitudes(int[] ints, long[] longs, long[] out, int buckets) {
        for (@Parallel int i = 0; i < ints.length; i++) {
            int x = ints[i], y = x ^ 1, z = x ^ 2, at = FORMS * i;
            long wide = longs[i];
            out[at] = Math.abs(x) % buckets;
            out[at + 1] = Math.floorMod(Math.abs(x), buckets);
            out[at + 2] = Math.abs(x) < 0 ? 1 : 2;
            out[at + 3] = Math.abs(x) / 8;
            out[at + 4] = (y < 0 ? -y : y) % buckets;
            out[at + 5] = Math.max(z >= 0 ? z : -z, 5);
            out[at + 6] = Math.abs(x);
            out[at + 7] = (long) (float) Math.abs(x);
            out[at + 8] = Math.abs(wide) % buckets;
            out[at + 9] = Math.abs(wide) < 0 ? 1 : 2;
            out[at + 10] = Math.abs((short) (x >> 16)) + Math.abs((byte) (x >> 24));
            out[at + 11] = (short) Math.abs((short) (x >> 16));
        }
    }

    public static void main(String[] args) throws Exception {
        int[] ints = {Integer.MIN_VALUE, Integer.MIN_VALUE + 1, Integer.MIN_VALUE + 2, -7, 0, Integer.MAX_VALUE};
        long[] longs = {Long.MIN_VALUE, Long.MIN_VALUE + 1, Integer.MIN_VALUE, -7, 0, Long.MAX_VALUE};
        long[] actual = new long[FORMS * ints.length], expected = actual.clone();
        magnitudes(ints, longs, expected, 16383);
        TaskGraph graph = new TaskGraph("abs").task("magnitudes", AbsOfMinValue::magnitudes, ints, longs, actual, 16383)
                .transferToHost(EVERY_EXECUTION, actual);
        try (TornadoExecutionPlan plan = new TornadoExecutionPlan(graph.snapshot())) {
            plan.execute();
        }
        int i = Arrays.mismatch(expected, actual);
        if (i >= 0) {
            throw new AssertionError("form " + i % FORMS + " of value " + i / FORMS + ": expected " + expected[i] + ", got " + actual[i]);
        }
        System.out.println("ok");
    }
}
