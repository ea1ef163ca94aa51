// No update of a large array is lost: by rows, along sparse rows, or beside other writes.
// expect: offload
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.EVERY_EXECUTION;

import java.util.Random;
import java.util.stream.IntStream;

import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.common.TornadoFunctions.Task3;

public class LargeScatters {
    private static final int CELLS = 600_000;
    private static final int WIDTH = 75;

    static void byRows(int[] keys, float[] sums, int[] unused) {
        for (@Parallel int i = 0; i < keys.length / 8; i++) {
            int row = keys[i] / WIDTH / 16 * 16;
            for (int j = 0; j < WIDTH; j++) {
                sums[row * WIDTH + j] += j;
            }
        }
    }

    static void alongRows(int[] keys, float[] sums, int[] starts) {
        for (@Parallel int row = 0; row < keys.length / 3; row++) {
            for (int entry = starts[2 * row]; entry < starts[2 * row + 2]; entry++) {
                sums[keys[entry]] += row & 7;
            }
        }
    }

    static void besideStores(int[] keys, float[] sums, int[] copies) {
        for (@Parallel int i = 0; i < keys.length; i++) {
            sums[keys[i]] += 1;
            sums[keys[i] / 2] += 2;
            copies[i] = keys[i];
        }
    }

    static void besideUpdates(int[] keys, float[] sums, int[] ages) {
        for (@Parallel int i = 0; i < keys.length; i++) {
            sums[keys[i]] += ++ages[i] & 7;
        }
    }

    static void withTotal(int[] keys, float[] sums, int[] total) {
        int sum = 0;
        for (@Parallel int i = 0; i < keys.length; i++) {
            sums[keys[i]] = Math.max(sums[keys[i]], i);
            sum += keys[i];
        }
        total[0] = sum;
    }

    private static void compare(Checks checks, String name, Task3<int[], float[], int[]> task) throws Exception {
        int[] keys = new Random(5).ints(200_001, 0, CELLS).toArray();
        int[] expectedInts = IntStream.range(0, keys.length).toArray(), ints = expectedInts.clone();
        float[] expectedSums = new float[CELLS], sums = new float[CELLS];
        task.apply(keys, expectedSums, expectedInts);
        Checks.run(new TaskGraph("g").task("t", task, keys, sums, ints).transferToHost(EVERY_EXECUTION, sums, ints));
        checks.check(name + ", sums", expectedSums, sums);
        checks.check(name + ", ints", expectedInts, ints);
    }

    public static void main(String[] args) throws Exception {
        Checks checks = new Checks();
        compare(checks, "by rows", LargeScatters::byRows);
        compare(checks, "along rows", LargeScatters::alongRows);
        compare(checks, "beside stores", LargeScatters::besideStores);
        compare(checks, "beside updates", LargeScatters::besideUpdates);
        compare(checks, "with a total", LargeScatters::withTotal);
        checks.finish();
    }
}
