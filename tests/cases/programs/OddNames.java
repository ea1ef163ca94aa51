// Names and strings of the program stay text: keywords of the kernel languages, other scripts, quotes and comment marks.
// expect: offload
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.EVERY_EXECUTION;

import java.util.Arrays;

import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.common.TornadoFunctions.Task2;

public class OddNames {
    private static final String TEXT = "\"*/ }} {0} %n %s \\ ??/ \n#error \0 \u00e9\uD83C\uDF2A";

    static void sinf(int[] __global, int[] half) {
        for (@Parallel int kernel = 0; kernel < half.length; kernel++) {
            int get_global_id = __global[kernel], $ = kernel * 2;
            half[kernel] = get_global_id + $;
        }
    }

    static void \u98a8$\u00df(int[] \u5165, int[] \u51fa) {
        for (@Parallel int \u00ef = 0; \u00ef < \u51fa.length; \u00ef++) {
            if (\u5165[\u00ef] < 0) {
                throw new IllegalStateException(TEXT + \u00ef);
            }
            \u51fa[\u00ef] = \u5165[\u00ef] + 2 * \u00ef;
        }
    }

    static int[] run(Task2<int[], int[]> code, int... in) throws Exception {
        int[] out = new int[in.length];
        TaskGraph graph = new TaskGraph(TEXT).task(TEXT, code, in, out).transferToHost(EVERY_EXECUTION, out);
        try (TornadoExecutionPlan plan = new TornadoExecutionPlan(graph.snapshot())) {
            plan.execute();
        }
        return out;
    }

    public static void main(String[] args) throws Exception {
        int[][] results = {run(OddNames::sinf, 5, 6, 7), run(OddNames::\u98a8$\u00df, 5, 6, 7)};
        if (!Arrays.deepEquals(results, new int[][] {{5, 8, 11}, {5, 8, 11}})) {
            throw new AssertionError(Arrays.deepToString(results));
        }
        String message = null;
        try {
            run(OddNames::\u98a8$\u00df, 5, -6, 7);
        } catch (IllegalStateException e) {
            message = e.getMessage();
        }
        if (!(TEXT + 1).equals(message)) {
            throw new AssertionError("the message is " + message);
        }
        System.out.println("ok");
    }
}
