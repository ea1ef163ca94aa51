// Chains of int minima and maxima keep the sign of a negated operand, also of one that only unrolling reveals.
// expect: offload
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.EVERY_EXECUTION;

import java.util.Arrays;
import java.util.Random;

import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.annotations.Parallel;

public class NegatedInExtremes {
    private static final int SIZE = 1000, STEPS = 40, FORMS = 7;

    private static int larger(int a, int b) {
        return a > b ? a : b;
    }

    static void extremes(int[] in, int[] out, int steps) {
        for (@Parallel int i = 0; i < SIZE; i++) {
            int looped = in[i], counted = in[i];
            for (int step = 0; step < steps; step++) {
                looped = Math.max(looped, -in[i + step]);
            }
            for (int step = 0; step < STEPS; step++) {
                counted = Math.min(counted, step - in[i + step + 1]);
            }
            out[i] = looped;
            out[SIZE + i] = counted;
            out[2 * SIZE + i] = Math.max(Math.max(in[i], -in[i + 1]), in[i + 2]);
            out[3 * SIZE + i] = Math.max(in[i + 5], Math.max(-in[i + 3], in[i + 4]));
            out[4 * SIZE + i] = Math.min(Math.min(in[i + 6], -in[i + 7]), in[i + 8]);
            out[5 * SIZE + i] = Math.min(Math.min(in[i + 9], -4 * in[i + 10]), in[i + 11]);
            out[6 * SIZE + i] = larger(larger(in[i + 12], -in[i + 13]), in[i + 14]);
        }
    }

    public static void main(String[] args) throws Exception {
        int[] in = new Random(5).ints(SIZE + STEPS + 1, -1000, 1000).toArray();
        int[] actual = new int[FORMS * SIZE], expected = actual.clone();
        extremes(in, expected, STEPS);
        TaskGraph graph = new TaskGraph("signs").task("extremes", NegatedInExtremes::extremes, in, actual, STEPS).transferToHost(EVERY_EXECUTION, actual);
        try (TornadoExecutionPlan plan = new TornadoExecutionPlan(graph.snapshot())) {
            plan.execute();
        }
        int i = Arrays.mismatch(expected, actual);
        if (i >= 0) {
            throw new AssertionError("form " + i / SIZE + " at " + i % SIZE + ": expected " + expected[i] + ", got " + actual[i]);
        }
        System.out.println("ok");
    }
}
