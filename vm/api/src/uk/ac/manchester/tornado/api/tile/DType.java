package uk.ac.manchester.tornado.api.tile;

/** The type of a tile's elements. An operation on two types gives the later one. */
public enum DType {
    /** What comparisons give: 1 or 0. Arithmetic takes it as {@code S32}. */
    PRED(1),
    S8(1),
    S32(4),
    FP8_E4M3(1),
    FP8_E5M2(1),
    BF16(2),
    F16(2),
    /** A float with ten bits of fraction. */
    TF32(4),
    F32(4),
    F64(8);

    private final int bytes;

    DType(int bytes) {
        this.bytes = bytes;
    }

    public int getBytes() {
        return bytes;
    }
}
