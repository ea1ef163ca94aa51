package uk.ac.manchester.tornado.api.types;

import java.util.Locale;

/** An immutable IEEE 754 binary16 number. Arithmetic computes in float and rounds once. */
public class HalfFloat {
    private final short bits;

    /** Rounds to the nearest half, ties to even. */
    public HalfFloat(float value) {
        this.bits = Float.floatToFloat16(value);
    }

    /** Takes the raw bits, not a number. */
    public HalfFloat(short bits) {
        this.bits = bits;
    }

    public static HalfFloat add(HalfFloat a, HalfFloat b) {
        return new HalfFloat(a.getFloat32() + b.getFloat32());
    }

    public static HalfFloat sub(HalfFloat a, HalfFloat b) {
        return new HalfFloat(a.getFloat32() - b.getFloat32());
    }

    public static HalfFloat mult(HalfFloat a, HalfFloat b) {
        return new HalfFloat(a.getFloat32() * b.getFloat32());
    }

    public static HalfFloat div(HalfFloat a, HalfFloat b) {
        return new HalfFloat(a.getFloat32() / b.getFloat32());
    }

    /** Returns the raw bits. */
    public final short getHalfFloatValue() {
        return bits;
    }

    public final float getFloat32() {
        return Float.float16ToFloat(bits);
    }

    @Override
    public String toString() {
        return String.format(Locale.ROOT, "HalfFloat: %.4f", getFloat32());
    }
}
