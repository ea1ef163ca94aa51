package uk.ac.manchester.tornado.api.utils;

import uk.ac.manchester.tornado.api.types.arrays.Int8Array;

/** Arithmetic on 8-bit quantized values. Each {@code dp4a} adds the dot product of four signed bytes to {@code c}. */
public class QuantizationUtils {
    public QuantizationUtils() {}

    public static int dp4a(Int8Array a, long offsetA, Int8Array b, long offsetB, int c) {
        return dp4a_packed(pack(a, toIndex(offsetA)), pack(b, toIndex(offsetB)), c);
    }

    public static int dp4a(Int8Array a, long offsetA, byte[] b, long offsetB, int c) {
        int i = toIndex(offsetB);
        return dp4a_packed(pack(a, toIndex(offsetA)), pack(b[i], b[i + 1], b[i + 2], b[i + 3]), c);
    }

    public static int dp4a_packed(int a, int b, int c) {
        return c + product(a, b, 0) + product(a, b, 8) + product(a, b, 16) + product(a, b, 24);
    }

    public static float dequantizeFusedResult(int dotProduct, float weightScale, float inputScale) {
        return dotProduct * weightScale * inputScale;
    }

    private static int product(int a, int b, int shift) {
        return (byte) (a >> shift) * (byte) (b >> shift);
    }

    private static int pack(Int8Array array, int i) {
        return pack(array.get(i), array.get(i + 1), array.get(i + 2), array.get(i + 3));
    }

    private static int pack(byte b0, byte b1, byte b2, byte b3) {
        return b0 & 0xFF | (b1 & 0xFF) << 8 | (b2 & 0xFF) << 16 | b3 << 24;
    }

    /** An offset that is no int must not wrap around into the array. */
    private static int toIndex(long offset) {
        if (offset != (int) offset) {
            throw new IndexOutOfBoundsException("The offset is beyond any array");
        }
        return (int) offset;
    }
}
