// Elements whose byte offset exceeds the int range are read correctly. This program needs a little over 2 GiB on the host and on the device.
// expect: offload, gigabytes
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.EVERY_EXECUTION;
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.FIRST_EXECUTION;

import java.util.Arrays;

import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;
import uk.ac.manchester.tornado.api.types.arrays.LongArray;

public class ArrayBeyondTwoGiB {
    static void gather(LongArray archive, IntArray positions, LongArray out) {
        for (@Parallel int i = 0; i < positions.getSize(); i++) {
            out.set(i, archive.get(positions.get(i)) + i);
        }
    }

    public static void main(String[] args) throws Exception {
        int size = (1 << 28) + 4096;
        LongArray archive = new LongArray(size);
        IntArray positions = new IntArray(512);
        for (int i = 0; i < positions.getSize(); i++) {
            positions.set(i, i % 2 == 0 ? i : size - 13 * i);
            archive.set(positions.get(i), 0x1_0000_0001L * (i + 1));
        }
        LongArray actual = new LongArray(512);
        LongArray expected = new LongArray(512);
        gather(archive, positions, expected);

        TaskGraph graph = new TaskGraph("archive")
                .transferToDevice(FIRST_EXECUTION, archive, positions)
                .task("gather", ArrayBeyondTwoGiB::gather, archive, positions, actual)
                .transferToHost(EVERY_EXECUTION, actual);
        try (TornadoExecutionPlan plan = new TornadoExecutionPlan(graph.snapshot())) {
            plan.execute();
        }
        check("gathered", expected.toHeapArray(), actual.toHeapArray());
        System.out.println("ok");
    }

    private static void check(String what, long[] expected, long[] actual) {
        int i = Arrays.mismatch(expected, actual);
        if (i >= 0) {
            throw new AssertionError(what + "[" + i + "]: expected " + expected[i] + ", got " + actual[i]);
        }
    }
}
