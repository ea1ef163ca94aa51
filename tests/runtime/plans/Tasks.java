package plans;

import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.common.TornadoFunctions;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;

/** The tasks that several groups of checks use. Each is made once, so that it is compiled once. */
final class Tasks {
    static final TornadoFunctions.Task2<IntArray, IntArray> ADD = Tasks::add;
    static final TornadoFunctions.Task2<IntArray, IntArray> COPY = Tasks::copy;
    static final TornadoFunctions.Task1<IntArray> INCREMENT = Tasks::increment;

    private Tasks() {}

    static void add(IntArray from, IntArray to) {
        for (@Parallel int i = 0; i < to.getSize(); i++) {
            to.set(i, to.get(i) + from.get(i));
        }
    }

    static void copy(IntArray from, IntArray to) {
        for (@Parallel int i = 0; i < from.getSize(); i++) {
            to.set(i, from.get(i));
        }
    }

    static void increment(IntArray values) {
        for (@Parallel int i = 0; i < values.getSize(); i++) {
            values.set(i, values.get(i) + 1);
        }
    }
}
