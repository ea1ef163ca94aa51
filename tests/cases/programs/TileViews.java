// Tiles are loaded from and stored to every kind of view, and blocks update one tile atomically.
// expect: offload
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.EVERY_EXECUTION;
import static uk.ac.manchester.tornado.api.tile.DType.*;

import java.util.List;
import java.util.function.IntBinaryOperator;
import java.util.stream.IntStream;

import uk.ac.manchester.tornado.api.GridScheduler;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.WorkerGrid3D;
import uk.ac.manchester.tornado.api.tile.PartitionView;
import uk.ac.manchester.tornado.api.tile.TensorView;
import uk.ac.manchester.tornado.api.tile.Tile;
import uk.ac.manchester.tornado.api.tile.TileContext;
import uk.ac.manchester.tornado.api.types.arrays.ByteArray;
import uk.ac.manchester.tornado.api.types.arrays.FP8Array;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;
import uk.ac.manchester.tornado.api.types.arrays.Int8Array;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;

public class TileViews {
    static final int BLOCKS = 50;

    /** Adds to each element its place in its tile, in a volume that the tiles do not divide. */
    static void volume(TileContext tc, FloatArray x, int planes, int rows, int columns) {
        PartitionView parts = tc.partition(tc.view(x, planes, rows, columns), 2, 4, 8);
        Tile places = tc.reshape(tc.iota(F32, 64), 2, 4, 8);
        parts.storeMasked(tc.add(parts.loadMasked(tc.bidZ(), tc.bidY(), tc.bidX()), places), tc.bidZ(), tc.bidY(), tc.bidX());
    }

    /** Records of a half and four bytes. Each block scales the bytes of two records, and then doubles their halves. */
    static void records(TileContext tc, ByteArray raw, Int8Array bias, FP8Array small, FloatArray out, int count) {
        PartitionView scales = tc.partition(tc.viewStrided(raw, F16, 0, count, 1, 3), 2, 1);
        Tile bytes = tc.partition(tc.viewStrided(raw, S8, 2, count, 4, 6), 2, 4).load(tc.bidX(), 0);
        Tile scale = scales.load(tc.bidX(), 0);
        Tile sums = tc.add(tc.cast(bytes, F32), tc.partition(tc.view(bias, 4), 4).load(0));
        Tile values = tc.fma(sums, scale, tc.partition(tc.view(small, FP8_E4M3, 4), 4).load(0));
        tc.partition(tc.view(out, count / 2, 2, 4), 1, 2, 4).store(tc.reshape(values, 1, 2, 4), tc.bidX(), 0, 0);
        scales.store(tc.scale(scale, 2), tc.bidX(), 0);
    }

    static void atomics(TileContext tc, IntArray in, IntArray whole, FloatArray real) {
        Tile own = tc.partition(tc.view(in, BLOCKS, 8), 1, 8).atomicLoad(tc.bidX(), 0);
        PartitionView wholes = tc.partition(tc.view(whole, 9, 8), 1, 8);
        wholes.atomicAdd(own, 0, 0);
        wholes.atomicSub(own, 1, 0);
        wholes.atomicMin(own, 2, 0);
        wholes.atomicMax(own, 3, 0);
        wholes.atomicAnd(own, 4, 0);
        wholes.atomicOr(own, 5, 0);
        wholes.atomicXor(own, 6, 0);
        wholes.atomicExchange(tc.full(S32, 3, 1, 8), 7, 0);
        if (tc.bidX() == 0) {
            wholes.atomicStore(own, 8, 0);
        }
        PartitionView reals = tc.partition(tc.view(real, 24), 8);
        reals.atomicAdd(tc.reshape(own, 8), 0);
        reals.atomicSub(tc.reshape(own, 8), 1);
        reals.atomicExchange(tc.full(F32, 3, 8), 2);
    }

    public static void main(String[] args) throws Exception {
        checkVolume();
        checkRecords();
        checkAtomics();
        checkQueries();
        System.out.println("ok");
    }

    static void checkVolume() throws Exception {
        FloatArray x = TileTasks.floats(3 * 6 * 10);
        float[] old = x.toHeapArray();
        TaskGraph graph = new TaskGraph("g").task("t", TileViews::volume, new TileContext(), x, 3, 6, 10).transferToHost(EVERY_EXECUTION, x);
        try (TornadoExecutionPlan plan = new TornadoExecutionPlan(graph.snapshot())) {
            plan.withGridScheduler(new GridScheduler("g.t", new WorkerGrid3D(2, 2, 2))).execute();
        }
        TileTasks.check("volume", x, i -> old[i] + (i / 60 % 2 * 32 + i / 10 % 6 % 4 * 8 + i % 10 % 8));
    }

    static void checkRecords() throws Exception {
        ByteArray raw = new ByteArray(6 * 6);
        for (int i = 0; i < raw.getSize(); i++) {
            short scale = Float.floatToFloat16(i / 6 - 1.3f);
            raw.set(i, (byte) (i % 6 < 2 ? scale >> 8 * (i % 6) : 37 * i));
        }
        Int8Array bias = Int8Array.fromElements((byte) 1, (byte) -2, (byte) 3, (byte) -4);
        FP8Array small = FP8Array.fromFloatsE4M3(0.5f, -1, 2, 3);
        FloatArray out = new FloatArray(6 * 4);
        TaskGraph graph = new TaskGraph("g").task("t", TileViews::records, new TileContext(), raw, bias, small, out, 6);
        TileTasks.run(graph.transferToHost(EVERY_EXECUTION, raw), 3, 1, out);
        float[] scales = new float[6];
        for (int i = 0; i < scales.length; i++) {
            scales[i] = Float.float16ToFloat(Float.floatToFloat16(i - 1.3f));
        }
        TileTasks.check("records", out, i -> Math.fma(raw.get(i / 4 * 6 + 2 + i % 4) + bias.get(i % 4), scales[i / 4], small.getE4M3(i % 4)));
        TileTasks.check("scales", 6, i -> Float.float16ToFloat((short) (raw.get(6 * i) & 0xFF | raw.get(6 * i + 1) << 8)), i -> 2 * scales[i]);
    }

    static void checkAtomics() throws Exception {
        IntArray in = IntArray.fromArray(IntStream.range(0, BLOCKS * 8).map(i -> i * 7919 % 1000 - 400 | 66).toArray());
        IntArray whole = new IntArray(9 * 8);
        FloatArray real = new FloatArray(24);
        whole.init(70);
        real.init(70);
        TaskGraph graph = new TaskGraph("g").task("t", TileViews::atomics, new TileContext(), in, whole, real);
        TileTasks.run(graph.transferToDevice(EVERY_EXECUTION, real).transferToHost(EVERY_EXECUTION, real), BLOCKS, 1, whole);
        List<IntBinaryOperator> updates = List.of(Integer::sum, (s, x) -> s - x, Math::min, Math::max, (s, x) -> s & x, (s, x) -> s | x,
                (s, x) -> s ^ x, (s, x) -> 3);
        TileTasks.check("atomics", whole.getSize(), whole::get, i -> i / 8 == updates.size() ? in.get(i % 8)
                : IntStream.range(0, BLOCKS).map(block -> in.get(8 * block + i % 8)).reduce(70, updates.get(i / 8)));
        TileTasks.check("float atomics", real, i -> i < 16 ? whole.get(i) : 3);
    }

    static void checkQueries() {
        TileContext tc = new TileContext();
        TensorView strided = tc.viewStrided(new IntArray(99), 3, 5, 6, 7);
        PartitionView parts = tc.partition(tc.view(new FloatArray(180), 3, 6, 10), 2, 4, 8);
        Tile tile = parts.load(0, 0, 0);
        Tile halves = tc.ones(F16, 2, 2);
        Object actual = List.of(strided.getDType(), strided.getRank(), strided.getExtent(0), strided.getExtent(1), strided.getElementOffset(),
                strided.getRowStride(), parts.getDType(), parts.getRank(), parts.getTileDimension(1), parts.getBlockCount(2), tile.getRank(),
                tile.getDimension(0), tile.getShape()[1], tile.getElementCount(), tc.isNaN(tile).getDType(),
                tc.matmul(halves, halves).getDType(), tc.matmul(tc.cast(halves, BF16), tc.cast(halves, BF16)).getDType());
        if (!actual.equals(List.of(S32, 2, 5, 6, 3, 7, F32, 3, 4, 2, 3, 2, 4, 64, PRED, F16, F32))) {
            throw new AssertionError(actual);
        }
        for (Runnable misuse : List.<Runnable>of(() -> tc.sum(tile, 0), () -> tc.bitcast(halves, S32), () -> tc.concat(halves, tc.ones(F16, 4, 4), 0),
                () -> tc.add(tile, tc.ones(F32, 8, 8)), () -> tc.partition(tc.view(new FloatArray(4), 4), 4).atomicMin(tc.ones(F32, 4), 0))) {
            try {
                misuse.run();
            } catch (IllegalArgumentException expected) {
                continue;
            }
            throw new AssertionError("a misuse was accepted");
        }
    }
}
