// The high bits of a product of two 16-bit numbers keep their sign, however wide the product is.
// expect: offload
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.EVERY_EXECUTION;

import java.util.Random;

import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.annotations.Parallel;

public class FixedPointProduct {
    private static final int SIZE = 1000;

    static void scale(int[] samples, int[] gains, short[] out) {
        for (@Parallel int i = 0; i < SIZE; i++) {
            long sample = samples[i] >> 16, gain = (long) gains[i] * gains[i] >> 48;
            out[i] = (short) (sample * gain >> 20);
        }
    }

    public static void main(String[] args) throws Exception {
        Random random = new Random(8);
        int[] samples = random.ints(SIZE).toArray(), gains = random.ints(SIZE).toArray();
        short[] out = new short[SIZE];
        TaskGraph graph = new TaskGraph("gain").task("scale", FixedPointProduct::scale, samples, gains, out).transferToHost(EVERY_EXECUTION, out);
        try (TornadoExecutionPlan plan = new TornadoExecutionPlan(graph.snapshot())) {
            plan.execute();
        }
        for (int i = 0; i < SIZE; i++) {
            if (out[i] != Math.floorDiv((samples[i] >> 16) * (Math.multiplyFull(gains[i], gains[i]) / (1L << 48)), 1 << 20)) {
                throw new AssertionError(samples[i] + " times " + gains[i] + " gave " + out[i]);
            }
        }
        System.out.println("ok");
    }
}
