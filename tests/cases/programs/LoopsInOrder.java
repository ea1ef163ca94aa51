// Loops without @Parallel that a device runs in parallel give Java's bits, again in a second execution with other data.
// expect: offload
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.EVERY_EXECUTION;

import java.util.Arrays;
import java.util.Random;

import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.common.TornadoFunctions.Task4;

public class LoopsInOrder {
    private static final int LENGTH = 70_001, WIDTH = 5;

    static void centres(int[] keys, float[] x, int[] counts, float[] sums) {
        for (int i = 0; i < x.length / WIDTH; i++) {
            for (int j = 0; j < WIDTH; j++) {
                sums[keys[i] * WIDTH + j] += x[i * WIDTH + j];
            }
            counts[keys[i]]++;
        }
    }

    static void winners(int[] keys, float[] x, int[] positions, float[] best) {
        for (int i = 0; i < x.length; i++) {
            int key = keys[i] & 63;
            if (x[i] > best[key]) {
                best[key] = x[i];
                positions[key] = i;
            }
        }
    }

    static void darts(int[] keys, float[] x, int[] hits, float[] unused) {
        Random random = new Random(keys[0]);
        for (int i = 0; i < x.length; i++) {
            hits[0] += random.nextFloat() < x[i] ? 1 : 0;
        }
    }

    static void fields(int[] text, float[] x, int[] commas, float[] count) {
        boolean quoted = false;
        int found = 0;
        for (int i = 0; i < text.length; i++) {
            if (text[i] % 9 == 0) {
                quoted = !quoted;
            } else if (text[i] % 9 == 1 && !quoted) {
                commas[found++] = i;
            }
        }
        count[0] = found;
    }

    static void lengths(int[] keys, float[] x, int[] unused, float[] total) {
        float sum = 0;
        for (int i = 0; i < x.length; i++) {
            sum += (float) Math.sqrt(x[i] * 3.0 + keys[i]);
        }
        total[0] = sum;
    }

    private static void check(String name, Task4<int[], float[], int[], float[]> task) throws Exception {
        int[] keys = new int[LENGTH], ints = new int[LENGTH], expectedInts = new int[LENGTH];
        float[] x = new float[LENGTH], floats = new float[LENGTH], expectedFloats = new float[LENGTH];
        TaskGraph graph = new TaskGraph(name)
                .transferToDevice(EVERY_EXECUTION, keys, x, ints, floats)
                .task("task", task, keys, x, ints, floats)
                .transferToHost(EVERY_EXECUTION, ints, floats);
        Random random = new Random(7);
        try (TornadoExecutionPlan plan = new TornadoExecutionPlan(graph.snapshot())) {
            for (int different : new int[] {3000, 2}) {
                for (int i = 0; i < LENGTH; i++) {
                    keys[i] = random.nextInt(different);
                    x[i] = random.nextFloat();
                }
                task.apply(keys, x, expectedInts, expectedFloats);
                plan.execute();
                if (!Arrays.equals(ints, expectedInts) || !Arrays.equals(floats, expectedFloats)) {
                    throw new AssertionError(name + " differs from Java with " + different + " keys");
                }
            }
        }
    }

    public static void main(String[] args) throws Exception {
        check("centres", LoopsInOrder::centres);
        check("winners", LoopsInOrder::winners);
        check("darts", LoopsInOrder::darts);
        check("fields", LoopsInOrder::fields);
        check("lengths", LoopsInOrder::lengths);
        System.out.println("ok");
    }
}
