// A comparison takes -0.0 and 0.0 for equal, so a hand-written minimum or maximum keeps the sign of the one it names.
// expect: offload
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.EVERY_EXECUTION;

import java.util.Arrays;

import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.annotations.Parallel;

public class SignedZeroChoices {
    private static final int FORMS = 8;

    static void choose(float[] values, int[] wholes, float[] singles, double[] doubles) {
        for (@Parallel int i = 0; i < values.length; i++) {
            float x = values[i] * 2, y = wholes[i];
            int n = values.length;
            singles[i] = x < 0 ? x : 0;
            singles[n + i] = x > 0 ? x : 0;
            singles[2 * n + i] = x > -0f ? x : -0f;
            singles[3 * n + i] = x < 0 ? 0 : x;
            singles[4 * n + i] = x >= 0 ? 0 : x;
            singles[5 * n + i] = x < y ? x : y;
            singles[6 * n + i] = x > -y ? x : -y;
            singles[7 * n + i] = y > x ? y : x;
            double z = x;
            doubles[i] = z < 0 ? z : 0;
            doubles[n + i] = z > -0.0 ? z : -0.0;
            doubles[2 * n + i] = z < wholes[i] ? z : wholes[i];
            doubles[3 * n + i] = Math.max(z, z) < 0 ? z : 0;
        }
    }

    public static void main(String[] args) throws Exception {
        float[] kinds = {-0f, 0f, Float.NaN, -1f, 1f}, values = new float[75];
        int[] wholes = new int[values.length];
        for (int i = 0; i < values.length; i++) {
            values[i] = kinds[i % kinds.length];
            wholes[i] = i % 3 - 1;
        }
        float[] singles = new float[FORMS * values.length], expectedSingles = singles.clone();
        double[] doubles = new double[FORMS * values.length], expectedDoubles = doubles.clone();
        choose(values, wholes, expectedSingles, expectedDoubles);
        TaskGraph graph = new TaskGraph("zeros").task("choose", SignedZeroChoices::choose, values, wholes, singles, doubles)
                .transferToHost(EVERY_EXECUTION, singles, doubles);
        try (TornadoExecutionPlan plan = new TornadoExecutionPlan(graph.snapshot())) {
            plan.execute();
        }
        int single = Arrays.mismatch(expectedSingles, singles), wide = Arrays.mismatch(expectedDoubles, doubles);
        if (single >= 0 || wide >= 0) {
            throw new AssertionError("the first wrong float is " + single + ", the first wrong double " + wide);
        }
        System.out.println("ok");
    }
}
