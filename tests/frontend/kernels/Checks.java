package kernels;

import static uk.ac.manchester.tornado.api.enums.DataTransferMode.EVERY_EXECUTION;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import uk.ac.manchester.tornado.api.GridScheduler;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.WorkerGrid;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.common.TornadoFunctions.Task2;
import uk.ac.manchester.tornado.api.exceptions.TornadoBailoutRuntimeException;
import uk.ac.manchester.tornado.api.exceptions.TornadoExecutionPlanException;

/** Runs ordinary Java as tasks and as plain Java, and compares. Arguments name the checks to run; none means all. */
public final class Checks {
    static final int SIZE = 200;

    private static List<String> chosen;
    private static int passed;
    private static int failed;

    private Checks() {}

    public static void main(String[] args) {
        chosen = List.of(args);
        ControlFlow.check();
        SmallObjects.check();
        PrivateArrays.check();
        HostData.check();
        Library.check();
        Texts.check();
        Streams.check();
        Exceptions.check();
        Recursion.check();
        WorkItems.check();
        Obstacles.check();
        System.out.println(passed + " passed, " + failed + " failed");
        System.exit(failed == 0 && passed > 0 ? 0 : 1);
    }

    static void check(String name, Runnable body) {
        if (!chosen.isEmpty() && !chosen.contains(name)) {
            return;
        }
        try {
            body.run();
            passed++;
        } catch (RuntimeException | Error error) {
            failed++;
            System.out.println("FAILED " + name + ": " + error);
        }
    }

    /** Applies the function to small, large and extreme numbers in a parallel loop. */
    static void same(String name, IntUnaryOperator function) {
        check(name, () -> {
            int[] expected = inputs();
            int[] actual = inputs();
            map(function, expected);
            execute(Checks::map, function, actual, null);
            assertEqual(expected, actual);
        });
    }

    /** Runs a task on fresh data, and compares what it leaves in the array. */
    static <T> void same(String name, Supplier<T> data, Task2<T, int[]> task) {
        check(name, () -> {
            int[] expected = inputs();
            int[] actual = inputs();
            task.apply(data.get(), expected);
            execute(task, data.get(), actual, null);
            assertEqual(expected, actual);
        });
    }

    /** The function must throw what it throws in Java, for the first input that fails. */
    static void throwsAlike(String name, boolean withMessage, IntUnaryOperator function) {
        check(name, () -> {
            Throwable expected = thrownBy(() -> map(function, inputs()));
            Throwable actual = thrownBy(() -> execute(Checks::map, function, inputs(), null));
            if (expected.getClass() != actual.getClass()
                    || withMessage && !expected.getMessage().equals(actual.getMessage())) {
                throw new AssertionError("expected " + expected + ", got " + actual);
            }
        });
    }

    /** The task must bail out, with each of these in its message. */
    static void refused(String name, IntUnaryOperator function, String... parts) {
        check(name, () -> {
            Throwable error = thrownBy(() -> execute(Checks::map, function, inputs(), null));
            for (String part : parts) {
                if (!(error instanceof TornadoBailoutRuntimeException) || !error.getMessage().contains(part)) {
                    throw new AssertionError("expected a bailout with \"" + part + "\", got " + error);
                }
            }
        });
    }

    static <T> void execute(Task2<T, int[]> task, T data, int[] values, WorkerGrid grid) {
        TaskGraph graph = new TaskGraph("graph")
                .transferToDevice(EVERY_EXECUTION, data, values)
                .task("task", task, data, values)
                .transferToHost(EVERY_EXECUTION, values);
        try (TornadoExecutionPlan plan = new TornadoExecutionPlan(graph.snapshot())) {
            if (grid != null) {
                plan.withGridScheduler(new GridScheduler("graph.task", grid));
            }
            plan.execute();
        } catch (TornadoExecutionPlanException error) {
            throw new AssertionError(error);
        }
    }

    static int[] inputs() {
        Random random = new Random(1);
        int[] values = new int[SIZE];
        Arrays.setAll(values, i -> i < 60 ? i - 20 : i < 130 ? random.nextInt(-1000, 1000) : random.nextInt());
        values[SIZE - 2] = Integer.MIN_VALUE;
        values[SIZE - 1] = Integer.MAX_VALUE;
        return values;
    }

    static void assertEqual(int[] expected, int[] actual) {
        int i = Arrays.mismatch(expected, actual);
        if (i >= 0) {
            throw new AssertionError("at " + i + ": expected " + expected[i] + ", got " + actual[i]);
        }
    }

    static void map(IntUnaryOperator function, int[] values) {
        for (@Parallel int i = 0; i < values.length; i++) {
            values[i] = function.applyAsInt(values[i]);
        }
    }

    static Throwable thrownBy(Runnable action) {
        try {
            action.run();
        } catch (RuntimeException | Error error) {
            return error;
        }
        throw new AssertionError("nothing was thrown");
    }
}
