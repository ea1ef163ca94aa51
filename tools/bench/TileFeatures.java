import static uk.ac.manchester.tornado.api.enums.DataTransferMode.*;
import static uk.ac.manchester.tornado.api.tile.DType.*;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.IntStream;
import uk.ac.manchester.tornado.api.*;
import uk.ac.manchester.tornado.api.tile.*;
import uk.ac.manchester.tornado.api.types.arrays.*;

/** Each call of TileContext, between a load and a store of tiles of 32 x 32; and two whole kernels. */
final class TileFeatures {
    private static final int SIDE = 32;
    private static final int ELEMENTS = SIDE * SIDE;
    private static final int KEYS = 1024;
    private static final int DEPTH = 64;

    /** What one block does. It writes its own 1,024 elements of {@code out} or of {@code wholes}, or a multiple of that. */
    interface Use {
        void on(TileContext tc, Data data);
    }

    interface Call {
        Tile on(TileContext tc, Tile x);
    }

    interface Pair {
        Tile on(TileContext tc, Tile x, Tile y);
    }

    interface Update {
        void on(PartitionView view, Tile tile, int blockRow, int blockColumn);
    }

    record Data(FloatArray in, ByteArray bytes, FP8Array small, FloatArray out, IntArray wholes) {
        Data(int size) {
            this(Workload.random(Math.max(size, KEYS * DEPTH), 1), new ByteArray(2 * size), new FP8Array(size), new FloatArray(size),
                    new IntArray(size));
            for (int i = 0; i < size; i++) {
                bytes.set(2 * i + 1, (byte) (i % 100));
                small.setE4M3(i, i % 7);
            }
        }

        int rows() {
            return out.getSize() / SIDE;
        }

        PartitionView tilesOf(TileContext tc, FloatArray array) {
            return tc.partition(tc.view(array, rows(), SIDE), SIDE, SIDE);
        }

        Tile load(TileContext tc) {
            return tilesOf(tc, in).load(tc.bidX(), 0);
        }

        void store(TileContext tc, Tile tile) {
            tilesOf(tc, out).store(tc.broadcast(tile, SIDE, SIDE), tc.bidX(), 0);
        }
    }

    static final Map<String, Use> USES = new LinkedHashMap<>();

    static {
        addViews();
        addArithmetic();
        addWholeNumbersAndMasks();
        addAxesAndShapes();
    }

    private TileFeatures() {}

    private static void addViews() {
        call("load", (tc, x) -> x);
        USES.put("loadMasked", (tc, d) -> d.store(tc, tc.partition(tc.view(d.in, d.rows() - 1, SIDE), SIDE, SIDE).loadMasked(tc.bidX(), 0)));
        USES.put("storeMasked", (tc, d) -> tc.partition(tc.view(d.out, d.rows() - 1, SIDE), SIDE, SIDE).storeMasked(d.load(tc), tc.bidX(), 0));
        USES.put("viewStrided", (tc, d) -> d.store(tc, tc.partition(tc.viewStrided(d.in, 1, d.rows(), 1, SIDE), SIDE, 1).load(tc.bidX(), 0)));
        USES.put("viewOfPlanes", (tc, d) -> d.store(tc,
                tc.reshape(tc.partition(tc.view(d.in, d.rows() / SIDE, SIDE, SIDE), 1, SIDE, SIDE).load(tc.bidX(), 0, 0), SIDE, SIDE)));
        USES.put("viewOfBytes", (tc, d) -> d.store(tc,
                tc.partition(tc.viewStrided(d.bytes, F16, 0, d.rows(), SIDE, SIDE), SIDE, SIDE).load(tc.bidX(), 0)));
        USES.put("viewOfFP8", (tc, d) -> d.store(tc, tc.partition(tc.view(d.small, FP8_E4M3, d.rows(), SIDE), SIDE, SIDE).load(tc.bidX(), 0)));
        USES.put("atomicLoad", (tc, d) -> d.store(tc, d.tilesOf(tc, d.in).atomicLoad(tc.bidX(), 0)));
        update("atomicStore", PartitionView::atomicStore);
        update("atomicAdd", PartitionView::atomicAdd);
        update("atomicSub", PartitionView::atomicSub);
        update("atomicMin", PartitionView::atomicMin);
        update("atomicMax", PartitionView::atomicMax);
        update("atomicAnd", PartitionView::atomicAnd);
        update("atomicOr", PartitionView::atomicOr);
        update("atomicXor", PartitionView::atomicXor);
        update("atomicExchange", PartitionView::atomicExchange);
        call("zeros", (tc, x) -> tc.zeros(F32, SIDE, SIDE));
        call("ones", (tc, x) -> tc.ones(F32, SIDE, SIDE));
        call("full", (tc, x) -> tc.full(F32, tc.numBlocksX(), SIDE, SIDE));
        call("iota", (tc, x) -> tc.iota(F32, SIDE, SIDE));
    }

    private static void addArithmetic() {
        pair("add", TileContext::add);
        pair("sub", TileContext::sub);
        pair("mul", TileContext::mul);
        pair("div", TileContext::div);
        pair("remainder", TileContext::remainder);
        pair("maximum", TileContext::maximum);
        pair("minimum", TileContext::minimum);
        pair("pow", TileContext::pow);
        pair("atan2", TileContext::atan2);
        pair("fma", (tc, x, y) -> tc.fma(x, y, x));
        call("scale", (tc, x) -> tc.scale(x, 3));
        call("abs", TileContext::abs);
        call("floor", TileContext::floor);
        call("ceil", TileContext::ceil);
        call("sqrt", TileContext::sqrt);
        call("rsqrt", TileContext::rsqrt);
        call("exp", TileContext::exp);
        call("exp2", TileContext::exp2);
        call("log", TileContext::log);
        call("log2", TileContext::log2);
        call("sin", TileContext::sin);
        call("cos", TileContext::cos);
        call("tan", TileContext::tan);
        call("sinh", TileContext::sinh);
        call("cosh", TileContext::cosh);
        call("tanh", TileContext::tanh);
        call("cast", (tc, x) -> tc.cast(x, F16));
        call("bitcast", TileFeatures::bits);
    }

    private static void addWholeNumbersAndMasks() {
        wholes("floorDiv", TileContext::floorDiv);
        wholes("ceilDiv", TileContext::ceilDiv);
        wholes("mulhi", TileContext::mulhi);
        wholes("bitwiseAnd", TileContext::bitwiseAnd);
        wholes("bitwiseOr", TileContext::bitwiseOr);
        wholes("bitwiseXor", TileContext::bitwiseXor);
        wholes("shiftLeft", TileContext::shiftLeft);
        wholes("shiftRight", TileContext::shiftRight);
        call("bitwiseNot", (tc, x) -> tc.bitwiseNot(bits(tc, x)));
        pair("lessThan", TileContext::lessThan);
        pair("lessOrEqual", TileContext::lessOrEqual);
        pair("greaterThan", TileContext::greaterThan);
        pair("greaterOrEqual", TileContext::greaterOrEqual);
        pair("equalTo", TileContext::equalTo);
        pair("notEqualTo", TileContext::notEqualTo);
        call("isNaN", TileContext::isNaN);
        call("isInfinite", TileContext::isInfinite);
        pair("logicalAnd", (tc, x, y) -> tc.logicalAnd(mask(tc, x), tc.lessThan(x, y)));
        pair("logicalOr", (tc, x, y) -> tc.logicalOr(mask(tc, x), tc.lessThan(x, y)));
        call("logicalNot", (tc, x) -> tc.logicalNot(mask(tc, x)));
        pair("select", (tc, x, y) -> tc.select(mask(tc, x), x, y));
    }

    private static void addAxesAndShapes() {
        call("sum", (tc, x) -> tc.sum(x, 1));
        call("prod", (tc, x) -> tc.prod(x, 1));
        call("max", (tc, x) -> tc.max(x, 1));
        call("min", (tc, x) -> tc.min(x, 1));
        call("allOf", (tc, x) -> tc.allOf(mask(tc, x), 1));
        call("anyOf", (tc, x) -> tc.anyOf(mask(tc, x), 1));
        call("reduceBitAnd", (tc, x) -> tc.reduceBitAnd(bits(tc, x), 1));
        call("reduceBitOr", (tc, x) -> tc.reduceBitOr(bits(tc, x), 1));
        call("reduceBitXor", (tc, x) -> tc.reduceBitXor(bits(tc, x), 1));
        call("prefixSum", (tc, x) -> tc.prefixSum(x, 1));
        call("prefixProduct", (tc, x) -> tc.prefixProduct(x, 1));
        call("transpose", TileContext::transpose);
        call("broadcast", (tc, x) -> tc.broadcast(tc.extract(x, 1, SIDE, 3, 0), SIDE, SIDE));
        call("reshape", (tc, x) -> tc.reshape(tc.reshape(x, ELEMENTS), SIDE, SIDE));
        call("extract", (tc, x) -> tc.extract(x, SIDE, 1, 0, 5));
        call("concat", (tc, x) -> tc.concat(tc.extract(x, SIDE, SIDE / 2, 0, 1), tc.extract(x, SIDE, SIDE / 2, 0, 0), 1));
        call("mma", (tc, x) -> tc.mma(x, x, x));
        call("matmul", (tc, x) -> tc.matmul(x, x));
    }

    private static void call(String name, Call call) {
        USES.put(name, (tc, data) -> data.store(tc, call.on(tc, data.load(tc))));
    }

    private static void pair(String name, Pair pair) {
        call(name, (tc, x) -> pair.on(tc, x, tc.sub(tc.ones(F32, 1, 1), x)));
    }

    private static void wholes(String name, Pair pair) {
        call(name, (tc, x) -> pair.on(tc, bits(tc, x), tc.add(tc.iota(S32, SIDE, SIDE), tc.ones(S32, 1, 1))));
    }

    private static void update(String name, Update update) {
        USES.put(name, (tc, d) -> update.on(tc.partition(tc.view(d.wholes, d.rows(), SIDE), SIDE, SIDE), bits(tc, d.load(tc)), tc.bidX(), 0));
    }

    private static Tile bits(TileContext tc, Tile x) {
        return tc.bitcast(x, S32);
    }

    private static Tile mask(TileContext tc, Tile x) {
        return tc.greaterThan(x, 0.02);
    }

    /** Over rows of 1,024, four to a block. */
    private static void softmax(TileContext tc, Data data) {
        int rows = data.out.getSize() / ELEMENTS;
        Tile x = tc.partition(tc.view(data.in, rows, ELEMENTS), 4, ELEMENTS).load(tc.bidX(), 0);
        Tile powers = tc.exp(tc.sub(x, tc.max(x, 1)));
        tc.partition(tc.view(data.out, rows, ELEMENTS), 4, ELEMENTS).store(tc.div(powers, tc.sum(powers, 1)), tc.bidX(), 0);
    }

    /** Of 32 queries to a block, over 1,024 keys that are also the values, with a running maximum. */
    private static void attention(TileContext tc, Data data) {
        int rows = data.out.getSize() / DEPTH;
        PartitionView keys = tc.partition(tc.view(data.in, KEYS, DEPTH), SIDE, DEPTH);
        Tile queries = tc.partition(tc.view(data.in, rows, DEPTH), SIDE, DEPTH).load(tc.bidX(), 0);
        Tile top = tc.full(F32, -1e30, SIDE, 1);
        Tile total = tc.zeros(F32, SIDE, 1);
        Tile sums = tc.zeros(F32, SIDE, DEPTH);
        for (int step = 0; step < KEYS / SIDE; step++) {
            Tile scores = tc.scale(tc.matmul(queries, tc.transpose(keys.load(step, 0))), 0.125);
            Tile newTop = tc.maximum(top, tc.max(scores, 1));
            Tile weights = tc.exp(tc.sub(scores, newTop));
            Tile fading = tc.exp(tc.sub(top, newTop));
            total = tc.fma(total, fading, tc.sum(weights, 1));
            sums = tc.mma(weights, keys.load(step, 0), tc.mul(sums, fading));
            top = newTop;
        }
        tc.partition(tc.view(data.out, rows, DEPTH), SIDE, DEPTH).store(tc.div(sums, total), tc.bidX(), 0);
    }

    static Feature softmax(int size) {
        return feature(TileFeatures::softmax, size, 4 * ELEMENTS);
    }

    static Feature attention(int size) {
        return feature(TileFeatures::attention, size, SIDE * DEPTH);
    }

    static Feature feature(Use use, int size) {
        return feature(use, size, ELEMENTS);
    }

    /** The results stay on the device but for the check, which runs the last block as Java. */
    private static Feature feature(Use use, int leastSize, int ofBlock) {
        int blocks = Math.ceilDiv(leastSize, ofBlock);
        int size = blocks * ofBlock;
        Data data = new Data(size);
        TaskGraph graph = new TaskGraph("g").transferToDevice(FIRST_EXECUTION, data)
                .task("t", (tc, what, with) -> what.on(tc, with), new TileContext(), use, data).transferToHost(UNDER_DEMAND, data.out, data.wholes);
        TornadoExecutionPlan plan = new TornadoExecutionPlan(graph.snapshot());
        plan.withGridScheduler(new GridScheduler("g.t", new WorkerGrid1D(blocks)));
        TornadoExecutionResult[] last = {null};
        return new Feature(plan, () -> last[0] = plan.execute(), () -> {
            last[0].transferToHost(data.out, data.wholes);
            Data expected = new Data(data.in, data.bytes, data.small, new FloatArray(size), new IntArray(size));
            TileContext block = new TileContext();
            block.setBlockCount(blocks, 1, 1);
            block.setBlockIndex(blocks - 1, 0, 0);
            use.on(block, expected);
            return IntStream.range(size - ofBlock, size).allMatch(i -> data.wholes.get(i) == expected.wholes.get(i)
                    && Math.abs(data.out.get(i) - expected.out.get(i)) <= 1e-4 * Math.max(1e-3, Math.abs(expected.out.get(i))));
        });
    }
}
