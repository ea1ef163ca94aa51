package plans;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import uk.ac.manchester.tornado.api.ImmutableTaskGraph;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;

/** Runs the public methods of the classes that check plans, with bailout off, and holds what they share. */
public final class Checks {
    private Checks() {}

    /** With arguments, runs only the methods of those names. */
    public static void main(String[] names) {
        System.setProperty("tornado.recover.bailout", "false");
        List<Method> checks = new ArrayList<>();
        for (Class<?> group : List.of(TransferChecks.class, ObjectChecks.class, SharingChecks.class, PlanChecks.class,
                FailureChecks.class, FallbackChecks.class, ReportChecks.class)) {
            checks.addAll(List.of(group.getMethods()));
        }
        checks.removeIf(check -> check.getDeclaringClass() == Object.class);
        checks.removeIf(check -> names.length > 0 && !List.of(names).contains(check.getName()));
        List<String> failed = new ArrayList<>();
        for (Method check : checks) {
            try {
                check.invoke(null);
            } catch (ReflectiveOperationException e) {
                failed.add(check.getName());
                e.getCause().printStackTrace();
            }
        }
        System.out.println(checks.size() + " checks; failed: " + failed);
        System.exit(failed.isEmpty() ? 0 : 1);
    }

    static TornadoExecutionPlan planOf(TaskGraph... graphs) {
        return new TornadoExecutionPlan(Arrays.stream(graphs).map(TaskGraph::snapshot)
                .toArray(ImmutableTaskGraph[]::new));
    }

    /** A plan that may bail out. */
    static TornadoExecutionPlan recovering(TaskGraph graph) {
        System.setProperty("tornado.recover.bailout", " True");
        try {
            return planOf(graph);
        } finally {
            System.setProperty("tornado.recover.bailout", "false");
        }
    }

    static IntArray filled(int size, int value) {
        IntArray array = new IntArray(size);
        array.init(value);
        return array;
    }

    static void require(boolean holds, String what) {
        if (!holds) {
            throw new AssertionError(what);
        }
    }

    static void equal(Object expected, Object actual) {
        require(Objects.deepEquals(expected, actual), Arrays.deepToString(new Object[] {expected, actual}) + " differ");
    }

    /** Every element has to be the value. */
    static void equal(int expected, IntArray actual) {
        for (int i = 0; i < actual.getSize(); i++) {
            if (actual.get(i) != expected) {
                throw new AssertionError("element " + i + " is " + actual.get(i) + ", not " + expected);
            }
        }
    }

    static void contains(String text, String... parts) {
        for (String part : parts) {
            require(text.contains(part), part + " is not in: " + text);
        }
    }

    static <T extends Throwable> T fails(Class<T> type, Runnable code) {
        Throwable thrown = null;
        try {
            code.run();
        } catch (RuntimeException | Error e) {
            thrown = e;
        }
        if (!type.isInstance(thrown)) {
            throw new AssertionError("no " + type.getName(), thrown);
        }
        return type.cast(thrown);
    }

    static String errorsOf(Runnable code) {
        return capture(System.err, System::setErr, code);
    }

    static String outputOf(Runnable code) {
        return capture(System.out, System::setOut, code);
    }

    private static String capture(PrintStream usual, Consumer<PrintStream> redirect, Runnable code) {
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        redirect.accept(new PrintStream(text, true, StandardCharsets.UTF_8));
        try {
            code.run();
        } finally {
            redirect.accept(usual);
        }
        return text.toString(StandardCharsets.UTF_8);
    }
}
