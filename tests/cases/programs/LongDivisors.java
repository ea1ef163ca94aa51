// Longs divide as in Java when the divisor is the same for the whole task, or for one iteration's loop.
// expect: offload
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.EVERY_EXECUTION;

import java.util.Random;

import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.annotations.Parallel;

public class LongDivisors {
    private static final long[] EDGES = {1, -1, 2, 3, -7, 1_000_000_007, 1L << 32, (1L << 32) - 1, (1L << 62) + 1, Long.MAX_VALUE, Long.MIN_VALUE};

    static void byOne(long[] values, long divisor, long[] out) {
        for (@Parallel int i = 0; i < values.length; i++) {
            out[3 * i] = values[i] / divisor;
            out[3 * i + 1] = values[i] % divisor;
            out[3 * i + 2] = values[i] * values[i] / divisor - i;
        }
    }

    static void byEach(long[] values, long[] out) {
        for (@Parallel int i = 0; i < values.length; i++) {
            long divisor = values[i];
            long mixed = 0;
            for (long value : values) {
                mixed = 31 * mixed + value / divisor + 7 * (value % divisor);
            }
            out[i] = mixed;
        }
    }

    public static void main(String[] args) throws Exception {
        Random random = new Random(11);
        long[] values = random.longs(1001).map(bits -> bits >> random.nextInt(64) | 1L << random.nextInt(3)).toArray();
        System.arraycopy(EDGES, 0, values, 0, EDGES.length);
        long[] expected = new long[3 * values.length], out = new long[expected.length];
        Checks checks = new Checks();
        for (long divisor : EDGES) {
            byOne(values, divisor, expected);
            Checks.run(new TaskGraph("g").task("t", LongDivisors::byOne, values, divisor, out).transferToHost(EVERY_EXECUTION, out));
            checks.check("by " + divisor, expected, out);
        }
        long[] expectedMix = new long[values.length], mix = new long[values.length];
        byEach(values, expectedMix);
        Checks.run(new TaskGraph("g").task("t", LongDivisors::byEach, values, mix).transferToHost(EVERY_EXECUTION, mix));
        checks.check("by each", expectedMix, mix);
        checks.finish();
    }
}
