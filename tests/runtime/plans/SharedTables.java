package plans;

import static plans.Checks.equal;
import static plans.Checks.planOf;
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.EVERY_EXECUTION;

import java.util.Random;

import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.annotations.Parallel;

/** Tasks that would each compute 16 MB of totals ahead, or less, fit wherever their own data does. */
public final class SharedTables {
    private static final int POINTS = 2048, WIDTH = 32, TASKS = 80;

    private SharedTables() {}

    private static void addBestMatch(int[] points, int[] sums, int count) {
        for (@Parallel int i = 0; i < count; i++) {
            int best = 0;
            for (int j = 0; j < count; j++) {
                int match = 0;
                for (int k = 0; k < WIDTH; k++) {
                    match += points[i * WIDTH + k] * points[j * WIDTH + k];
                }
                best = Math.max(best, match);
            }
            sums[i] += best;
        }
    }

    public static void main(String[] arguments) {
        int[] points = new Random(1).ints(POINTS * WIDTH, -99, 99).toArray();
        int[] sums = new int[POINTS], half = new int[POINTS], whole = new int[POINTS];
        addBestMatch(points, half, POINTS / 2);
        addBestMatch(points, whole, POINTS);
        TaskGraph graph = new TaskGraph("g").task("half", SharedTables::addBestMatch, points, sums, POINTS / 2);
        for (int task = 0; task < TASKS; task++) {
            graph.task("t" + task, SharedTables::addBestMatch, points, sums, POINTS);
        }
        TornadoExecutionPlan plan = planOf(graph.transferToHost(EVERY_EXECUTION, sums));
        for (int execution = 1; execution <= 4; execution++) {
            plan.execute();
            for (int i = 0; i < POINTS; i++) {
                equal(execution * (half[i] + TASKS * whole[i]), sums[i]);
            }
        }
    }
}
