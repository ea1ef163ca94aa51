package kernels;

import static kernels.Checks.same;

import java.util.Arrays;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;

/** Methods of the JDK, which are inlined or intrinsic. */
final class Library {
    private static final int[] PRIMES = {2, 3, 5, 7, 11, 13, 17, 19, 23};

    private Library() {}

    static void check() {
        same("integer methods", x -> Integer.compare(x, 5) + Integer.bitCount(x) + Integer.numberOfLeadingZeros(x)
                + Integer.reverse(x) + Integer.highestOneBit(x) + Integer.signum(x) + Integer.divideUnsigned(x, 7));
        same("long methods", x -> Long.hashCode(Long.rotateLeft(x, x) + Long.numberOfTrailingZeros(x * 8L)
                + Math.multiplyHigh(x * 77777777777L, -3) + Math.unsignedMultiplyHigh(x, x) + Long.reverseBytes(x)));
        same("rounding", x -> Math.floorMod(x, -7) + Math.floorDiv(x, 3) + Math.round(x / 4f) + (int) Math.round(x / 8.0)
                + (int) Math.rint(x / 2.0) + Math.clamp(x, -5, 500) + (int) Math.signum((float) x));
        same("float bits", x -> Float.floatToIntBits(Math.nextUp(Math.scalb((float) x, -3))) + Math.getExponent(x * 1.0)
                + Float.floatToFloat16(x) + (int) Float.float16ToFloat((short) (x & 0x7BFF)));
        same("splittable random", x -> {
            SplittableRandom random = new SplittableRandom(x);
            return random.nextInt() + random.nextInt(10) + (int) (1000 * random.nextDouble()) + (int) random.nextLong();
        });
        same("random", x -> {
            Random random = new Random(x);
            return random.nextInt(100) + (int) (1000 * random.nextFloat());
        });
        same("binary search", x -> Arrays.binarySearch(PRIMES, x));
        same("optional", x -> (x > 0 ? Optional.of(x) : Optional.<Integer>empty()).map(y -> y * 2).orElse(-1));
    }
}
