// Each class that a task names is initialized when Java would do it: once, not before it is reached, and with its exception.
// expect: offload
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.EVERY_EXECUTION;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.common.TornadoFunctions.Task1;

public class InitializerOrder {
    private static final List<String> LOG = new ArrayList<>();
    private static int setting;

    private static int note(String name) {
        LOG.add(name);
        return setting;
    }

    static class Helper {
        static final int FACTOR = note("helper");

        static int scale(int x) {
            return FACTOR * x;
        }
    }

    interface Constants {
        int OFFSET = note("interface");
    }

    static class Base {
        static final int BASE = note("base");
    }

    static class Derived extends Base {
        int value() {
            return BASE;
        }
    }

    static class Kernels {
        static final int STEP = note("kernels");

        static void advance(int[] values) {
            for (@Parallel int i = 0; i < values.length; i++) {
                values[i] += STEP;
            }
        }
    }

    static class Broken {
        static final int[] TABLE = new int[2];
        static final int LAST = TABLE[2];
    }

    static class Guarded {
        static final int BONUS = note("guarded");
    }

    static class BrokenToo {
        static final int LAST = (new int[0])[0];
    }

    record Lease(int[] values, int index) implements AutoCloseable {
        @Override
        public void close() {
            values[index] *= 2;
        }
    }

    static void withCleanUp(int[] values) {
        for (@Parallel int i = 0; i < values.length; i++) {
            try (Lease lease = new Lease(values, i)) {
                values[lease.index()] += values[i] == -1 ? Guarded.BONUS : values[i] == -2 ? BrokenToo.LAST : 0;
            } finally {
                values[i]++;
            }
        }
    }

    enum Rounding { DOWN, UP }

    /** Runs a task while its own `static final` is still unset, and again after that. */
    static class Bootstrap {
        static final int[] VALUES = { 1 };
        static final int[] EARLY = run(Bootstrap::add, VALUES).clone();
        static final int LATE = EARLY.length * 5;

        static void add(int[] values) {
            values[0] += LATE;
        }
    }

    static void bySign(int[] values) {
        for (@Parallel int i = 0; i < values.length; i++) {
            int x = values[i];
            values[i] = x == -1 ? Helper.scale(x) : x == -2 ? Constants.OFFSET : x == -3 ? new Derived().value()
                    : x == -4 ? Broken.LAST : switch (x > 100 ? Rounding.DOWN : Rounding.UP) {
                        case DOWN -> x - 1;
                        case UP -> x + 1;
                    };
        }
    }

    public static void main(String[] args) throws Exception {
        int[] values = { 1, 200 };
        try (TornadoExecutionPlan plan = planFor(InitializerOrder::bySign, values)) {
            step(plan, values, 1, 2);
            step(plan, values, -1, -setting - 1, "helper");
            step(plan, values, -2, setting + 1, "interface");
            step(plan, values, -3, setting + 1, "base");
            step(plan, values, -1, -2);
            fail(plan, values, -4);
        }
        try (TornadoExecutionPlan plan = planFor(InitializerOrder::withCleanUp, values)) {
            step(plan, values, 3, 7);
            step(plan, values, -1, 2 * setting + 1, "guarded");
            fail(plan, values, -2);
        }
        try (TornadoExecutionPlan plan = planFor(Kernels::advance, values)) {
            plan.withPreCompilation();
            step(plan, values, 100, 101 + setting, "kernels");
        }
        expect("[1] [6]", Arrays.toString(Bootstrap.EARLY) + " " + Arrays.toString(run(Bootstrap::add, Bootstrap.VALUES)));
        System.out.println("ok");
    }

    /** The setting grows before each execution, so that a result shows in which one its class was initialized. */
    private static void step(TornadoExecutionPlan plan, int[] values, int input, int result, String... initialized) {
        expect(List.of(), LOG);
        setting++;
        values[0] = input;
        plan.execute();
        expect(result, values[0]);
        expect(List.of(initialized), LOG);
        LOG.clear();
    }

    private static void fail(TornadoExecutionPlan plan, int[] values, int input) {
        values[0] = input;
        try {
            plan.execute();
            throw new AssertionError("the initializer's exception is lost");
        } catch (ExceptionInInitializerError error) {
            expect(ArrayIndexOutOfBoundsException.class, error.getCause().getClass());
        }
    }

    private static TornadoExecutionPlan planFor(Task1<int[]> task, int[] values) {
        return new TornadoExecutionPlan(new TaskGraph("g").transferToDevice(EVERY_EXECUTION, values).task("t", task, values)
                .transferToHost(EVERY_EXECUTION, values).snapshot());
    }

    private static int[] run(Task1<int[]> task, int[] values) {
        planFor(task, values).execute();
        return values;
    }

    private static void expect(Object expected, Object actual) {
        if (!expected.equals(actual)) {
            throw new AssertionError("expected " + expected + ", got " + actual);
        }
    }
}
