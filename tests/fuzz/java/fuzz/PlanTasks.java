package fuzz;

import java.util.List;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.common.TornadoFunctions.Task3;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;

/** The tasks that random plans are made of. Both arrays may be the same one. */
final class PlanTasks {
    /** The first two use their index only to address elements, so they can be cut into batches. */
    static final List<Task3<IntArray, IntArray, Knob>> ALL = List.of(PlanTasks::accumulate, PlanTasks::overwrite, PlanTasks::blend,
            PlanTasks::everyThird, PlanTasks::mirror, PlanTasks::total, PlanTasks::divide, PlanTasks::spell);
    static final int CUTTABLE = 2;
    static final int ON_HOST = ALL.size() - 1;

    /** A field that the host changes between executions. */
    static final class Knob {
        int value = 3;
    }

    private PlanTasks() {}

    static void accumulate(IntArray from, IntArray to, Knob knob) {
        for (@Parallel int i = 0; i < to.getSize(); i++) {
            to.set(i, to.get(i) * 7 - from.get(i));
        }
    }

    static void blend(IntArray from, IntArray to, Knob knob) {
        for (@Parallel int i = 0; i < to.getSize(); i++) {
            to.set(i, to.get(i) * 3 + from.get(i) + i);
        }
    }

    static void overwrite(IntArray from, IntArray to, Knob knob) {
        for (@Parallel int i = 0; i < to.getSize(); i++) {
            to.set(i, from.get(i) * 5 + knob.value);
        }
    }

    static void everyThird(IntArray from, IntArray to, Knob knob) {
        for (@Parallel int i = 0; i < to.getSize(); i += 3) {
            to.set(i, from.get(i) - 1);
        }
    }

    static void mirror(IntArray from, IntArray to, Knob knob) {
        for (@Parallel int i = 0; i < to.getSize() / 2; i++) {
            to.set(i, from.get(from.getSize() - 1 - i));
        }
    }

    static void total(IntArray from, IntArray to, Knob knob) {
        int sum = knob.value;
        for (@Parallel int i = 0; i < from.getSize(); i++) {
            sum += from.get(i);
        }
        to.set(0, sum);
    }

    /** Throws at the last element, whenever the knob is a multiple of 4. */
    static void divide(IntArray from, IntArray to, Knob knob) {
        for (@Parallel int i = 0; i < to.getSize(); i++) {
            to.set(i, from.get(i) / (to.getSize() - 1 - i + knob.value % 4));
        }
    }

    static void spell(IntArray from, IntArray to, Knob knob) {
        to.set(0, to.get(0) + String.valueOf(from.get(0)).hashCode());
    }
}
