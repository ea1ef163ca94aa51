// The high bits of a product of two shorts keep their sign, however wide the product is.
// expect: offload
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.EVERY_EXECUTION;

import java.util.Random;

import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.annotations.Parallel;

public class FixedPointProduct {
    private static final int SIZE = 1000;

    static void scale(short[] samples, short[] gains, short[] out) {
        for (@Parallel int i = 0; i < SIZE; i++) {
            out[i] = (short) ((long) samples[i] * gains[i] >> 20);
            out[SIZE + i] = (short) ((long) samples[i] * -12345 >>> 24);
        }
    }

    public static void main(String[] args) throws Exception {
        Random random = new Random(8);
        short[] samples = new short[SIZE], gains = new short[SIZE], out = new short[2 * SIZE];
        for (int i = 0; i < SIZE; i++) {
            samples[i] = (short) random.nextInt();
            gains[i] = (short) random.nextInt();
        }
        TaskGraph graph = new TaskGraph("gain").task("scale", FixedPointProduct::scale, samples, gains, out).transferToHost(EVERY_EXECUTION, out);
        try (TornadoExecutionPlan plan = new TornadoExecutionPlan(graph.snapshot())) {
            plan.execute();
        }
        for (int i = 0; i < SIZE; i++) {
            if (out[i] != Math.floorDiv(samples[i] * gains[i], 1 << 20) || out[SIZE + i] != Math.floorDiv(samples[i] * -12345, 1 << 24)) {
                throw new AssertionError(samples[i] + " times " + gains[i] + " gave " + out[i] + " and " + out[SIZE + i]);
            }
        }
        System.out.println("ok");
    }
}
