import static uk.ac.manchester.tornado.api.enums.DataTransferMode.*;

import java.util.function.BooleanSupplier;
import uk.ac.manchester.tornado.api.*;
import uk.ac.manchester.tornado.api.annotations.*;
import uk.ac.manchester.tornado.api.enums.ProfilerMode;
import uk.ac.manchester.tornado.api.exceptions.TornadoExecutionPlanException;
import uk.ac.manchester.tornado.api.types.arrays.*;

/** The ways to run a plan and move its data, each around a kernel that costs next to nothing. */
final class PlanFeatures {
    private final int size;
    private final FloatArray in;
    private final FloatArray out;

    PlanFeatures(int size) {
        this.size = size;
        in = Workload.random(size, 1);
        out = new FloatArray(size);
    }

    static void twice(FloatArray in, FloatArray out) {
        for (@Parallel int i = 0; i < out.getSize(); i++) {
            out.set(i, 2 * in.get(i));
        }
    }

    static void twiceByThread(KernelContext context, FloatArray in, FloatArray out) {
        out.set(context.globalIdx, 2 * in.get(context.globalIdx));
    }

    static void twiceInPlace(FloatArray values) {
        for (@Parallel int i = 0; i < values.getSize(); i++) {
            values.set(i, 2 * values.get(i));
        }
    }

    /** Builds a graph and a plan, executes it once and closes it. */
    Feature newPlan() {
        return Feature.onHost(() -> {
            try (TornadoExecutionPlan plan = plan(EVERY_EXECUTION, EVERY_EXECUTION)) {
                plan.execute();
            } catch (TornadoExecutionPlanException e) {
                throw new IllegalStateException(e);
            }
        }, scaledBy(2));
    }

    Feature everyExecution() {
        return Feature.executing(plan(EVERY_EXECUTION, EVERY_EXECUTION), scaledBy(2));
    }

    Feature firstExecution() {
        return Feature.executing(plan(FIRST_EXECUTION, EVERY_EXECUTION), scaledBy(2));
    }

    Feature underDemand() {
        TornadoExecutionPlan plan = plan(FIRST_EXECUTION, UNDER_DEMAND);
        return new Feature(plan, () -> plan.execute().transferToHost(out), scaledBy(2));
    }

    Feature partialDownload() {
        TornadoExecutionPlan plan = plan(FIRST_EXECUTION, UNDER_DEMAND);
        return new Feature(plan, () -> plan.execute().transferToHost(new DataRange(out).withSize(size / 4)),
                Workload.near(size / 4, out::get, i -> 2 * in.get(i), 0));
    }

    Feature persist() {
        FloatArray between = new FloatArray(size);
        TaskGraph producer = new TaskGraph("producer").transferToDevice(FIRST_EXECUTION, in)
                .task("t", PlanFeatures::twice, in, between).persistOnDevice(between);
        TaskGraph consumer = new TaskGraph("consumer").consumeFromDevice("producer", between)
                .task("t", PlanFeatures::twice, between, out).transferToHost(EVERY_EXECUTION, out);
        return inTwoGraphs(producer, consumer, null);
    }

    Feature mapped() {
        FloatArray source = new FloatArray(size);
        TaskGraph producer = new TaskGraph("producer").transferToDevice(FIRST_EXECUTION, in)
                .task("t", PlanFeatures::twice, in, source).transferToHost(UNDER_DEMAND, source);
        TaskGraph consumer = new TaskGraph("consumer").transferToDevice(UNDER_DEMAND, out)
                .task("t", PlanFeatures::twiceInPlace, out).transferToHost(EVERY_EXECUTION, out);
        return inTwoGraphs(producer, consumer, source);
    }

    /** Four batches, or one if that would be less than a megabyte, which is the smallest batch. */
    Feature batches() {
        int megabytes = Math.max(1, size / 1_000_000);
        return Feature.executing(plan(EVERY_EXECUTION, EVERY_EXECUTION).withBatch(megabytes + "MB"), scaledBy(2));
    }

    Feature changingGrid() {
        WorkerGrid grid = new WorkerGrid1D(size);
        grid.setLocalWork(64, 1, 1);
        TaskGraph graph = new TaskGraph("grid").transferToDevice(FIRST_EXECUTION, in)
                .task("t", PlanFeatures::twiceByThread, new KernelContext(), in, out).transferToHost(EVERY_EXECUTION, out);
        TornadoExecutionPlan plan = new TornadoExecutionPlan(graph.snapshot()).withGridScheduler(new GridScheduler("grid.t", grid));
        return new Feature(plan, () -> {
            grid.setGlobalWork(size / 2, 1, 1);
            plan.execute();
            grid.setGlobalWork(size, 1, 1);
            plan.execute();
        }, scaledBy(2));
    }

    Feature profiler() {
        TornadoExecutionPlan plan = plan(EVERY_EXECUTION, EVERY_EXECUTION).withProfiler(ProfilerMode.SILENT);
        return new Feature(plan, () -> plan.execute().getProfilerResult().getDeviceKernelTime(), scaledBy(2));
    }

    private Feature inTwoGraphs(TaskGraph producer, TaskGraph consumer, FloatArray mappedToOut) {
        TornadoExecutionPlan plan = new TornadoExecutionPlan(producer.snapshot(), consumer.snapshot());
        return new Feature(plan, () -> {
            plan.withGraph(0).execute();
            if (mappedToOut != null) {
                plan.mapOnDeviceMemoryRegion(out, mappedToOut, 0, 0, 1);
            }
            plan.withGraph(1).execute();
        }, scaledBy(4));
    }

    private TornadoExecutionPlan plan(int upload, int download) {
        return new TornadoExecutionPlan(new TaskGraph("twice").transferToDevice(upload, in)
                .task("t", PlanFeatures::twice, in, out).transferToHost(download, out).snapshot());
    }

    private BooleanSupplier scaledBy(int factor) {
        return Workload.near(size, out::get, i -> factor * in.get(i), 0);
    }
}
