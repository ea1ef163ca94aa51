package uk.ac.manchester.tornado.api;

import uk.ac.manchester.tornado.api.types.HalfFloat;

/** Byte addresses in local arrays, whose contents are little-endian. */
final class Tiles {
    private Tiles() {}

    /** Permutes the 16-byte pieces of each 128-byte line by the line's number. */
    static int swizzle(int address) {
        return address ^ (((address >> 7) & 7) << 4);
    }

    /** Permutes the 8-byte pieces of each 64-byte line by the line's number. */
    static int swizzleNarrow(int address) {
        return address ^ (((address >> 6) & 7) << 3);
    }

    static byte byteAt(int[] tile, int address) {
        return (byte) (tile[address >> 2] >> 8 * (address & 3));
    }

    static HalfFloat halfAt(int[] tile, int address) {
        return new HalfFloat((short) (tile[address >> 2] >> 8 * (address & 2)));
    }

    static int word(HalfFloat low, HalfFloat high) {
        return low.getHalfFloatValue() & 0xFFFF | high.getHalfFloatValue() << 16;
    }

    static int word(byte b0, byte b1, byte b2, byte b3) {
        return b0 & 0xFF | (b1 & 0xFF) << 8 | (b2 & 0xFF) << 16 | b3 << 24;
    }
}
