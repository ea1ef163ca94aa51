package uk.ac.manchester.tornado.api.types;

/**
 * Conversions for the two 8-bit floating-point formats, named after their exponent and mantissa bits. Encoding rounds
 * to nearest, ties away from zero, and turns both zeros into +0.
 */
public final class FP8 {
    public static final float E4M3_MAX = 448.0f;
    public static final float E5M2_MAX = 57344.0f;

    private static final int SIGN = 0x80;
    private static final int NAN = 0x7F;
    private static final int E4M3_MAX_BITS = 0x7E;
    private static final int E5M2_INFINITY = 0x7C;
    private static final int FLOAT_MANTISSA_BITS = 23;
    private static final int FLOAT_BIAS = 127;

    private FP8() {}

    public static float e4m3ToFloat(byte bits) {
        int magnitude = bits & (SIGN - 1);
        // Placed in a half, whose bias is larger by 8, the fields give the value over 2^8, subnormals included.
        float value = Float.float16ToFloat((short) ((bits & SIGN) << 8 | magnitude << 7)) * 0x1p8f;
        return magnitude == NAN ? Float.NaN : value;
    }

    /** The format has no infinity, so large magnitudes become {@link #E4M3_MAX}. */
    public static byte e4m3FromFloat(float value) {
        return encode(value, 3, 7, E4M3_MAX_BITS);
    }

    public static float e5m2ToFloat(byte bits) {
        return Float.float16ToFloat((short) (bits << 8));
    }

    public static byte e5m2FromFloat(float value) {
        return encode(value, 2, 15, E5M2_INFINITY);
    }

    private static byte encode(float value, int mantissaBits, int bias, int overflow) {
        if (Float.isNaN(value)) {
            return NAN;
        }
        float magnitude = Math.abs(value);
        // The encoding with one more mantissa bit, truncated: that bit decides the rounding.
        int extended = (Float.floatToRawIntBits(magnitude) >> (FLOAT_MANTISSA_BITS - mantissaBits - 1))
                - ((FLOAT_BIAS - bias) << (mantissaBits + 1));
        boolean subnormal = extended < 1 << (mantissaBits + 1);
        if (subnormal) {
            extended = (int) (magnitude * (1 << (bias + mantissaBits)));
        }
        return (byte) ((value < 0 ? SIGN : 0) | Math.min((extended + 1) >> 1, overflow));
    }
}
