// A task throws as Java does, even if the work that is left after its failure would never end.
// expect: offload
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.EVERY_EXECUTION;

import java.util.Arrays;

import uk.ac.manchester.tornado.api.GridScheduler;
import uk.ac.manchester.tornado.api.KernelContext;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.WorkerGrid;
import uk.ac.manchester.tornado.api.WorkerGrid1D;

public class FailureBeforeEndlessLoop {
    private static final int GROUP = 64;

    static void findRoots(int[] parent, int[] roots) {
        for (int i = 0; i < roots.length; i++) {
            int node = i;
            while (parent[node] != node) {
                node = parent[node];
            }
            roots[i] = node;
        }
    }

    static void walkTogether(KernelContext context, int[] parent, int[] roots) {
        int[] place = context.allocateIntLocalArray(1);
        if (context.localIdx == 0) {
            place[0] = 3;
        }
        int steps = 0;
        context.localBarrier();
        while (place[0] != 0) {
            context.localBarrier();
            if (context.localIdx == 0) {
                place[0] = parent[place[0]];
            }
            steps++;
            context.localBarrier();
        }
        roots[context.globalIdx] = steps;
    }

    private static void expectBadIndex(TornadoExecutionPlan plan) throws Exception {
        try (plan) {
            plan.execute();
        } catch (ArrayIndexOutOfBoundsException error) {
            if (error.getMessage().startsWith("Index -5 ")) {
                return;
            }
            throw error;
        }
        throw new AssertionError("expected an exception");
    }

    public static void main(String[] args) throws Exception {
        int[] parent = new int[100_000];
        int[] roots = new int[parent.length];
        Arrays.setAll(parent, i -> i < 4 ? 0 : i ^ 1);
        parent[3] = -5;
        TaskGraph inOrder = new TaskGraph("g").task("t", FailureBeforeEndlessLoop::findRoots, parent, roots).transferToHost(EVERY_EXECUTION, roots);
        expectBadIndex(new TornadoExecutionPlan(inOrder.snapshot()));

        WorkerGrid grid = new WorkerGrid1D(GROUP);
        grid.setLocalWork(GROUP, 1, 1);
        TaskGraph together = new TaskGraph("g").task("t", FailureBeforeEndlessLoop::walkTogether, new KernelContext(), parent, roots)
                .transferToHost(EVERY_EXECUTION, roots);
        expectBadIndex(new TornadoExecutionPlan(together.snapshot()).withGridScheduler(new GridScheduler("g.t", grid)));
        System.out.println("ok");
    }
}
