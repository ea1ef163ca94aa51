import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.IntToDoubleFunction;
import uk.ac.manchester.tornado.api.GridScheduler;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.types.arrays.DoubleArray;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;

/** A task graph, the output that stays on the device (if any), a check of one execution, and the same work in Java. */
record Workload(TaskGraph graph, GridScheduler grid, Object resident, BooleanSupplier check, Consumer<Loops> java)
        implements Subject {
    Workload(TaskGraph graph, GridScheduler grid, Object resident, BooleanSupplier check) {
        this(graph, grid, resident, check, null);
    }

    Workload(TaskGraph graph, Object resident, BooleanSupplier check) {
        this(graph, null, resident, check);
    }

    Workload inJava(Consumer<Loops> work) {
        return new Workload(graph, grid, resident, check, work);
    }

    /** Uniform values in [0, 1). */
    static FloatArray random(int size, long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        FloatArray array = new FloatArray(size);
        for (int i = 0; i < size; i++) {
            array.set(i, random.nextFloat());
        }
        return array;
    }

    static DoubleArray randomDoubles(int size, long seed) {
        return DoubleArray.fromArray(new SplittableRandom(seed).doubles(size).toArray());
    }

    /** Compares both ends and 200 scattered elements. The tolerance admits fast math, so peers can be timed too. */
    static BooleanSupplier near(int size, IntToDoubleFunction actual, IntToDoubleFunction expected, double tolerance) {
        return () -> {
            SplittableRandom random = new SplittableRandom(7);
            for (int sample = 0; sample < 202; sample++) {
                int i = sample == 0 ? 0 : sample == 1 ? size - 1 : random.nextInt(size);
                double want = expected.applyAsDouble(i);
                if (!(Math.abs(actual.applyAsDouble(i) - want) <= tolerance * Math.max(1, Math.abs(want)))) {
                    return false;
                }
            }
            return true;
        };
    }
}
