// Updates through an index become atomic, and other dependences that can be seen keep Java's order.
// expect: offload
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.EVERY_EXECUTION;

import java.util.Arrays;
import java.util.Random;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.common.TornadoFunctions.Task2;

public class VisibleDependences {
    static void updates(int[] values, int[] out) {
        for (@Parallel int i = 0; i < values.length; i++) {
            int bin = values[i] & 7;
            out[bin] = out[bin] + values[i] + i + 1;
            for (int k = 0; k < values[i]; k++) {
                out[8 + bin] += k ^ i;
            }
        }
    }

    static void maxima(int[] values, int[] out) {
        for (@Parallel int i = 0; i < values.length; i++) {
            if (values[i] * i > out[i & 3]) {
                out[i & 3] = values[i] * i;
            }
        }
    }

    static void spread(int[] values, int[] out) {
        for (@Parallel int i = 0; i < values.length - 40; i++) {
            for (int k = 0; k < 40; k++) {
                out[i + k] += values[i] * k;
            }
        }
    }

    static void inOrder(int[] values, int[] out) {
        int sum = 0;
        for (@Parallel int i = 0; i < values.length; i++) {
            sum += values[i];
            out[i] = sum;
        }
        for (@Parallel int i = 0; i < values.length; i++) {
            values[i] = values[i] - values[5] + 1;
        }
    }

    public static void main(String[] args) throws Exception {
        check("updates", VisibleDependences::updates);
        check("maxima", VisibleDependences::maxima);
        check("spread", VisibleDependences::spread);
        check("inOrder", VisibleDependences::inOrder);
        System.out.println("ok");
    }

    private static void check(String name, Task2<int[], int[]> task) throws Exception {
        int[] values = new Random(1).ints(50_000, 0, 100).toArray(), expectedValues = values.clone();
        int[] out = new int[values.length], expected = out.clone();
        task.apply(expectedValues, expected);
        TaskGraph graph = new TaskGraph("dependences").transferToDevice(EVERY_EXECUTION, values, out)
                .task(name, task, values, out).transferToHost(EVERY_EXECUTION, values, out);
        try (TornadoExecutionPlan plan = new TornadoExecutionPlan(graph.snapshot())) {
            plan.execute();
        }
        if (!Arrays.equals(expectedValues, values) || !Arrays.equals(expected, out)) {
            throw new AssertionError(name + " differs from plain Java");
        }
    }
}
