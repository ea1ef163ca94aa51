// A kernel whose first work-item adds up every group's partial sum, without waiting for them, still sees them all.
// expect: offload
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.EVERY_EXECUTION;

import uk.ac.manchester.tornado.api.GridScheduler;
import uk.ac.manchester.tornado.api.KernelContext;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.WorkerGrid;
import uk.ac.manchester.tornado.api.WorkerGrid1D;

public class SumOfGroups {
    private static final int GROUP = 64, GROUPS = 3000;

    static void total(KernelContext context, int[] sums) {
        int[] tile = context.allocateIntLocalArray(GROUP);
        tile[context.localIdx] = context.groupIdx;
        context.localBarrier();
        if (context.localIdx == 0) {
            sums[context.groupIdx + 1] = tile[1] + tile[GROUP - 1];
        }
        if (context.globalIdx == 0) {
            for (int group = 1; group < sums.length; group++) {
                sums[0] += sums[group];
            }
        }
    }

    public static void main(String[] args) throws Exception {
        int[] sums = new int[GROUPS + 1];
        WorkerGrid grid = new WorkerGrid1D(GROUP * GROUPS);
        grid.setLocalWork(GROUP, 1, 1);
        TaskGraph graph = new TaskGraph("groups").transferToDevice(EVERY_EXECUTION, sums)
                .task("total", SumOfGroups::total, new KernelContext(), sums).transferToHost(EVERY_EXECUTION, sums);
        try (TornadoExecutionPlan plan = new TornadoExecutionPlan(graph.snapshot())) {
            plan.withGridScheduler(new GridScheduler("groups.total", grid)).execute();
        }
        if (sums[0] != GROUPS * (GROUPS - 1)) {
            throw new AssertionError("the total is " + sums[0]);
        }
        System.out.println("ok");
    }
}
