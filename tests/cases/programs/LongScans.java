// Running sums and appends that are too long for any cache, and one that fails late.
// expect: offload
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.EVERY_EXECUTION;

import java.util.Arrays;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.common.TornadoFunctions.Task2;

public class LongScans {
    static final int SIZE = (1 << 24) + 5;

    static void runningSum(int[] x, int[] out) {
        int sum = 7;
        for (int i = 0; i < x.length; i++) out[i] = sum += x[i];
        out[x.length] = ~sum;
    }

    static void keepMost(int[] x, int[] out) {
        int count = 0;
        for (int i = 0; i < x.length; i++) {
            if (x[i] != 3) out[count++] = i;
        }
    }

    static void run(Task2<int[], int[]> task, int[] x, int[] out) throws Exception {
        Checks.run(new TaskGraph("g").task("t", task, x, out).transferToHost(EVERY_EXECUTION, out));
    }

    public static void main(String[] args) throws Exception {
        Checks checks = new Checks();
        int[] x = new int[SIZE], expected = new int[SIZE + 1], actual = new int[SIZE + 1];
        Arrays.setAll(x, i -> i * 0x9E3779B9 >>> 28);
        runningSum(x, expected);
        run(LongScans::runningSum, x, actual);
        checks.check("sums", expected, actual);
        keepMost(x, expected);
        run(LongScans::keepMost, x, actual);
        checks.check("appended to the sums", expected, actual);
        try {
            run(LongScans::keepMost, x, new int[SIZE / 2]);
            checks.fail("an append ran past its array");
        } catch (ArrayIndexOutOfBoundsException e) {
            if (!e.getMessage().startsWith("Index " + SIZE / 2 + " ")) checks.fail(e.getMessage());
        }
        checks.finish();
    }
}
