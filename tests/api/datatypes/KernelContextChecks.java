package datatypes;

import static datatypes.Checks.*;

import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntBinaryOperator;
import java.util.function.IntUnaryOperator;
import uk.ac.manchester.tornado.api.KernelContext;
import uk.ac.manchester.tornado.api.enums.MMAShape;
import uk.ac.manchester.tornado.api.types.BFloat16;
import uk.ac.manchester.tornado.api.types.FP8;
import uk.ac.manchester.tornado.api.types.HalfFloat;
import uk.ac.manchester.tornado.api.types.arrays.*;
import uk.ac.manchester.tornado.api.types.matrix.Matrix8x8Float;

/** The portable matrix calls, on small integers that every format holds exactly. */
final class KernelContextChecks {
    private static final int OFFSET = 256;
    private static final int START = 3;

    private static int a(int m, int k) {
        return (m * m + 5 * k + m * k) % 13 - 6;
    }

    private static int b(int k, int n) {
        return (k * k + 3 * n + k * n) % 11 - 5;
    }

    /** A * B + start, row by row. */
    private static float[] product(int rows, int depth, int start) {
        float[] result = new float[rows * 8];
        for (int i = 0; i < result.length; i++) {
            result[i] = start;
            for (int k = 0; k < depth; k++) {
                result[i] += a(i / 8, k) * b(k, i % 8);
            }
        }
        return result;
    }

    private static void forEachLane(int lanes, Consumer<KernelContext> code) throws ReflectiveOperationException {
        for (int lane = 0; lane < lanes; lane++) {
            KernelContext context = new KernelContext();
            set(context, "localIdx", 32 + lane);
            set(context, "localGroupSizeX", 32 + lanes);
            code.accept(context);
        }
    }

    private static void set(KernelContext context, String name, int value) throws ReflectiveOperationException {
        Field field = KernelContext.class.getField(name);
        field.setAccessible(true);
        field.set(context, value);
    }

    private static int[] tile(int rows, int columns, int bytes, IntBinaryOperator address, IntBinaryOperator bits) {
        ByteBuffer buffer = ByteBuffer.allocate(1024).order(ByteOrder.LITTLE_ENDIAN);
        for (int i = 0; i < rows * columns; i++) {
            for (int part = 0; part < bytes; part++) {
                int value = bits.applyAsInt(i / columns, i % columns) >> 8 * part;
                buffer.put(address.applyAsInt(i / columns, i % columns) + part, (byte) value);
            }
        }
        int[] words = new int[256];
        buffer.asIntBuffer().get(words);
        return words;
    }

    private static int[][] halfTiles(IntUnaryOperator encode) {
        return new int[][] {
            tile(16, 16, 2, (m, k) -> OFFSET + 32 * m + 2 * k, (m, k) -> encode.applyAsInt(a(m, k))),
            tile(16, 8, 2, (k, n) -> 16 * k + 2 * n, (k, n) -> encode.applyAsInt(b(k, n)))
        };
    }

    private static int[][] byteTiles(IntUnaryOperator encode) {
        return new int[][] {
            tile(16, 32, 1, (m, k) -> 32 * m + k, (m, k) -> encode.applyAsInt(a(m, k))),
            tile(32, 8, 1, (k, n) -> 16 * (k / 2) + 2 * n + k % 2, (k, n) -> encode.applyAsInt(b(k, n)))
        };
    }

    private interface Product {
        float[] of(KernelContext context, float[] start);
    }

    private static void checkProduct(int depth, Product product) throws ReflectiveOperationException {
        FloatArray out = new FloatArray(17 * 8);
        forEachLane(32, c -> c.mmaStore(product.of(c, c.mmaFragment(START)), out, 1, 0, 8));
        equal(product(16, depth, START), out.slice(8, 16 * 8).toHeapArray());
    }

    public static void multipliesSixteenBitFloats() throws ReflectiveOperationException {
        int[][] half = halfTiles(Float::floatToFloat16);
        checkProduct(16, (c, d) ->
                c.mma(c.mmaLoadA(half[0], 16, OFFSET), c.mmaLoadB(half[1], 16), d, MMAShape.M16N8K16));
        int[][] brain = halfTiles(BFloat16::bf16FromFloat);
        checkProduct(16, (c, d) ->
                c.mmaBF16(c.mmaLoadA(brain[0], 16, OFFSET), c.mmaLoadB(brain[1], 16), d, MMAShape.M16N8K16));
    }

    public static void loadsWhatWasStoredSwizzled() throws ReflectiveOperationException {
        KernelContext host = new KernelContext();
        HalfFloat[] swizzled = host.allocateHalfFloatLocalArray(256);
        for (int i = 0; i < 16 * 8; i++) {
            host.mmaStoreBSwizzled(swizzled, i / 8, i % 8, 8, new HalfFloat((float) b(i / 8, i % 8)), OFFSET);
        }
        equal((float) b(8, 1), swizzled[(OFFSET + (130 ^ 16)) / 2].getFloat32());
        int[] tileA = halfTiles(Float::floatToFloat16)[0];
        checkProduct(16, (c, d) ->
                c.mma(c.mmaLoadA(tileA, 16, OFFSET), c.mmaLoadBSwizzled(swizzled, 16, OFFSET), d, MMAShape.M16N8K16));
    }

    public static void multipliesEightBitFloats() throws ReflectiveOperationException {
        int[][] e4 = byteTiles(FP8::e4m3FromFloat);
        checkProduct(32, (c, d) ->
                c.mmaFP8E4M3(c.mmaLoadAFP8(e4[0], 32), c.mmaLoadBFP8(e4[1], 32), d, MMAShape.M16N8K32));
        int[][] e5 = byteTiles(FP8::e5m2FromFloat);
        checkProduct(32, (c, d) ->
                c.mmaFP8E5M2(c.mmaLoadAFP8(e5[0], 32), c.mmaLoadBFP8(e5[1], 32), d, MMAShape.M16N8K32));
    }

    public static void multipliesSignedBytes() throws ReflectiveOperationException {
        int[][] tiles = byteTiles(value -> value);
        IntArray out = new IntArray(16 * 8);
        forEachLane(32, c -> {
            byte[] fragmentA = c.mmaLoadAInt8(tiles[0], 32);
            byte[] fragmentB = c.mmaLoadBInt8(tiles[1], 32);
            c.mmaStoreInt(c.mmaInt8(fragmentA, fragmentB, c.mmaFragmentInt(START), MMAShape.M16N8K32), out, 0, 0, 8);
        });
        float[] expected = product(16, 32, START);
        for (int i = 0; i < expected.length; i++) {
            equal((int) expected[i], out.get(i));
        }
    }

    public static void multiplies8x8OnTheHostAndInAnyWarp() throws ReflectiveOperationException {
        FloatArray left = new FloatArray(8 * 16);
        FloatArray right = new FloatArray(16 * 8);
        for (int i = 0; i < 8 * 16; i++) {
            left.set(i, a(i / 16, i % 16));
            right.set(i, b(i / 8, i % 8));
        }
        FloatArray out = new FloatArray(64);
        Consumer<KernelContext> whole = c -> c.matrixMultiply8x8(left, 0, 16, right, 0, 8, out, 0, 8, 16);
        Consumer<KernelContext> inSteps = c -> {
            Matrix8x8Float sum = c.simdgroupMatrixZero();
            for (int k = 0; k < 16; k += 8) {
                Matrix8x8Float b = c.simdgroupMatrixLoad(right.toHeapArray(), 8 * k, 8);
                sum = c.simdgroupMatrixMultiplyAccumulate(c.simdgroupMatrixLoad(left, k, 16), b, sum);
            }
            c.simdgroupMatrixStore(sum, out, 0, 8);
        };
        for (Consumer<KernelContext> code : List.of(whole, inSteps)) {
            for (int lanes : ints(0, 5, 32)) {
                out.init(Float.NaN);
                if (lanes == 0) {
                    code.accept(new KernelContext());
                }
                forEachLane(lanes, code);
                equal(product(8, 16, 0), out.toHeapArray());
            }
        }
    }

    public static void copiesLittleEndianAndAddsOnTheHost() {
        KernelContext context = new KernelContext();
        int[] tile = new int[2];
        context.asyncCopyToLocal(tile, 0, ByteArray.fromArray(new byte[] {0, -1, 2, -3, 4}), 1);
        context.asyncCopyToLocal(tile, 1, HalfFloatArray.fromElements(new HalfFloat(-2f), new HalfFloat(1f)), 0);
        equal(ints(0x04FD02FF, 0x3C00C000), tile);
        FloatArray sum = FloatArray.fromElements(1);
        context.atomicAdd(sum, 0, 2);
        equal(3f, sum.get(0));
    }
}
