package uk.ac.manchester.tornado.api.types;

/** Conversions for bfloat16, which is the upper half of a float. */
public final class BFloat16 {
    public static final float BF16_MAX = 0x1.FEp127f;

    private static final short NAN = 0x7FC0;

    private BFloat16() {}

    public static float bf16ToFloat(short bits) {
        return Float.intBitsToFloat(bits << 16);
    }

    /** Rounds to nearest, ties away from zero. Both zeros become +0. */
    public static short bf16FromFloat(float value) {
        if (Float.isNaN(value)) {
            return NAN;
        }
        return value == 0 ? 0 : (short) ((Float.floatToRawIntBits(value) + 0x8000) >>> 16);
    }
}
