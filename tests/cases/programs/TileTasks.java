// Tasks written with TileContext give the bits of the plain loops that they stand for, on a device and when called directly.
// expect: offload
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.EVERY_EXECUTION;

import java.util.Random;
import java.util.function.IntToDoubleFunction;

import uk.ac.manchester.tornado.api.GridScheduler;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.WorkerGrid2D;
import uk.ac.manchester.tornado.api.common.TornadoFunctions.Task3;
import uk.ac.manchester.tornado.api.tile.DType;
import uk.ac.manchester.tornado.api.tile.PartitionView;
import uk.ac.manchester.tornado.api.tile.Tile;
import uk.ac.manchester.tornado.api.tile.TileContext;
import uk.ac.manchester.tornado.api.types.HalfFloat;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;
import uk.ac.manchester.tornado.api.types.arrays.HalfFloatArray;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;

public class TileTasks {
    static final int SIDE = 16;
    static final Random RANDOM = new Random(5);

    static void product(TileContext tc, HalfFloatArray a, HalfFloatArray b, FloatArray c, int m, int n, int k) {
        PartitionView left = tc.partition(tc.view(a, m, k), SIDE, 8);
        PartitionView right = tc.partition(tc.view(b, k, n), 8, SIDE);
        Tile sums = tc.zeros(DType.F32, SIDE, SIDE);
        for (int step = 0; step < k / 8; step++) {
            sums = tc.mma(left.load(tc.bidX(), step), right.load(step, tc.bidY()), sums);
        }
        tc.partition(tc.view(c, m, n), SIDE, SIDE).store(sums, tc.bidX(), tc.bidY());
    }

    /** Adds max(0, a * transpose(w) + bias) to c, at sizes that no tile divides. */
    static void layer(TileContext tc, HalfFloatArray a, HalfFloatArray w, FloatArray bias, FloatArray c, int m, int n, int k) {
        PartitionView inputs = tc.partition(tc.view(a, m, k), SIDE, 8);
        PartitionView weights = tc.partition(tc.view(w, n, k), SIDE, 8);
        PartitionView outputs = tc.partition(tc.view(c, m, n), SIDE, SIDE);
        int row = tc.bidY();
        int column = tc.bidX();
        Tile sums = tc.zeros(DType.F32, SIDE, SIDE);
        for (int step = 0; step < (k + 7) / 8; step++) {
            sums = tc.mma(inputs.loadMasked(row, step), tc.transpose(weights.loadMasked(column, step)), sums);
        }
        sums = tc.add(sums, tc.partition(tc.viewStrided(bias, 3, 1, n, n), 1, SIDE).loadMasked(0, column));
        sums = tc.select(tc.lessThan(sums, 0), tc.zeros(DType.F32, 1, 1), sums);
        outputs.storeMasked(tc.add(outputs.loadMasked(row, column), sums), row, column);
    }

    /** Carries a tile that is summed after the loop, and works in place. */
    static void normalize(TileContext tc, FloatArray x, int rows, int columns) {
        PartitionView parts = tc.partition(tc.view(x, rows, columns), 2, SIDE);
        Tile squares = tc.zeros(DType.F32, 2, SIDE);
        Tile largest = tc.full(DType.F32, -1, 2, 1);
        for (int part = 0; part < columns / SIDE; part++) {
            Tile values = parts.load(tc.bidX(), part);
            squares = tc.add(squares, tc.mul(values, values));
            largest = tc.maximum(largest, tc.max(values, 1));
        }
        Tile factor = tc.div(tc.rsqrt(tc.sum(squares, 1)), largest);
        for (int part = 0; part < columns / SIDE; part++) {
            parts.store(tc.mul(parts.load(tc.bidX(), part), factor), tc.bidX(), part);
        }
    }

    /** Carries three tiles, and uses each score many times. A GPU shares these tiles within a group. */
    static void attention(TileContext tc, FloatArray q, FloatArray k, FloatArray out, int keys) {
        PartitionView memory = tc.partition(tc.view(k, keys, 32), 8, 32);
        Tile queries = tc.partition(tc.view(q, q.getSize() / 32, 32), SIDE, 32).load(tc.bidX(), 0);
        Tile top = tc.full(DType.F32, -100, SIDE, 1);
        Tile total = tc.zeros(DType.F32, SIDE, 1);
        Tile sums = tc.zeros(DType.F32, SIDE, 32);
        for (int step = 0; step < keys / 8; step++) {
            Tile scores = tc.matmul(queries, tc.transpose(memory.load(step, 0)));
            Tile newTop = tc.maximum(top, tc.max(scores, 1));
            Tile weights = tc.rsqrt(tc.add(tc.sub(newTop, scores), tc.ones(DType.F32, 1, 1)));
            Tile fading = tc.rsqrt(tc.add(tc.sub(newTop, top), tc.ones(DType.F32, 1, 1)));
            total = tc.fma(total, fading, tc.sum(weights, 1));
            sums = tc.mma(weights, memory.load(step, 0), tc.mul(sums, fading));
            top = newTop;
        }
        tc.partition(tc.view(out, out.getSize() / 32, 32), SIDE, 32).store(tc.div(sums, total), tc.bidX(), 0);
    }

    /** Leaves a loop over shared tiles in every way. */
    static void exits(TileContext tc, FloatArray x, FloatArray out) {
        Tile first = tc.partition(tc.view(x, 9, 11), 3, 11).load(tc.bidX(), 0);
        Tile second = first;
        for (int step = 0; step < 9 && step != 3 * tc.bidX() + 2; step++) {
            if (step % 2 == 0) {
                second = tc.prefixSum(tc.add(first, second), 1);
                continue;
            }
            first = tc.sub(second, tc.max(first, 0));
            if (step == 5) {
                return;
            }
        }
        tc.partition(tc.view(out, 9, 11), 3, 11).store(first, tc.bidX(), 0);
    }

    /** A tile keeps what it loaded, whatever is stored afterwards. */
    static void turnInPlace(TileContext tc, FloatArray x, int rows) {
        PartitionView squares = tc.partition(tc.view(x, rows, SIDE), SIDE, SIDE);
        squares.store(tc.transpose(squares.load(tc.bidX(), 0)), tc.bidX(), 0);
    }

    /** Variables that pass their tiles to each other, one of them in a branch. */
    static void fibonacci(TileContext tc, IntArray out, int steps) {
        Tile older = tc.iota(DType.S32, SIDE);
        Tile newer = tc.full(DType.S32, tc.bidX() + tc.numBlocksX(), SIDE);
        for (int step = 0; step < steps; step++) {
            Tile sum = tc.add(older, newer);
            older = newer;
            if (step % 3 != 2) {
                newer = sum;
            }
        }
        tc.partition(tc.view(out, out.getSize()), SIDE).store(tc.sub(tc.scale(newer, 2), older), tc.bidX());
    }

    static void rounded(TileContext tc, FloatArray in, FloatArray out) {
        Tile x = tc.partition(tc.view(in, in.getSize()), SIDE).load(tc.bidX());
        Tile halves = tc.cast(tc.sqrt(tc.abs(x)), DType.F16);
        Tile whole = tc.cast(tc.scale(x, 100), DType.S32);
        tc.partition(tc.view(out, out.getSize()), SIDE).store(tc.add(tc.cast(halves, DType.F32), whole), tc.bidX());
    }

    public static void main(String[] args) throws Exception {
        checkProduct(48, 32, 24);
        checkLayer(37, 21, 19);
        checkNormalize(6, 48);
        FloatArray keys = floats(24 * 32);
        checkAgainstJava("attention", (tc, in, out) -> attention(tc, in, keys, out, 24), 3 * SIDE * 32);
        checkAgainstJava("exits", TileTasks::exits, 9 * 11);

        FloatArray x = floats(3 * SIDE * SIDE);
        float[] old = x.toHeapArray();
        run(new TaskGraph("g").task("t", TileTasks::turnInPlace, new TileContext(), x, 3 * SIDE), 3, 1, x);
        check("turnInPlace", x, i -> old[i / 256 * 256 + i % SIDE * SIDE + i / SIDE % SIDE]);

        IntArray numbers = new IntArray(2 * SIDE);
        run(new TaskGraph("g").task("t", TileTasks::fibonacci, new TileContext(), numbers, 7), 2, 1, numbers);
        check("fibonacci", numbers.getSize(), numbers::get, TileTasks::fibonacciAt);

        FloatArray in = floats(2 * SIDE);
        FloatArray out = new FloatArray(2 * SIDE);
        run(new TaskGraph("g").task("t", TileTasks::rounded, new TileContext(), in, out), 2, 1, out);
        check("rounded", out, i -> new HalfFloat((float) Math.sqrt(Math.abs(in.get(i)))).getFloat32() + (int) (in.get(i) * 100));
        try {
            run(new TaskGraph("g").task("t", TileTasks::rounded, new TileContext(), in, out), 3, 1, out);
        } catch (IndexOutOfBoundsException expected) {
            System.out.println("ok");
        }
    }

    static void checkProduct(int m, int n, int k) throws Exception {
        HalfFloatArray a = halves(m * k);
        HalfFloatArray b = halves(k * n);
        FloatArray c = new FloatArray(m * n);
        IntToDoubleFunction expected = i -> dot(a, i / n * k, b, i % n, n, k);
        run(new TaskGraph("g").task("t", TileTasks::product, new TileContext(), a, b, c, m, n, k), m / SIDE, n / SIDE, c);
        check("product", c, expected);

        c.clear();
        TileContext block = new TileContext();
        for (int i = 0; i < m * n / SIDE / SIDE; i++) {
            block.setBlockIndex(i % (m / SIDE), i / (m / SIDE), 0);
            product(block, a, b, c, m, n, k);
        }
        check("product, called directly", c, expected);
    }

    static void checkLayer(int m, int n, int k) throws Exception {
        HalfFloatArray a = halves(m * k);
        HalfFloatArray w = halves(n * k);
        FloatArray bias = floats(n + 3);
        FloatArray c = floats(m * n);
        float[] old = c.toHeapArray();
        run(new TaskGraph("g").task("t", TileTasks::layer, new TileContext(), a, w, bias, c, m, n, k), 2, 3, c);
        check("layer", c, i -> old[i] + Math.max(0, dot(a, i / n * k, w, i % n * k, 1, k) + bias.get(3 + i % n)));
    }

    static void checkNormalize(int rows, int columns) throws Exception {
        FloatArray x = floats(rows * columns);
        float[] old = x.toHeapArray();
        run(new TaskGraph("g").task("t", TileTasks::normalize, new TileContext(), x, rows, columns), rows / 2, 1, x);
        check("normalize", x, i -> {
            float sum = 0;
            float largest = -1;
            for (int lane = 0; lane < SIDE; lane++) {
                float squares = 0;
                for (int at = i / columns * columns + lane; at < (i / columns + 1) * columns; at += SIDE) {
                    squares += old[at] * old[at];
                    largest = Math.max(largest, old[at]);
                }
                sum += squares;
            }
            return old[i] * (1 / (float) Math.sqrt(sum) / largest);
        });
    }

    static void checkAgainstJava(String what, Task3<TileContext, FloatArray, FloatArray> task, int size) throws Exception {
        FloatArray in = floats(size);
        FloatArray out = new FloatArray(size);
        FloatArray expected = new FloatArray(size);
        TileContext block = new TileContext();
        for (int i = 0; i < 3; i++) {
            block.setBlockIndex(i, 0, 0);
            task.apply(block, in, expected);
        }
        run(new TaskGraph("g").task("t", task, new TileContext(), in, out), 3, 1, out);
        check(what, out, expected::get);
    }

    static double fibonacciAt(int i) {
        int older = i % SIDE;
        int newer = i / SIDE + 2;
        for (int step = 0; step < 7; step++) {
            int sum = older + newer;
            older = newer;
            newer = step % 3 != 2 ? sum : newer;
        }
        return 2 * newer - older;
    }

    static float dot(HalfFloatArray a, int first, HalfFloatArray b, int second, int stride, int count) {
        float sum = 0;
        for (int i = 0; i < count; i++) {
            sum += a.get(first + i).getFloat32() * b.get(second + i * stride).getFloat32();
        }
        return sum;
    }

    static void run(TaskGraph graph, int blocksX, int blocksY, Object output) throws Exception {
        graph.transferToDevice(EVERY_EXECUTION, output).transferToHost(EVERY_EXECUTION, output);
        try (TornadoExecutionPlan plan = new TornadoExecutionPlan(graph.snapshot())) {
            plan.withGridScheduler(new GridScheduler("g.t", new WorkerGrid2D(blocksX, blocksY))).execute();
        }
    }

    static FloatArray floats(int size) {
        FloatArray array = new FloatArray(size);
        for (int i = 0; i < size; i++) {
            array.set(i, RANDOM.nextFloat(-1, 1));
        }
        return array;
    }

    static HalfFloatArray halves(int size) {
        HalfFloatArray array = new HalfFloatArray(size);
        for (int i = 0; i < size; i++) {
            array.set(i, new HalfFloat(RANDOM.nextFloat(-1, 1)));
        }
        return array;
    }

    static void check(String what, FloatArray actual, IntToDoubleFunction expected) {
        check(what, actual.getSize(), actual::get, expected);
    }

    static void check(String what, int size, IntToDoubleFunction actual, IntToDoubleFunction expected) {
        for (int i = 0; i < size; i++) {
            if (actual.applyAsDouble(i) != expected.applyAsDouble(i)) {
                throw new AssertionError(what + "[" + i + "]: expected " + expected.applyAsDouble(i) + ", got " + actual.applyAsDouble(i));
            }
        }
    }
}
