package uk.ac.manchester.tornado.api.types.internal;

import uk.ac.manchester.tornado.api.types.arrays.TornadoNativeArray;

/** Checks of the dimensions of containers. */
public final class Shapes {
    private Shapes() {}

    /** Multiplies an extent by the scalars that each step along it takes. */
    public static int times(int extent, int scalars) {
        long product = (long) extent * scalars;
        if (extent < 0 || product > Integer.MAX_VALUE) {
            throw new IllegalArgumentException("A dimension is negative, or the container exceeds 2147483647 scalars");
        }
        return (int) product;
    }

    public static void requireRoom(TornadoNativeArray array, int scalars) {
        if (array.getSize() < scalars) {
            throw new IllegalArgumentException(
                    "The container needs " + scalars + " scalars, but its array has " + array.getSize());
        }
    }

    public static void require(boolean condition, String message) {
        if (!condition) {
            throw new IllegalArgumentException(message);
        }
    }
}
