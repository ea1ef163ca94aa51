// Tasks with gridBarrier() or a TileContext keep their meaning when they have to run as plain Java, as atomics on halves do.
// expect: result
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.EVERY_EXECUTION;

import java.util.Arrays;

import uk.ac.manchester.tornado.api.GridScheduler;
import uk.ac.manchester.tornado.api.KernelContext;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.WorkerGrid;
import uk.ac.manchester.tornado.api.WorkerGrid1D;
import uk.ac.manchester.tornado.api.tile.DType;
import uk.ac.manchester.tornado.api.tile.Tile;
import uk.ac.manchester.tornado.api.tile.TileContext;
import uk.ac.manchester.tornado.api.types.arrays.HalfFloatArray;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;

public class NewerCallsInJava {
    static int onlyOnTheHost(int value) {
        return new java.math.BigInteger(Integer.toString(value)).intValue();
    }

    static void number(TileContext tc, IntArray values) {
        Tile first = tc.full(DType.S32, onlyOnTheHost(tc.bidX() * 10 + tc.numBlocksX()), 2);
        tc.partition(tc.view(values, 6), 2).store(tc.add(first, tc.iota(DType.S32, 2)), tc.bidX());
    }

    static void reverse(KernelContext context, IntArray values) {
        int other = onlyOnTheHost(values.get(5 - context.globalIdx));
        context.gridBarrier();
        values.set(context.globalIdx, other);
    }

    static void count(TileContext tc, HalfFloatArray total) {
        tc.partition(tc.view(total, 1), 1).atomicAdd(tc.full(DType.F16, 0.5, 1), 0);
    }

    public static void main(String[] args) throws Exception {
        IntArray values = new IntArray(6);
        WorkerGrid pairs = new WorkerGrid1D(6);
        pairs.setLocalWork(2, 1, 1);
        GridScheduler grids = new GridScheduler("g.number", new WorkerGrid1D(3));
        grids.addWorkerGrid("g.reverse", pairs);
        grids.addWorkerGrid("g.count", new WorkerGrid1D(50));
        HalfFloatArray total = new HalfFloatArray(1);
        TaskGraph graph = new TaskGraph("g").task("number", NewerCallsInJava::number, new TileContext(), values)
                .task("reverse", NewerCallsInJava::reverse, new KernelContext(), values)
                .task("count", NewerCallsInJava::count, new TileContext(), total).transferToHost(EVERY_EXECUTION, values, total);
        try (TornadoExecutionPlan plan = new TornadoExecutionPlan(graph.snapshot())) {
            plan.withGridScheduler(grids).execute();
        }
        int[] actual = values.toHeapArray();
        boolean isRight = Arrays.equals(new int[] {24, 23, 14, 13, 4, 3}, actual) && total.get(0).getFloat32() == 25;
        System.out.println(isRight ? "ok" : Arrays.toString(actual) + " and " + total.get(0).getFloat32());
    }
}
