// Rows of one length need no checks, but a row that the host swaps for a shorter one gets Java's exception.
// expect: offload
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.EVERY_EXECUTION;

import java.util.Arrays;

import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.annotations.Parallel;

public class ShortenedRow {
    private static final int SIZE = 40;

    static void square(int[][] a, int[] out) {
        for (@Parallel int i = 0; i < a.length; i++) {
            for (@Parallel int j = 0; j < a[i].length; j++) {
                int sum = 0;
                for (int k = 0; k < a.length; k++) {
                    sum += a[i][k] * a[k][j];
                }
                out[i * SIZE + j] = sum;
            }
        }
    }

    public static void main(String[] args) throws Exception {
        int[][] a = new int[SIZE][SIZE];
        for (int i = 0; i < SIZE * SIZE; i++) {
            a[i / SIZE][i % SIZE] = i % 17;
        }
        int[] actual = new int[SIZE * SIZE], expected = actual.clone();
        square(a, expected);
        TaskGraph graph = new TaskGraph("rows").transferToDevice(EVERY_EXECUTION, (Object) a)
                .task("square", ShortenedRow::square, a, actual).transferToHost(EVERY_EXECUTION, actual);
        try (TornadoExecutionPlan plan = new TornadoExecutionPlan(graph.snapshot())) {
            for (int execution = 0; execution < 4; execution++) {
                plan.execute();
            }
            if (!Arrays.equals(expected, actual)) {
                throw new AssertionError("the square is wrong");
            }
            a[7] = new int[SIZE - 1];
            plan.execute();
            throw new AssertionError("the short row went unnoticed");
        } catch (ArrayIndexOutOfBoundsException e) {
            if (!"Index 39 out of bounds for length 39".equals(e.getMessage())) {
                throw new AssertionError(e);
            }
        }
        System.out.println("ok");
    }
}
