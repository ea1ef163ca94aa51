// A byte that is clamped to a small range counts a loop, which does not run at all for a negative one.
// expect: offload
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.EVERY_EXECUTION;

import java.util.Arrays;

import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.annotations.Parallel;

public class ClampedByteCount {
    static void repeat(byte[] counts, float[] values) {
        for (@Parallel int i = 0; i < counts.length; i++) {
            float value = values[i];
            for (int step = 1; step < 4 * Math.min(Math.max(counts[i] | 7, 0), 5); step *= 2) {
                value = value * 0.5f + step;
            }
            values[i] = value;
        }
    }

    public static void main(String[] args) throws Exception {
        byte[] counts = new byte[256];
        for (int i = 0; i < counts.length; i++) {
            counts[i] = (byte) i;
        }
        float[] actual = new float[counts.length], expected = actual.clone();
        repeat(counts, expected);
        TaskGraph graph = new TaskGraph("clamp").task("repeat", ClampedByteCount::repeat, counts, actual).transferToHost(EVERY_EXECUTION, actual);
        try (TornadoExecutionPlan plan = new TornadoExecutionPlan(graph.snapshot())) {
            plan.execute();
        }
        int i = Arrays.mismatch(expected, actual);
        if (i >= 0) {
            throw new AssertionError("count " + counts[i] + ": expected " + expected[i] + ", got " + actual[i]);
        }
        System.out.println("ok");
    }
}
