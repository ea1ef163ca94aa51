// Eliminations that are large enough to be taken in blocks of steps keep Java's bits, in the usual spellings.
// expect: offload
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.*;

import java.util.*;
import uk.ac.manchester.tornado.api.*;
import uk.ac.manchester.tornado.api.annotations.*;

public class BlockedEliminations {
    static final int NONE = 1 << 20;

    static void factor(float[][] a, int pivots) {
        int n = a.length;
        for (int k = 0; k < pivots; k++)
            for (@Parallel int i = k + 1; i < n; i++) {
                float multiplier = a[i][k] / a[k][k];
                a[i][k] = multiplier;
                for (int j = k + 1; j < n; j++) a[i][j] -= multiplier * a[k][j];
            }
    }

    /** A negative loop at one vertex makes its row and column change in its own step. */
    static void shorten(int[] length, int[] via, int n, int pivots) {
        for (int k = 0; k < pivots; k++)
            for (@Parallel int i = 0; i < n; i++)
                for (@Parallel int j = 0; j < n; j++) {
                    int old = length[i * n + j], stop = via[i * n + j];
                    if (length[i * n + k] != NONE && length[i * n + k] + length[k * n + j] < old) {
                        length[i * n + j] = length[i * n + k] + length[k * n + j];
                        via[i * n + j] = stop * 31 + k;
                    }
                }
    }

    static float[][] matrix(int n) {
        SplittableRandom random = new SplittableRandom(1);
        float[][] a = new float[n][n];
        for (int i = 0; i < n * n; i++) a[i / n][i % n] = random.nextFloat() + (i / n == i % n ? n : 0);
        return a;
    }

    static void run(TaskGraph graph) throws Exception {
        try (var plan = new TornadoExecutionPlan(graph.snapshot())) {
            plan.execute();
        }
    }

    public static void main(String[] args) throws Exception {
        int n = args.length > 0 ? Integer.parseInt(args[0]) : 803, pivots = 70;
        float[][] a = matrix(n), factors = matrix(n);
        run(new TaskGraph("lu").task("t", BlockedEliminations::factor, a, pivots).transferToHost(EVERY_EXECUTION, (Object) a));
        factor(factors, pivots);

        int[] length = new SplittableRandom(2).ints(n * n, 1, 1200).map(x -> x < 1000 ? x : NONE).toArray(), via = new int[n * n];
        length[40 * n + 40] = -3;
        int[] lengths = length.clone(), vias = via.clone();
        run(new TaskGraph("paths").task("t", BlockedEliminations::shorten, length, via, n, pivots).transferToHost(EVERY_EXECUTION, length, via));
        shorten(lengths, vias, n, pivots);
        System.out.println(!Arrays.deepEquals(a, factors) ? "wrong factors" : Arrays.equals(length, lengths) && Arrays.equals(via, vias) ? "ok" : "wrong paths");
    }
}
