package plans;

import static plans.Checks.contains;
import static plans.Checks.equal;
import static plans.Checks.errorsOf;
import static plans.Checks.fails;
import static plans.Checks.filled;
import static plans.Checks.planOf;
import static plans.Checks.require;
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.EVERY_EXECUTION;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import uk.ac.manchester.tornado.api.AccessorParameters;
import uk.ac.manchester.tornado.api.GridScheduler;
import uk.ac.manchester.tornado.api.KernelContext;
import uk.ac.manchester.tornado.api.Policy;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TaskSchedule;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.TornadoExecutionResult;
import uk.ac.manchester.tornado.api.WorkerGrid;
import uk.ac.manchester.tornado.api.WorkerGrid1D;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.common.Access;
import uk.ac.manchester.tornado.api.enums.TornadoVMBackendType;
import uk.ac.manchester.tornado.api.exceptions.TornadoBackendNotFound;
import uk.ac.manchester.tornado.api.exceptions.TornadoBailoutRuntimeException;
import uk.ac.manchester.tornado.api.exceptions.TornadoDeviceNotFound;
import uk.ac.manchester.tornado.api.exceptions.TornadoMemoryException;
import uk.ac.manchester.tornado.api.exceptions.TornadoRuntimeException;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;

/** A plan's options: grids, batches, limits, devices and the older interfaces. */
public final class PlanChecks {
    private PlanChecks() {}

    static void mark(KernelContext context, IntArray out) {
        out.set(context.globalIdx, context.globalGroupSizeX);
    }

    public static void gridIsReadAtEachExecution() {
        IntArray out = new IntArray(1009);
        WorkerGrid grid = new WorkerGrid1D(1009);
        TornadoExecutionPlan plan = planOf(new TaskGraph("g").task("t", PlanChecks::mark, new KernelContext(), out)
                .transferToHost(EVERY_EXECUTION, out));
        plan.execute();
        equal(List.of(1, 0), List.of(out.get(0), out.get(1)));
        plan.withGridScheduler(new GridScheduler("g.t", grid)).withWarmUpIterations(4);
        equal(1009, out);
        grid.setGlobalWork(4, 1, 1);
        grid.setGlobalOffset(2, 0, 0);
        grid.setLocalWork(1 << 20, 1, 1);
        contains(errorsOf(plan::execute), "cannot run groups of 1048576x1x1");
        equal(new int[] {1009, 1009, 4, 4, 4, 4, 1009}, out.slice(0, 7).toHeapArray());
        fails(TornadoRuntimeException.class, () -> plan.withGridScheduler(new GridScheduler("t", grid)));
    }

    static void fill(int[] out, int count) {
        for (@Parallel int i = 0; i < count; i++) {
            out[i] = 1;
        }
    }

    public static void gridReplacesAScalarBoundWithinTheArrays() {
        for (int threads : new int[] {2, 4, 64}) {
            int[] out = new int[5];
            TornadoExecutionPlan plan = planOf(new TaskGraph("g").task("t", PlanChecks::fill, out, 3)
                    .transferToHost(EVERY_EXECUTION, out));
            errorsOf(plan.withGridScheduler(new GridScheduler("g.t", new WorkerGrid1D(threads)))::execute);
            equal(threads <= out.length ? threads : 3, IntStream.of(out).sum());
        }
    }

    public static void propertiesGiveAGrid() {
        IntArray out = new IntArray(6);
        System.setProperty("sized.t.global.workgroup.size", "6, 1");
        planOf(new TaskGraph("sized").task("t", PlanChecks::mark, new KernelContext(), out)
                .transferToHost(EVERY_EXECUTION, out)).execute();
        equal(6, out);
    }

    public static void batchesCoverEveryElement() {
        int size = 600_001;
        IntArray from = IntArray.fromArray(IntStream.range(0, size).toArray()), total = filled(size, 1), last =
                new IntArray(size);
        TornadoExecutionPlan plan =
                planOf(new TaskGraph("g").task("add", Tasks.ADD, from, total).task("copy", Tasks.COPY, total, last)
                .persistOnDevice(total).transferToHost(EVERY_EXECUTION, last)).withBatch("1MB");
        plan.execute();
        TornadoExecutionResult result = plan.execute();
        equal(1, total);
        result.transferToHost(total);
        int[] expected = IntStream.range(0, size).map(i -> 1 + 2 * i).toArray();
        require(Arrays.equals(expected, last.toHeapArray()) && Arrays.equals(expected, total.toHeapArray()),
                "a batch was lost");
    }

    public static void batchesAndLimitsRefuseWhatTheyCannotDo() {
        TornadoExecutionPlan plan =
                planOf(new TaskGraph("g").task("t", Tasks.COPY, new IntArray(3), new IntArray(300_000)));
        fails(IllegalArgumentException.class, () -> plan.withBatch("lots"));
        fails(IllegalArgumentException.class, () -> plan.withMemoryLimit("99999999999999GB"));
        fails(TornadoMemoryException.class, plan.withMemoryLimit("1MB")::execute);
        plan.withoutMemoryLimit().execute();
        fails(TornadoBailoutRuntimeException.class, plan.withBatch("1MB")::execute);
    }

    public static void badIndexesAreRefused() {
        TornadoExecutionPlan plan = planOf(new TaskGraph("g"));
        fails(TornadoRuntimeException.class, () -> plan.withGraph(1));
        fails(TornadoRuntimeException.class, () -> plan.getPlanResult(0));
        fails(TornadoRuntimeException.class, () -> plan.withWarmUpIterations(-1));
        fails(TornadoBackendNotFound.class, () -> TornadoExecutionPlan.getDevice(100, 0));
        fails(TornadoDeviceNotFound.class, () -> TornadoExecutionPlan.getDevice(0, 100));
        System.setProperty("misplaced.device", "fastest");
        TaskGraph misplaced = new TaskGraph("misplaced").task("t", Tasks.INCREMENT, new IntArray(1));
        contains(fails(TornadoDeviceNotFound.class, misplaced::snapshot).getMessage(), "misplaced.t.device", "fastest");
    }

    public static void preCompilationMovesNothing() {
        IntArray values = new IntArray(2);
        TornadoExecutionPlan plan =
                planOf(new TaskGraph("g").task("t", Tasks.INCREMENT, values).transferToHost(EVERY_EXECUTION, values));
        plan.withPreCompilation();
        values.init(5);
        plan.execute();
        equal(6, values);
    }

    public static void trialsDoNotChangeTheResult() {
        IntArray values = new IntArray(100);
        TaskSchedule schedule = new TaskSchedule("old").task("t", Tasks.INCREMENT, values).streamOut(values);
        schedule.executeWithProfilerSequential(Policy.PERFORMANCE);
        equal(1, values);
        schedule.execute();
        equal(2, values);
    }

    public static void graphMayHaveThousandsOfTasks() {
        IntArray values = new IntArray(16);
        TaskGraph graph = new TaskGraph("g").transferToHost(EVERY_EXECUTION, values);
        for (int task = 0; task < 5000; task++) {
            graph.task("t" + task, Tasks.INCREMENT, values);
        }
        planOf(graph).withWarmUpIterations(3);
        equal(15_000, values);
    }

    public static void prebuiltKernelSeesHeaders() throws IOException {
        IntArray values = filled(8, 2);
        Path file = Files.createTempFile("scale", ".cl");
        Files.writeString(file, """
                __kernel void scale(__global long* sizes, __constant uchar* table, __local uchar* shared,
                                    __global int* atomics, __global int* values, int factor) {
                    values[4 + get_global_id(0)] = values[4 + get_global_id(0)] * factor + values[0] + atomics[0];
                }""");
        AccessorParameters parameters = new AccessorParameters(2);
        parameters.set(0, values, Access.READ_WRITE);
        parameters.set(1, 10, Access.READ_ONLY);
        TornadoExecutionPlan plan =
                planOf(new TaskGraph("g").prebuiltTask("t", "scale", file.toString(), parameters, new int[] {100})
                .transferToHost(EVERY_EXECUTION, values))
                .withGridScheduler(new GridScheduler("g.t", new WorkerGrid1D(8)));
        try {
            if (plan.getDevice(0).getTornadoVMBackend() == TornadoVMBackendType.OPENCL) {
                plan.execute();
                equal(128, values);
            } else {
                contains(fails(TornadoBailoutRuntimeException.class, plan::execute).getMessage(), ".cl");
            }
        } finally {
            Files.delete(file);
        }
    }
}
