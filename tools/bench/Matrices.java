import static uk.ac.manchester.tornado.api.enums.DataTransferMode.*;

import uk.ac.manchester.tornado.api.*;
import uk.ac.manchester.tornado.api.annotations.*;
import uk.ac.manchester.tornado.api.math.TornadoMath;
import uk.ac.manchester.tornado.api.types.arrays.*;

/** Dense and sparse linear algebra, written the way a Java programmer first writes it. */
final class Matrices {
    private static final int TILE = 16;

    static void multiply(FloatArray a, FloatArray b, FloatArray c, int n) {
        for (@Parallel int i = 0; i < n; i++) {
            for (@Parallel int j = 0; j < n; j++) {
                float sum = 0;
                for (int k = 0; k < n; k++) {
                    sum += a.get(i * n + k) * b.get(k * n + j);
                }
                c.set(i * n + j, sum);
            }
        }
    }

    static void multiplyInTiles(KernelContext context, FloatArray a, FloatArray b, FloatArray c, int n) {
        int x = context.localIdx, y = context.localIdy, column = context.globalIdx, row = context.globalIdy;
        float[] left = context.allocateFloatLocalArray(TILE * TILE);
        float[] right = context.allocateFloatLocalArray(TILE * TILE);
        float sum = 0;
        for (int base = 0; base < n; base += TILE) {
            left[y * TILE + x] = a.get(row * n + base + x);
            right[y * TILE + x] = b.get((base + y) * n + column);
            context.localBarrier();
            for (int k = 0; k < TILE; k++) {
                sum += left[y * TILE + k] * right[k * TILE + x];
            }
            context.localBarrier();
        }
        c.set(row * n + column, sum);
    }

    static void apply(FloatArray matrix, FloatArray x, FloatArray y, int n) {
        for (@Parallel int i = 0; i < n; i++) {
            float sum = 0;
            for (int j = 0; j < n; j++) {
                sum += matrix.get(i * n + j) * x.get(j);
            }
            y.set(i, sum);
        }
    }

    static void flip(FloatArray in, FloatArray out, int n) {
        for (@Parallel int i = 0; i < n; i++) {
            for (@Parallel int j = 0; j < n; j++) {
                out.set(j * n + i, in.get(i * n + j));
            }
        }
    }

    static void normalizeRow(FloatArray in, FloatArray out, int i, int n) {
        float max = in.get(i * n);
        for (int j = 1; j < n; j++) {
            max = TornadoMath.max(max, in.get(i * n + j));
        }
        float sum = 0;
        for (int j = 0; j < n; j++) {
            sum += TornadoMath.exp(in.get(i * n + j) - max);
        }
        for (int j = 0; j < n; j++) {
            out.set(i * n + j, TornadoMath.exp(in.get(i * n + j) - max) / sum);
        }
    }

    static void normalizeRows(FloatArray in, FloatArray out, int n) {
        for (@Parallel int i = 0; i < n; i++) {
            normalizeRow(in, out, i, n);
        }
    }

    static float sparseProduct(IntArray starts, IntArray columns, FloatArray values, FloatArray x, int i) {
        float sum = 0;
        for (int k = starts.get(i); k < starts.get(i + 1); k++) {
            sum += values.get(k) * x.get(columns.get(k));
        }
        return sum;
    }

    static void applySparse(IntArray starts, IntArray columns, FloatArray values, FloatArray x, FloatArray y) {
        for (@Parallel int i = 0; i < y.getSize(); i++) {
            y.set(i, sparseProduct(starts, columns, values, x, i));
        }
    }

    private static float product(FloatArray a, int row, FloatArray b, int column, int stride, int n) {
        float sum = 0;
        for (int k = 0; k < n; k++) {
            sum += a.get(row * n + k) * b.get(k * stride + column);
        }
        return sum;
    }

    static Workload matmul(int n) {
        FloatArray a = Workload.random(n * n, 1), b = Workload.random(n * n, 2), c = new FloatArray(n * n);
        TaskGraph graph = new TaskGraph("matmul").transferToDevice(FIRST_EXECUTION, a, b)
                .task("t", Matrices::multiply, a, b, c, n).transferToHost(UNDER_DEMAND, c);
        return new Workload(graph, c, Workload.near(n * n, c::get, i -> product(a, i / n, b, i % n, n, n), 1e-4))
                .inJava(loops -> loops.each(n, n, (i, j) -> c.set(i * n + j, product(a, i, b, j, n, n))));
    }

    /** The textbook local-memory kernel; n is a multiple of 16. */
    static Workload tiledMatmul(int n) {
        FloatArray a = Workload.random(n * n, 1), b = Workload.random(n * n, 2), c = new FloatArray(n * n);
        WorkerGrid grid = new WorkerGrid2D(n, n);
        grid.setLocalWork(TILE, TILE, 1);
        TaskGraph graph = new TaskGraph("tiled").transferToDevice(FIRST_EXECUTION, a, b)
                .task("t", Matrices::multiplyInTiles, new KernelContext(), a, b, c, n).transferToHost(UNDER_DEMAND, c);
        return new Workload(graph, new GridScheduler("tiled.t", grid), c,
                Workload.near(n * n, c::get, i -> product(a, i / n, b, i % n, n, n), 1e-4))
                .inJava(loops -> loops.each(n, n, (i, j) -> c.set(i * n + j, product(a, i, b, j, n, n))));
    }

    static Workload matvec(int n) {
        FloatArray matrix = Workload.random(n * n, 1), x = Workload.random(n, 2), y = new FloatArray(n);
        TaskGraph graph = new TaskGraph("matvec").transferToDevice(FIRST_EXECUTION, matrix, x)
                .task("t", Matrices::apply, matrix, x, y, n).transferToHost(UNDER_DEMAND, y);
        return new Workload(graph, y, Workload.near(n, y::get, i -> product(matrix, i, x, 0, 1, n), 1e-4))
                .inJava(loops -> loops.each(n, i -> y.set(i, product(matrix, i, x, 0, 1, n))));
    }

    static Workload transpose(int n) {
        FloatArray in = Workload.random(n * n, 1), out = new FloatArray(n * n);
        TaskGraph graph = new TaskGraph("transpose").transferToDevice(FIRST_EXECUTION, in)
                .task("t", Matrices::flip, in, out, n).transferToHost(UNDER_DEMAND, out);
        return new Workload(graph, out, Workload.near(n * n, out::get, i -> in.get(i % n * n + i / n), 0))
                .inJava(loops -> loops.each(n, n, (i, j) -> out.set(j * n + i, in.get(i * n + j))));
    }

    static Workload softmax(int n) {
        FloatArray in = Workload.random(n * n, 1), out = new FloatArray(n * n);
        TaskGraph graph = new TaskGraph("softmax").transferToDevice(FIRST_EXECUTION, in)
                .task("t", Matrices::normalizeRows, in, out, n).transferToHost(UNDER_DEMAND, out);
        return new Workload(graph, out, Workload.near(n * n, i -> out.get(i) * n, i -> {
            double sum = 0;
            for (int j = 0; j < n; j++) {
                sum += Math.exp(in.get(i / n * n + j));
            }
            return Math.exp(in.get(i)) / sum * n;
        }, 1e-3))
                .inJava(loops -> loops.each(n, i -> normalizeRow(in, out, i, n)));
    }

    /** CSR rows of 1 to 63 entries near the diagonal. */
    static Workload spmv(int n) {
        java.util.SplittableRandom random = new java.util.SplittableRandom(3);
        IntArray starts = new IntArray(n + 1);
        for (int i = 0; i < n; i++) {
            starts.set(i + 1, starts.get(i) + 1 + random.nextInt(63));
        }
        IntArray columns = new IntArray(starts.get(n));
        for (int i = 0; i < n; i++) {
            for (int k = starts.get(i); k < starts.get(i + 1); k++) {
                columns.set(k, (i + random.nextInt(2048)) % n);
            }
        }
        FloatArray values = Workload.random(starts.get(n), 1), x = Workload.random(n, 2), y = new FloatArray(n);
        TaskGraph graph = new TaskGraph("spmv").transferToDevice(FIRST_EXECUTION, starts, columns, values, x)
                .task("t", Matrices::applySparse, starts, columns, values, x, y).transferToHost(UNDER_DEMAND, y);
        return new Workload(graph, y, Workload.near(n, y::get, i -> sparseProduct(starts, columns, values, x, i), 1e-4))
                .inJava(loops -> loops.each(n, i -> y.set(i, sparseProduct(starts, columns, values, x, i))));
    }
}
