package plans;

import static plans.Checks.equal;
import static plans.Checks.fails;
import static plans.Checks.filled;
import static plans.Checks.planOf;
import static plans.Checks.require;
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.EVERY_EXECUTION;

import java.util.List;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;

/** Exceptions in kernels. */
public final class FailureChecks {
    private FailureChecks() {}

    static void gather(int[] indexes, IntArray out) {
        for (@Parallel int i = 0; i < out.getSize(); i++) {
            out.set(i, lookUp(indexes, i % indexes.length));
        }
    }

    private static int lookUp(int[] indexes, int at) {
        return indexes[indexes[at]];
    }

    public static void exceptionComesBeforeAnyDownload() {
        int[] indexes = {1, 1};
        IntArray out = new IntArray(100_000), earlier = new IntArray(100_000);
        TornadoExecutionPlan plan = planOf(new TaskGraph("g").transferToDevice(EVERY_EXECUTION, indexes, out, earlier)
                .task("first", Tasks.INCREMENT, earlier).task("t", FailureChecks::gather, indexes, out)
                .transferToHost(EVERY_EXECUTION, out, earlier));
        plan.withWarmUpIterations(4);
        out.init(-1);
        indexes[0] = 7;
        for (int round = 0; round < 2; round++) {
            Throwable thrown = fails(ArrayIndexOutOfBoundsException.class, plan::execute);
            equal("Index 7 out of bounds for length 2", thrown.getMessage());
            StackTraceElement[] frames = thrown.getStackTrace();
            equal(List.of("lookUp", "gather"), List.of(frames[0].getMethodName(), frames[1].getMethodName()));
            require(frames[0].getLineNumber() > frames[1].getLineNumber(), "the frames have no lines");
        }
        equal(-1, out);
        equal(4, earlier);
        indexes[0] = 1;
        plan.execute();
        equal(1, out);
    }

    public static void shortArrayThrowsAsInJava() {
        IntArray to = new IntArray(3);
        fails(IndexOutOfBoundsException.class,
                planOf(new TaskGraph("g").task("t", Tasks.COPY, filled(4, 1), to)
                        .transferToHost(EVERY_EXECUTION, to))::execute);
        equal(0, to);
    }

    static void refuse(float[] values) {
        if (values[0] > 0) {
            throw new IllegalStateException("{too big}: " + values[0] + " and " + values[1]);
        }
    }

    public static void messageIsJavas() {
        float[] values = {1e10f, 0.5f};
        equal(fails(IllegalStateException.class, () -> refuse(values)).getMessage(),
                fails(IllegalStateException.class,
                        planOf(new TaskGraph("g").task("t", FailureChecks::refuse, values))::execute).getMessage());
    }
}
