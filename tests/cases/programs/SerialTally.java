// A serial loop with a check runs exactly as often as in Java. PoCL 7.1 would run this one once more.
// expect: offload
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.EVERY_EXECUTION;

import java.util.Random;
import uk.ac.manchester.tornado.api.TaskGraph;

public class SerialTally {
    static void tally(int[] keys, int[] out) {
        int[] bins = new int[9];
        long[] parities = new long[2];
        long count = 0;
        for (int i = 0; i < keys.length; i++) {
            bins[keys[i]] += 2;
            parities[keys[i] & 1]++;
            count++;
        }
        for (int k = 0; k < 9; k++) {
            out[k] = bins[k] + (int) parities[k & 1] + (int) count;
        }
    }

    public static void main(String[] args) throws Exception {
        int[] keys = new Random(1).ints(37, 0, 9).toArray(), expected = new int[9], actual = new int[9];
        tally(keys, expected);
        Checks.run(new TaskGraph("g").task("t", SerialTally::tally, keys, actual).transferToHost(EVERY_EXECUTION, actual));
        Checks checks = new Checks();
        checks.check("tally", expected, actual);
        checks.finish();
    }
}
