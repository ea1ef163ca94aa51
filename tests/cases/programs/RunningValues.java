// Running totals, appends, best-so-far, searches and wavefronts that are long enough to run in parts keep Java's results.
// expect: offload
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.EVERY_EXECUTION;

import java.util.Arrays;
import java.util.Random;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.common.TornadoFunctions.Task2;

public class RunningValues {
    private static final int SIDE = 700;

    static void segments(int[] x, int[] out) {
        long sum = 0;
        for (int i = 0; i < x.length; i++) {
            sum = x[i] == 0 ? 0 : sum + x[i];
            out[i] = (int) (sum >> 3);
        }
    }

    static void partition(int[] x, int[] out) {
        int kept = 0, rejected = 0;
        for (@Parallel int i = 0; i < x.length / 2; i++) {
            if (x[i] % 3 == 0) {
                out[kept++] = i;
            } else {
                x[x.length / 2 + rejected++] = x[i];
            }
        }
        out[out.length - 1] = kept;
    }

    /** Half of the values are zeros of either sign, and a few are NaN. */
    static void lastLargest(int[] x, int[] out) {
        float best = -1;
        int at = -1;
        for (int i = 0; i < x.length; i++) {
            float value = x[i] < 2 ? Float.NaN : Math.min(0f, (x[i] - 500) * (x[i] % 2 == 0 ? 0f : -0f));
            if (value >= best) {
                best = value;
                at = i;
            }
        }
        out[0] = at;
        out[1] = Float.floatToIntBits(best);
    }

    static void copyUpToMark(int[] x, int[] out) {
        for (int i = 0; i < x.length; i++) {
            if (i > 300_000 && x[i] == 7) {
                return;
            }
            out[i] = x[i];
        }
    }

    static void rowSums(int[] x, int[] out) {
        for (@Parallel int i = 0; i < SIDE; i++) {
            for (int j = 1; j < SIDE; j++) {
                out[i * SIDE + j] = out[i * SIDE + j - 1] + x[i * SIDE + j];
            }
        }
    }

    static void editDistance(int[] x, int[] out) {
        for (@Parallel int i = 1; i < SIDE; i++) {
            for (@Parallel int j = 1; j < SIDE; j++) {
                int replaced = out[(i - 1) * SIDE + j - 1] + (x[i] % 4 == x[SIDE + j] % 4 ? 0 : 1);
                out[i * SIDE + j] = Math.min(replaced, 1 + Math.min(out[(i - 1) * SIDE + j], out[i * SIDE + j - 1]));
            }
        }
    }

    static void worstFall(int[] x, int[] out) {
        int peak = 0, worst = 0, run = 0, longest = 0;
        for (int i = 0; i < x.length; i++) {
            int level = x[i] * (i % 1000);
            peak = Math.max(peak, level);
            worst = Math.max(worst, peak - level);
            run = x[i] > 100 ? run + 1 : 0;
            longest = Math.max(longest, run);
        }
        out[0] = worst;
        out[1] = longest;
    }

    static void distinctNeighbours(int[] x, int[] out) {
        int count = 0, previous = -1;
        for (int value : x) {
            if (value / 400 != previous) {
                out[count++] = value;
            }
            previous = value / 400;
        }
    }

    /** A part that starts after the failure has a place that no check has seen. */
    static void hops(int[] x, int[] out) {
        int place = 0;
        for (int i = 0; i < x.length; i++) {
            int before = x[place];
            place += x[i] * 4;
            out[i] = x[place] - before;
        }
    }

    static void overflow(int[] x, int[] out) {
        int count = 0;
        for (int i = 0; i < x.length; i++) {
            out[count++] = i;
            if (x[i] > 900) {
                out[count++] = -i;
            }
        }
    }

    public static void main(String[] args) throws Exception {
        check("segments", RunningValues::segments);
        check("partition", RunningValues::partition);
        check("lastLargest", RunningValues::lastLargest);
        check("copyUpToMark", RunningValues::copyUpToMark);
        check("rowSums", RunningValues::rowSums);
        check("editDistance", RunningValues::editDistance);
        check("worstFall", RunningValues::worstFall);
        check("distinctNeighbours", RunningValues::distinctNeighbours);
        try {
            run("hops", RunningValues::hops, input(), new int[SIDE * SIDE + 3]);
            throw new AssertionError("hops has not failed");
        } catch (ArrayIndexOutOfBoundsException e) {
            int[] x = input();
            int place = 0;
            for (int i = 0; place < x.length; i++) place += x[i] * 4;
            if (!e.getMessage().equals("Index " + place + " out of bounds for length " + x.length)) throw e;
        }
        try {
            run("overflow", RunningValues::overflow, input(), new int[SIDE * SIDE]);
        } catch (ArrayIndexOutOfBoundsException e) {
            System.out.println(e.getMessage().equals("Index 490000 out of bounds for length 490000") ? "ok" : e);
        }
    }

    private static int[] input() {
        return new Random(1).ints(SIDE * SIDE + 3, 0, 1000).toArray();
    }

    private static void run(String name, Task2<int[], int[]> task, int[] x, int[] out) throws Exception {
        TaskGraph graph = new TaskGraph("running").task(name, task, x, out).transferToHost(EVERY_EXECUTION, x, out);
        try (TornadoExecutionPlan plan = new TornadoExecutionPlan(graph.snapshot())) {
            plan.execute();
        }
    }

    private static void check(String name, Task2<int[], int[]> task) throws Exception {
        int[] x = input(), expectedX = input(), out = new int[x.length], expected = out.clone();
        task.apply(expectedX, expected);
        run(name, task, x, out);
        if (!Arrays.equals(expectedX, x) || !Arrays.equals(expected, out)) {
            throw new AssertionError(name + " differs from plain Java");
        }
    }
}
