package datatypes;

import static datatypes.Checks.*;

import java.util.function.Function;
import java.util.function.IntToDoubleFunction;
import uk.ac.manchester.tornado.api.math.TornadoMath;
import uk.ac.manchester.tornado.api.types.BFloat16;
import uk.ac.manchester.tornado.api.types.FP8;
import uk.ac.manchester.tornado.api.types.HalfFloat;
import uk.ac.manchester.tornado.api.types.arrays.Int8Array;
import uk.ac.manchester.tornado.api.utils.QuantizationUtils;
import uk.ac.manchester.tornado.api.utils.TornadoAPIUtils;

final class NumberChecks {
    public static void halvesRoundToEvenAndCompareByValue() {
        equal(2048f, HalfFloat.add(new HalfFloat(2048f), new HalfFloat(1f)).getFloat32());
        equal(-2f, TornadoMath.min(new HalfFloat(-1f), new HalfFloat(-2f)).getFloat32());
        equal("HalfFloat: 1.5000", new HalfFloat(1.5f).toString());
    }

    public static void e4m3() {
        checkFormat(3, 7, 0x7E, bits -> FP8.e4m3ToFloat((byte) bits), value -> FP8.e4m3FromFloat(value) & 0xFF, 0x80);
        equal((byte) 0xFE, FP8.e4m3FromFloat(Float.NEGATIVE_INFINITY));
        equal((byte) 0x7F, FP8.e4m3FromFloat(Float.NaN));
        equal(Float.NaN, FP8.e4m3ToFloat((byte) 0xFF));
    }

    public static void e5m2() {
        checkFormat(2, 15, 0x7B, bits -> FP8.e5m2ToFloat((byte) bits), value -> FP8.e5m2FromFloat(value) & 0xFF, 0x80);
        equal((byte) 0x7B, FP8.e5m2FromFloat(Math.nextDown(61440f)));
        equal((byte) 0x7C, FP8.e5m2FromFloat(61440f));
        equal(Float.NaN, FP8.e5m2ToFloat(FP8.e5m2FromFloat(Float.NaN)));
    }

    public static void bfloat16() {
        checkFormat(7, 127, 0x7F7F, bits -> BFloat16.bf16ToFloat((short) bits),
                value -> BFloat16.bf16FromFloat(value) & 0xFFFF, 0x8000);
        equal((short) 0x7F80, BFloat16.bf16FromFloat(Float.MAX_VALUE));
        equal((short) 0x7FC0, BFloat16.bf16FromFloat(Float.intBitsToFloat(0xFFFFFFFF)));
        equal(3.3895314E38f, BFloat16.BF16_MAX);
    }

    /** Every finite value decodes by its definition, and the ties between neighbours round away from zero. */
    private static void checkFormat(int mantissaBits, int bias, int largest, IntToDoubleFunction decode,
            Function<Float, Integer> encode, int sign) {
        equal(0, encode.apply(-0f));
        for (int bits = 1; bits <= largest; bits++) {
            int exponent = Math.max(bits >> mantissaBits, 1);
            double value = Math.scalb((double) bits - ((exponent - 1) << mantissaBits), exponent - bias - mantissaBits);
            float tie = (float) ((value + decode.applyAsDouble(bits - 1)) / 2);
            equal(value, decode.applyAsDouble(bits));
            equal(-value, decode.applyAsDouble(bits | sign));
            equal(bits, encode.apply((float) value));
            equal(bits | sign, encode.apply(-tie));
            equal(bits - 1, encode.apply(Math.nextDown(tie)));
        }
    }

    public static void inverseHyperbolicsHoldAtTheExtremes() {
        equal(1e-20, TornadoMath.asinh(1e-20));
        equal(-0.0, TornadoMath.asinh(-0.0));
        near(-3, TornadoMath.asinh(Math.sinh(-3)), 1e-15);
        near(700, TornadoMath.asinh(Math.sinh(700)), 1e-12);
        near(2, TornadoMath.acosh(Math.cosh(2)), 1e-15);
        equal(Double.NaN, TornadoMath.acosh(-1e30));
    }

    public static void elementaryFunctions() {
        equal(3f, TornadoMath.log2(8f));
        equal(0.75f, TornadoMath.fract(-1.25f));
        equal(-1f, TornadoMath.cospi(1f));
        equal((byte) 3, TornadoMath.clamp((byte) 9, (byte) 1, (byte) 3));
    }

    public static void comparesByBitsAndUlps() {
        equal(false, TornadoMath.isEqual(floats(0f), floats(-0f)));
        equal(true, TornadoMath.isEqual(floats(Float.NaN), floats(Float.NaN)));
        equal(false, TornadoMath.isEqual(ints(1), ints(1, 2)));
        float[] twoOff = floats(1, 1 + 2 * Math.ulp(1f));
        equal(2f, TornadoMath.findULPDistance(twoOff, floats(1, 1)));
        equal(false, TornadoMath.isEqualULP(twoOff, floats(1, 1), 2));
        equal(true, TornadoMath.isEqualULP(twoOff, floats(1, 1), 3));
    }

    public static void dotProductsOfSignedBytes() {
        byte[] values = {9, -128, 127, -1, 2};
        Int8Array array = Int8Array.fromArray(values);
        int expected = 5 + 9 * -128 + -128 * 127 + 127 * -1 + -1 * 2;
        equal(expected, QuantizationUtils.dp4a(array, 0, array, 1, 5));
        equal(expected, QuantizationUtils.dp4a(array, 1, values, 0, 5));
        fails(IndexOutOfBoundsException.class, () -> QuantizationUtils.dp4a(array, 1L << 32, array, 0, 0));
    }

    public static void readsAndWritesSizes() {
        equal(2L << 30, TornadoAPIUtils.parseSize(" 2 gb"));
        fails(IllegalArgumentException.class, () -> TornadoAPIUtils.parseSize("2 pints"));
        fails(IllegalArgumentException.class, () -> TornadoAPIUtils.parseSize("99999999999TB"));
        equal("1.5 kB", TornadoAPIUtils.humanReadableByteCount(1500, true));
        equal("1.5 MiB", TornadoAPIUtils.humanReadableByteCount(3 << 19, false));
    }
}
