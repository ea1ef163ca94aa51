// Each call on tiles gives the elements that its formula does, on a device and when called directly.
// expect: offload
import static uk.ac.manchester.tornado.api.tile.DType.*;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.IntBinaryOperator;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.tile.Tile;
import uk.ac.manchester.tornado.api.tile.TileContext;
import uk.ac.manchester.tornado.api.types.BFloat16;
import uk.ac.manchester.tornado.api.types.FP8;
import uk.ac.manchester.tornado.api.types.arrays.DoubleArray;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;

public class TileCalls {
    static final int ROWS = 4;
    static final int COLUMNS = 8;
    static final int MOST_RESULTS = 40;
    static final FloatArray IN = TileTasks.floats(2 * ROWS * COLUMNS);

    interface Formula {
        double at(int r, int c);
    }

    interface Results {
        void expect(String call, Tile tile, Formula formula);
    }

    interface Calls {
        void make(TileContext tc, Tile x, Tile y, Results results);
    }

    /** For functions, which may differ by some ulps. */
    static void functions(TileContext tc, Tile x, Tile y, Results results) {
        results.expect("exp", tc.exp(x), (r, c) -> Math.exp(x(r, c)));
        results.expect("exp2", tc.exp2(x), (r, c) -> Math.pow(2, x(r, c)));
        results.expect("log", tc.log(tc.abs(x)), (r, c) -> Math.log(Math.abs(x(r, c))));
        results.expect("log2", tc.log2(tc.abs(x)), (r, c) -> Math.log(Math.abs(x(r, c))) / Math.log(2));
        results.expect("sqrt", tc.sqrt(tc.abs(x)), (r, c) -> Math.sqrt(Math.abs(x(r, c))));
        results.expect("rsqrt", tc.rsqrt(tc.abs(x)), (r, c) -> 1 / Math.sqrt(Math.abs(x(r, c))));
        results.expect("sin", tc.sin(x), (r, c) -> Math.sin(x(r, c)));
        results.expect("cos", tc.cos(x), (r, c) -> Math.cos(x(r, c)));
        results.expect("tan", tc.tan(x), (r, c) -> Math.tan(x(r, c)));
        results.expect("sinh", tc.sinh(x), (r, c) -> Math.sinh(x(r, c)));
        results.expect("cosh", tc.cosh(x), (r, c) -> Math.cosh(x(r, c)));
        results.expect("tanh", tc.tanh(x), (r, c) -> Math.tanh(x(r, c)));
        results.expect("pow", tc.pow(tc.abs(x), y), (r, c) -> Math.pow(Math.abs(x(r, c)), y(r, c)));
        results.expect("atan2", tc.atan2(x, y), (r, c) -> Math.atan2(x(r, c), y(r, c)));
    }

    static void reals(TileContext tc, Tile x, Tile y, Results results) {
        results.expect("add", tc.add(x, y), (r, c) -> x(r, c) + y(r, c));
        results.expect("sub", tc.sub(x, y), (r, c) -> x(r, c) - y(r, c));
        results.expect("mul", tc.mul(x, y), (r, c) -> x(r, c) * y(r, c));
        results.expect("div", tc.div(x, y), (r, c) -> x(r, c) / y(r, c));
        results.expect("remainder", tc.remainder(x, y), (r, c) -> x(r, c) % y(r, c));
        results.expect("maximum", tc.maximum(x, y), (r, c) -> Math.max(x(r, c), y(r, c)));
        results.expect("minimum", tc.minimum(x, y), (r, c) -> Math.min(x(r, c), y(r, c)));
        results.expect("scale", tc.scale(x, 0.3), (r, c) -> x(r, c) * 0.3f);
        results.expect("fma", tc.fma(x, y, x), (r, c) -> Math.fma(x(r, c), y(r, c), x(r, c)));
        results.expect("abs", tc.abs(x), (r, c) -> Math.abs(x(r, c)));
        results.expect("floor", tc.floor(x), (r, c) -> Math.floor(x(r, c)));
        results.expect("ceil", tc.ceil(x), (r, c) -> Math.ceil(x(r, c)));
        results.expect("cast to BF16", tc.cast(x, BF16), (r, c) -> BFloat16.bf16ToFloat(BFloat16.bf16FromFloat(x(r, c))));
        results.expect("cast to FP8", tc.cast(x, FP8_E4M3), (r, c) -> FP8.e4m3ToFloat(FP8.e4m3FromFloat(x(r, c))));
        results.expect("cast to PRED", tc.cast(x, PRED), (r, c) -> 1);
        results.expect("bitcast to S32", tc.bitcast(x, S32), (r, c) -> bits(r, c));
        results.expect("bitcast to F32", tc.bitcast(tc.iota(S32, ROWS, COLUMNS), F32), (r, c) -> Float.intBitsToFloat(r * COLUMNS + c));
        results.expect("bitcast of halves", tc.bitcast(tc.cast(x, F16), BF16), (r, c) -> BFloat16.bf16ToFloat(Float.floatToFloat16(x(r, c))));
        results.expect("bitcast of bytes", tc.bitcast(tc.cast(x, FP8_E5M2), S8), (r, c) -> FP8.e5m2FromFloat(x(r, c)));

        Tile less = tc.lessThan(x, y);
        Tile positive = tc.greaterThan(x, 0);
        Tile floor = tc.floor(x);
        results.expect("lessThan", less, (r, c) -> flag(x(r, c) < y(r, c)));
        results.expect("greaterThan", positive, (r, c) -> flag(x(r, c) > 0));
        results.expect("lessOrEqual", tc.lessOrEqual(floor, tc.floor(y)), (r, c) -> flag(x(r, c) < 0 || y(r, c) >= 0));
        results.expect("greaterOrEqual", tc.greaterOrEqual(floor, 0), (r, c) -> flag(x(r, c) >= 0));
        results.expect("equalTo", tc.equalTo(floor, -1), (r, c) -> flag(x(r, c) < 0));
        results.expect("notEqualTo", tc.notEqualTo(floor, tc.floor(y)), (r, c) -> flag(x(r, c) < 0 != y(r, c) < 0));
        results.expect("isNaN", tc.isNaN(tc.sqrt(x)), (r, c) -> flag(x(r, c) < 0));
        results.expect("isInfinite", tc.isInfinite(tc.div(y, floor)), (r, c) -> flag(x(r, c) >= 0));
        results.expect("logicalAnd", tc.logicalAnd(less, positive), (r, c) -> flag(x(r, c) < y(r, c) && x(r, c) > 0));
        results.expect("logicalOr", tc.logicalOr(less, positive), (r, c) -> flag(x(r, c) < y(r, c) || x(r, c) > 0));
        results.expect("logicalNot", tc.logicalNot(positive), (r, c) -> flag(x(r, c) <= 0));
        results.expect("a sum of masks", tc.add(positive, positive), (r, c) -> 2 * flag(x(r, c) > 0));
        results.expect("select", tc.select(positive, x, y), (r, c) -> x(r, c) > 0 ? x(r, c) : y(r, c));
    }

    static void wholeNumbers(TileContext tc, Tile x, Tile y, Results results) {
        Tile a = tc.bitcast(x, S32);
        Tile b = tc.add(tc.iota(S32, ROWS, COLUMNS), tc.ones(S32, 1, 1));
        results.expect("floorDiv", tc.floorDiv(a, b), ofWholes(Math::floorDiv));
        results.expect("ceilDiv", tc.ceilDiv(a, b), ofWholes(Math::ceilDiv));
        results.expect("mulhi", tc.mulhi(a, b), ofWholes((i, j) -> (int) (Integer.toUnsignedLong(i) * j >> 32)));
        results.expect("bitwiseAnd", tc.bitwiseAnd(a, b), ofWholes((i, j) -> i & j));
        results.expect("bitwiseOr", tc.bitwiseOr(a, b), ofWholes((i, j) -> i | j));
        results.expect("bitwiseXor", tc.bitwiseXor(a, b), ofWholes((i, j) -> i ^ j));
        results.expect("bitwiseNot", tc.bitwiseNot(a), ofWholes((i, j) -> ~i));
        results.expect("shiftLeft", tc.shiftLeft(a, b), ofWholes((i, j) -> i << j));
        results.expect("shiftRight", tc.shiftRight(a, b), ofWholes((i, j) -> i >> j));
        results.expect("fma", tc.fma(a, b, a), ofWholes((i, j) -> i * j + i));
    }

    static void axesAndShapes(TileContext tc, Tile x, Tile y, Results results) {
        Tile a = tc.bitcast(x, S32);
        Tile large = tc.greaterThan(x, -0.7);
        results.expect("sum", tc.sum(x, 1), (r, c) -> fold(COLUMNS, k -> x(r, k), Float::sum));
        results.expect("prod", tc.prod(x, 0), (r, c) -> fold(ROWS, k -> x(k, c), (s, t) -> s * t));
        results.expect("max", tc.max(x, 0), (r, c) -> fold(ROWS, k -> x(k, c), Math::max));
        results.expect("min", tc.min(x, 1), (r, c) -> fold(COLUMNS, k -> x(r, k), Math::min));
        results.expect("allOf", tc.allOf(large, 0), (r, c) -> flag(IntStream.range(0, ROWS).allMatch(k -> x(k, c) > -0.7f)));
        results.expect("anyOf", tc.anyOf(tc.logicalNot(large), 0), (r, c) -> flag(IntStream.range(0, ROWS).anyMatch(k -> x(k, c) <= -0.7f)));
        results.expect("reduceBitAnd", tc.reduceBitAnd(a, 1), (r, c) -> fold(COLUMNS, k -> bits(r, k), (s, t) -> s & t));
        results.expect("reduceBitOr", tc.reduceBitOr(a, 0), (r, c) -> fold(ROWS, k -> bits(k, c), (s, t) -> s | t));
        results.expect("reduceBitXor", tc.reduceBitXor(a, 1), (r, c) -> fold(COLUMNS, k -> bits(r, k), (s, t) -> s ^ t));
        results.expect("prefixSum", tc.prefixSum(x, 1), (r, c) -> fold(c + 1, k -> x(r, k), Float::sum));
        results.expect("prefixProduct", tc.prefixProduct(x, 0), (r, c) -> fold(r + 1, k -> x(k, c), (s, t) -> s * t));

        Tile row = tc.reshape(x, ROWS * COLUMNS);
        Tile square = tc.extract(y, ROWS, ROWS, 0, 1);
        results.expect("reshape", tc.reshape(tc.transpose(x), ROWS, COLUMNS), (r, c) -> x(c % ROWS, 2 * r + c / ROWS));
        results.expect("extract of a row", tc.extract(row, COLUMNS, 2), (r, c) -> x(2, c));
        results.expect("broadcast of a row", tc.broadcast(tc.extract(row, 1, 9), COLUMNS), (r, c) -> x(1, 1));
        results.expect("concat", tc.concat(square, tc.zeros(F32, ROWS, ROWS), 1), (r, c) -> c < ROWS ? y(r, c + ROWS) : 0);
        results.expect("concat down", tc.concat(tc.extract(x, 2, COLUMNS, 1, 0), tc.full(F32, 7, 2, COLUMNS), 0), (r, c) -> r < 2 ? x(r + 2, c) : 7);
        results.expect("matmul", tc.matmul(square, x), (r, c) -> fold(ROWS, k -> y(r, k + ROWS) * x(k, c), Float::sum));
    }

    public static void main(String[] args) throws Exception {
        Checks checks = new Checks();
        check(TileCalls::functions, 1e-6, checks);
        check(TileCalls::reals, 0, checks);
        check(TileCalls::wholeNumbers, 0, checks);
        check(TileCalls::axesAndShapes, 0, checks);
        checks.finish();
    }

    static void storeAll(TileContext tc, Calls calls, FloatArray in, DoubleArray out) {
        int[] count = {0};
        var slots = tc.partition(tc.view(out, out.getSize() / COLUMNS, COLUMNS), ROWS, COLUMNS);
        makeCalls(tc, calls, in, (call, tile, formula) -> slots.store(tc.broadcast(tile, ROWS, COLUMNS), tc.bidX() * MOST_RESULTS + count[0]++, 0));
    }

    static void makeCalls(TileContext tc, Calls calls, FloatArray in, Results results) {
        var tiles = tc.partition(tc.view(in, 2 * ROWS, COLUMNS), ROWS, COLUMNS);
        calls.make(tc, tiles.load(0, 0), tiles.load(1, 0), results);
    }

    static void check(Calls calls, double tolerance, Checks checks) throws Exception {
        DoubleArray out = new DoubleArray(2 * MOST_RESULTS * ROWS * COLUMNS);
        TileTasks.run(new TaskGraph("g").task("t", TileCalls::storeAll, new TileContext(), calls, IN, out), 2, 1, out);
        TileContext host = new TileContext();
        List<String> seen = new ArrayList<>();
        makeCalls(host, calls, IN, (call, tile, formula) -> {
            Tile direct = host.broadcast(tile, ROWS, COLUMNS);
            for (int i = 0; i < ROWS * COLUMNS; i++) {
                double expected = formula.at(i / COLUMNS, i % COLUMNS);
                for (double actual : new double[] {direct.getElement(i), out.get(seen.size() * ROWS * COLUMNS + i)}) {
                    if (!(Math.abs(actual - expected) <= tolerance * Math.abs(expected))) {
                        checks.fail(call + "[" + i + "]: expected " + expected + ", got " + actual);
                    }
                }
            }
            seen.add(call);
        });
    }

    static float x(int r, int c) {
        return IN.get(r * COLUMNS + c);
    }

    static float y(int r, int c) {
        return x(ROWS + r, c);
    }

    static int bits(int r, int c) {
        return Float.floatToRawIntBits(x(r, c));
    }

    static int flag(boolean holds) {
        return holds ? 1 : 0;
    }

    static Formula ofWholes(IntBinaryOperator operation) {
        return (r, c) -> operation.applyAsInt(bits(r, c), r * COLUMNS + c + 1);
    }

    static <T extends Number> double fold(int count, IntFunction<T> term, BinaryOperator<T> step) {
        return IntStream.range(0, count).mapToObj(term).reduce(step).orElseThrow().doubleValue();
    }
}
