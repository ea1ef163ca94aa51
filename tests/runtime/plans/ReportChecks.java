package plans;

import static plans.Checks.contains;
import static plans.Checks.equal;
import static plans.Checks.errorsOf;
import static plans.Checks.outputOf;
import static plans.Checks.planOf;
import static plans.Checks.require;
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.EVERY_EXECUTION;

import java.util.List;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.TornadoProfilerResult;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.enums.ProfilerMode;
import uk.ac.manchester.tornado.api.exceptions.TornadoRuntimeException;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;

/** The profiler, and what plans print on request. */
public final class ReportChecks {
    private ReportChecks() {}

    private static TaskGraph adding(String name) {
        IntArray from = new IntArray(100), to = new IntArray(100);
        return new TaskGraph(name).transferToDevice(EVERY_EXECUTION, from).task("t", Tasks.ADD, from, to)
                .transferToHost(EVERY_EXECUTION, to);
    }

    static TornadoExecutionPlan planWith(String key, TaskGraph... graphs) {
        System.setProperty(key, "True");
        try {
            return planOf(graphs);
        } finally {
            System.clearProperty(key);
        }
    }

    public static void profilerDescribesTheLatestExecution() {
        TornadoExecutionPlan plan = planOf(adding("say \"\uD83C\uDF2A\"")).withProfiler(ProfilerMode.SILENT);
        TornadoProfilerResult profile = plan.execute().getProfilerResult();
        equal(List.of(832L, 416L, 832L),
                List.of(profile.getTotalBytesCopyIn(), profile.getTotalBytesCopyOut(),
                        profile.getTotalDeviceMemoryUsage()));
        require(profile.getCompileTime() > 0 && profile.getDeviceKernelTime() > 0, "a time is missing");
        contains(profile.getProfileLog(), "\"say \\\"\uD83C\uDF2A\\\".t\": {", "\"METHOD\": \"Tasks.add\"");
        contains(profile.getProfileLog(), "TASK_COMPILE_GRAAL_TIME", "TASK_KERNEL_TIME");
        plan.execute();
        equal(List.of(416L, 0L), List.of(profile.getTotalBytesCopyIn(), profile.getCompileTime()));
        plan.withoutProfiler().execute();
        equal(0L, profile.getTotalTime());
        contains(outputOf(plan.withProfiler(ProfilerMode.CONSOLE)::execute), "\"TOTAL_KERNEL_TIME\": \"");
    }

    public static void misspeltSwitchIsRefused() {
        System.setProperty("tornado.explain", "yes");
        try {
            contains(Checks.fails(TornadoRuntimeException.class, () -> planOf(adding("g"))).getMessage(), "tornado.explain must be true, false or full, not \"yes\"");
        } finally {
            System.clearProperty("tornado.explain");
        }
    }

    public static void launchesAndBytecodesArePrinted() {
        contains(outputOf(planOf(adding("g")).withThreadInfo()::execute), "Task info: g.t\n\tBackend ");
        TornadoExecutionPlan plan = planWith("tornado.print.bytecodes", adding("g"));
        contains(outputOf(plan::execute), "bc:  ALLOC", "bc:  TRANSFER_HOST_TO_DEVICE_ALWAYS",
                "bc:  LAUNCH  task g.t - Tasks.add", "bc:  END");
        contains(outputOf(plan::execute), "Present");
    }

    public static void adjacentTasksAreFused() {
        IntArray a = new IntArray(100), b = new IntArray(100);
        TaskGraph graph = new TaskGraph("fused").task("a", Tasks.INCREMENT, a).task("b", Tasks.COPY, a, b);
        contains(errorsOf(planWith("tornado.debug", graph)::execute), "task fused.a to fused.b (2 together) runs on");
    }

    static void scatter(int[] targets, int[] out) {
        for (@Parallel int i = 0; i < targets.length; i++) {
            out[targets[i]] = i;
        }
    }

    public static void racesAreReported() {
        int[] out = new int[2];
        TaskGraph graph = new TaskGraph("racy").task("t", ReportChecks::scatter, new int[] {0, 1, 1}, out)
                .transferToHost(EVERY_EXECUTION, out);
        contains(errorsOf(planWith("tornado.checkRaces", graph)::execute), "race: task racy.t",
                "ReportChecks.scatter(");
        equal(new int[] {0, 2}, out);
    }

    public static void traceListsTheLatestChain() {
        TornadoExecutionPlan plan = planOf(adding("g"));
        plan.withCUDAGraph().execute();
        equal("Root\n -> withGraph(0) \n -> withProfiler(SILENT) ", plan.withGraph(0).withProfiler(ProfilerMode.SILENT)
                .getTraceExecutionPlan());
    }
}
