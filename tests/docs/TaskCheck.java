import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Objects;
import java.util.Random;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TaskVerdict;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.enums.DataTransferMode;

/** Runs a sample's method as a task and as plain Java, on equal arguments, and compares what they leave. */
final class TaskCheck {
    private static final int SIDE = 128;
    private static final int LENGTH = 1 << 20;

    private TaskCheck() {}

    /** The class has {@code addTo(graph, arguments)}, which adds the method as the task "task". {@code runs} is the block's note. */
    static void run(Class<?> sample, String name, String runs) throws Exception {
        Method method = Arrays.stream(sample.getDeclaredMethods()).filter(each -> each.getName().equals(name))
                .findFirst().orElseThrow();
        method.setAccessible(true);
        Object[] expected = argumentsFor(method);
        method.invoke(null, expected);

        Object[] actual = argumentsFor(method);
        Object[] arrays = Arrays.stream(actual).filter(each -> each.getClass().isArray()).toArray();
        TaskGraph graph = new TaskGraph("sample").transferToDevice(DataTransferMode.EVERY_EXECUTION, arrays);
        sample.getMethod("addTo", TaskGraph.class, Object[].class).invoke(null, graph, actual);
        graph.transferToHost(DataTransferMode.EVERY_EXECUTION, arrays);
        try (TornadoExecutionPlan plan = new TornadoExecutionPlan(graph.snapshot())) {
            plan.execute();
            TaskVerdict verdict = plan.getVerdict("sample.task");
            if (runs.isEmpty()) {
                verdict.assertParallelOn(TornadoExecutionPlan.DEFAULT_DEVICE);
            }
            Manual.require(!verdict.isParallel() || !runs.equals("in order"), "it runs in parallel");
        }
        for (int i = 0; i < actual.length; i++) {
            Manual.require(Objects.deepEquals(expected[i], actual[i]), "argument " + (i + 1) + " differs from Java's");
        }
    }

    private static Object[] argumentsFor(Method method) {
        Random random = new Random(1);
        return Arrays.stream(method.getParameterTypes()).map(type -> argument(type, random)).toArray();
    }

    private static Object argument(Class<?> type, Random random) {
        if (!type.isArray()) {
            Object cell = Array.newInstance(type, 1);
            Array.setShort(cell, 0, (short) (type == int.class || type == long.class ? SIDE : 2));
            return Array.get(cell, 0);
        }
        Class<?> element = type.componentType();
        return element.isArray() ? rows(element, random) : numbers(element, LENGTH, random);
    }

    private static Object rows(Class<?> row, Random random) {
        Object[] rows = (Object[]) Array.newInstance(row, SIDE);
        Arrays.setAll(rows, i -> numbers(row.componentType(), SIDE, random));
        return rows;
    }

    /** Small and whole, so that they serve as indices, and sums of floats are exact in any order. */
    private static Object numbers(Class<?> element, int length, Random random) {
        Object array = Array.newInstance(element, length);
        for (int i = 0; i < length; i++) {
            Array.setByte(array, i, (byte) random.nextInt(element == float.class ? 4 : SIDE));
        }
        return array;
    }
}
