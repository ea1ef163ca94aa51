import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.enums.DataTransferMode;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;

/** The smallest program, to copy and change. Run it with {@code tornado Saxpy.java}. */
public final class Saxpy {
    static void saxpy(float a, FloatArray x, FloatArray y) {
        for (@Parallel int i = 0; i < y.getSize(); i++) {
            y.set(i, a * x.get(i) + y.get(i));
        }
    }

    public static void main(String[] args) throws Exception {
        FloatArray x = new FloatArray(1_000_000);
        FloatArray y = new FloatArray(1_000_000);
        x.init(3);
        y.init(1);

        TaskGraph graph = new TaskGraph("example")
                .transferToDevice(DataTransferMode.FIRST_EXECUTION, x, y)
                .task("saxpy", Saxpy::saxpy, 2f, x, y)
                .transferToHost(DataTransferMode.EVERY_EXECUTION, y);
        try (TornadoExecutionPlan plan = new TornadoExecutionPlan(graph.snapshot())) {
            plan.execute();
        }
        System.out.println("2 * 3 + 1 = " + y.get(999_999));
    }
}
