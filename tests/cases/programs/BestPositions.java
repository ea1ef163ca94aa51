// The usual ways to find a best or first position run in parallel, with Java's ties, NaNs and exceptions.
// expect: offload
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.EVERY_EXECUTION;

import java.util.Arrays;
import java.util.Random;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.common.TornadoFunctions.Task2;

public class BestPositions {
    private static final int LENGTH = 300_007;
    private static final Checks CHECKS = new Checks();

    static void byPosition(float[] x, int[] out) {
        int at = 0;
        for (int i = 1; i < x.length; i++) {
            if (x[i] < x[at]) at = i;
        }
        out[0] = at;
    }

    static void byDistance(float[] x, int[] out) {
        int at = 0;
        for (@Parallel int i = 0; i < x.length / 2; i++) {
            if (x[2 * i + 1] > 10 && Math.abs(x[2 * i] - 300) <= Math.abs(x[2 * at] - 300)) at = i;
        }
        out[0] = at;
    }

    static void fromNone(float[] x, int[] out) {
        int at = -1;
        for (int i = 0; i < x.length; i++) {
            if (!(x[i] <= 900) && (at == -1 || x[i] < x[at])) at = i;
        }
        out[0] = at;
    }

    static void fromFirst(float[] x, int[] out) {
        float best = 0;
        for (@Parallel int i = 0; i < x.length; i++) {
            if (i == 0 || x[i] >= best) best = x[i];
        }
        out[0] = Float.floatToIntBits(best);
    }

    static void withFlag(float[] x, int[] out) {
        boolean found = false;
        float best = 0;
        int at = 0;
        for (int i = 0; i < x.length; i++) {
            if (x[i] < 500) continue;
            if (!found || x[i] > best) {
                found = true;
                best = x[i];
                at = i;
            }
        }
        out[0] = found ? at : -7;
    }

    static void firstAndCount(float[] x, int[] out) {
        int first = -1, count = 0;
        for (int i = 0; i < x.length; i++) {
            if (x[i] > 997) {
                count++;
                if (first < 0) first = i;
            }
        }
        out[0] = first;
        out[1] = count;
    }

    /** It fails only if some element passes the first test. */
    static void fromOutside(float[] x, int[] out) {
        int at = x.length;
        for (int i = 0; i < x.length; i++) {
            if (x[i] > 900 && x[i] > x[at]) at = i;
        }
        out[0] = at;
    }

    public static void main(String[] args) throws Exception {
        for (float[] x : inputs()) {
            check("byPosition", BestPositions::byPosition, x);
            check("byDistance", BestPositions::byDistance, x);
            check("fromNone", BestPositions::fromNone, x);
            check("fromFirst", BestPositions::fromFirst, x);
            check("withFlag", BestPositions::withFlag, x);
            check("firstAndCount", BestPositions::firstAndCount, x);
            check("fromOutside", BestPositions::fromOutside, x);
        }
        CHECKS.finish();
    }

    /** With ties; rising; with no candidate; with NaN as the first candidate; with NaNs later; tiny. */
    private static float[][] inputs() {
        float[][] inputs = new float[5][LENGTH];
        Random random = new Random(1);
        for (int i = 0; i < LENGTH; i++) {
            inputs[0][i] = random.nextInt(1000);
            inputs[1][i] = i / 300f;
            inputs[3][i] = i < 200_000 ? 0 : i == 200_000 ? Float.NaN : random.nextInt(1000);
            inputs[4][i] = i % 1024 == 1023 ? Float.NaN : random.nextInt(1000);
        }
        inputs = Arrays.copyOf(inputs, 7);
        inputs[5] = new float[] {999};
        inputs[6] = new float[0];
        return inputs;
    }

    private static void check(String name, Task2<float[], int[]> task, float[] x) throws Exception {
        int[] expected = new int[3], actual = new int[3];
        try {
            task.apply(x, expected);
        } catch (ArrayIndexOutOfBoundsException e) {
            expected[2] = 1;
        }
        TaskGraph graph = new TaskGraph("best").task(name, task, x, actual).transferToHost(EVERY_EXECUTION, actual);
        try (TornadoExecutionPlan plan = new TornadoExecutionPlan(graph.snapshot())) {
            plan.execute();
            boolean canShare = x.length == LENGTH && Runtime.getRuntime().availableProcessors() > 1 && !name.equals("fromOutside");
            if (canShare && !plan.getVerdict("best." + name).isParallel()) CHECKS.fail(name + " runs in order");
        } catch (ArrayIndexOutOfBoundsException e) {
            actual[2] = 1;
        }
        CHECKS.check(name, expected, actual);
    }
}
