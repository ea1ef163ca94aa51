package kernels;

import static kernels.Checks.same;
import static kernels.Checks.throwsAlike;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.LongAdder;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.enums.DataTransferMode;

/** Methods of the JDK, which are inlined or intrinsic. */
final class Library {
    private static final int[] PRIMES = {2, 3, 5, 7, 11, 13, 17, 19, 23};

    private static final float[] ODD_FLOATS = {0, Float.NaN, -0f};
    private static final EnumSet<Level> EXTREMES = EnumSet.of(Level.LOW, Level.HIGH);
    private static final EnumMap<Level, Integer> PRICES = new EnumMap<>(Map.of(Level.LOW, 3, Level.MIDDLE, 7));
    private static final Map<Integer, Integer> WEIGHTS = new HashMap<>(Map.of(1, 10, 2, 20, 17, 5));
    private static final Map<Level, Integer> HASHED = new HashMap<>(Map.of(Level.LOW, 3, Level.MIDDLE, 7, Level.HIGH, 9));
    private static final ByteBuffer RECORDS = ByteBuffer.wrap(new byte[] {1, -2, 3, -4, 5, -6, 7, -8});
    private static final Pair ORIGINAL = new Pair();
    @SuppressWarnings({"removal", "deprecation"})
    private static final Integer[] BOXES = {0, new Integer(1), 2, new Integer(7)};

    private enum Level { LOW, MIDDLE, HIGH { } }

    private static final class Pair implements Cloneable {
        int first = 3;
        int second = 4;

        Pair copy() {
            try {
                return (Pair) clone();
            } catch (CloneNotSupportedException error) {
                throw new AssertionError(error);
            }
        }
    }

    private record Tally(AtomicIntegerArray bins, AtomicLongArray largest, LongAdder sum) {}

    private Library() {}

    private static Level level(int x) {
        return Level.values()[Math.floorMod(x, 3)];
    }

    @SuppressWarnings({"removal", "deprecation"})
    private static int compareBoxes(int x) {
        return new Integer(x) == Integer.valueOf(x) ? 1 : 0;
    }

    private static void count(Tally tally, int[] values) {
        for (@Parallel int i = 0; i < values.length; i++) {
            tally.bins.incrementAndGet(values[i] & 7);
            tally.largest.accumulateAndGet(values[i] & 1, values[i], Math::max);
            tally.sum.add(values[i]);
        }
        values[0] = tally.bins.get(3);
        values[1] = (int) tally.largest.get(0);
        values[2] = Long.hashCode(tally.sum.sum());
    }

    private static void draw(Random random, int[] values) {
        for (int i = 0; i < values.length; i++) {
            values[i] = random.nextInt();
        }
    }

    private static void bufferIsReadAnew() {
        ByteBuffer buffer = ByteBuffer.allocate(4);
        int[] out = new int[1];
        TornadoExecutionPlan plan = new TornadoExecutionPlan(new TaskGraph("g").transferToDevice(DataTransferMode.EVERY_EXECUTION, buffer)
                .task("t", () -> out[0] = buffer.getInt(0)).transferToHost(DataTransferMode.EVERY_EXECUTION, out).snapshot());
        for (int round = 1; round < 5; round++) {
            buffer.putInt(0, 1000 * round);
            plan.execute();
            Checks.assertEqual(new int[] {1000 * round}, out);
        }
    }

    private static void generatorGoesOn() {
        int[] expected = new int[5], actual = new int[5];
        Random random = new Random(7);
        TornadoExecutionPlan plan = new TornadoExecutionPlan(new TaskGraph("g").task("t", Library::draw, new Random(7), actual)
                .transferToHost(DataTransferMode.EVERY_EXECUTION, actual).snapshot());
        for (int round = 0; round < 4; round++) {
            draw(random, expected);
            plan.execute();
            Checks.assertEqual(expected, actual);
        }
    }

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
        same("comparing arrays", x -> {
            int[] some = {2, 3, x & 7, 7};
            return Arrays.mismatch(PRIMES, some) + 10 * Arrays.compare(PRIMES, 1, 4, some, 1, 4)
                    + (Arrays.equals(ODD_FLOATS, new float[] {0, Float.NaN, 0f * (x | 1)}) ? 100 : 0);
        });
        same("enum collections", x -> (EXTREMES.contains(level(x)) ? 100 : 0) + PRICES.getOrDefault(level(x), -1));
        same("entries of a map", x -> {
            int sum = x;
            for (Map.Entry<Integer, Integer> entry : WEIGHTS.entrySet()) {
                sum = sum * entry.getKey() + entry.getValue();
            }
            return sum;
        });
        same("constants among patterns", x -> switch (x == 0 ? null : level(x)) {
            case null -> 0;
            case HIGH -> 1;
            case Level other when other.ordinal() == (x & 1) -> 2;
            default -> switch ((Integer) x) {
                case 3, 4 -> 3;
                case Integer number when number > 100 -> 4;
                default -> 5;
            };
        });
        same("an enum's constant among types", x -> switch (x > 0 ? level(x) : ORIGINAL) {
            case Level.MIDDLE -> 1;
            case Level other -> 2;
            default -> 3;
        });
        same("class as a test", x -> Number.class.isInstance(x > 0 ? x : ORIGINAL) ? 1 : 0);
        same("clone of the host's object", x -> {
            Pair copy = ORIGINAL.copy();
            copy.first += x;
            return copy.first * copy.second + ORIGINAL.first;
        });
        same("atomic arrays and adders", () -> new Tally(new AtomicIntegerArray(8), new AtomicLongArray(2), new LongAdder()), Library::count);
        Checks.check("a generator goes on in the next execution", Library::generatorGoesOn);
        same("enum as a key", x -> HASHED.get(level(x)));
        same("byte buffer", x -> {
            ByteBuffer own = ByteBuffer.allocate(15).putShort((short) x).putLong(x * 0x1234567890L).putFloat(x);
            own.order(x > 0 ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN);
            return own.getInt(x & 7) + own.getShort(1) + own.getChar(3) + Long.hashCode(own.getLong(5)) + RECORDS.getInt(x & 3);
        });
        throwsAlike("beyond a byte buffer", false, x -> RECORDS.getInt(x & 7));
        Checks.check("a buffer's bytes are read at each execution", Library::bufferIsReadAnew);
        same("new box", Library::compareBoxes);
        same("boxes of the host", x -> (BOXES[x & 3] == Integer.valueOf(x & 7) ? 1 : 0) + (Boolean.valueOf(x > 0) == Boolean.TRUE ? 2 : 0));
        Checks.refused("identity of a clone", x -> BOXES.clone() == BOXES ? x : 0, "[identity]");
        same("optional", x -> (x > 0 ? Optional.of(x) : Optional.<Integer>empty()).map(y -> y * 2).orElse(-1));
    }
}
