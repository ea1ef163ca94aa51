import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;

/** Loops that are entered while they run, and whose checks move before them. */
public final class Loops {
    private static final int LONG_RUN = 20_000;
    private static volatile boolean isDone;

    private static int fill(int[] array, int from, int to, int stride, int offset) {
        for (int i = from; i < to; i++) {
            array[i * stride + offset] = i;
        }
        return 0;
    }

    private static void fillAndShow(int length, int from, int to, int stride, int offset) {
        int[] array = length < 0 ? null : new int[length];
        try {
            fill(array, from, to, stride, offset);
        } catch (RuntimeException thrown) {
            Hot.show(thrown);
        }
        System.out.println(Arrays.toString(array));
    }

    public static void checksThatFailLate() {
        Hot.then(i -> fill(new int[40], i % 3, 12, 3, i % 5));
        fillAndShow(8, 0, 9, 1, 0);
        fillAndShow(8, 0, 5, -2, 7);
        fillAndShow(8, 0, 3, Integer.MIN_VALUE, 1);
        fillAndShow(8, 0, 5, 1 << 30, 2);
        fillAndShow(8, Integer.MAX_VALUE - 3, Integer.MAX_VALUE, 1, Integer.MIN_VALUE + 6);
        fillAndShow(-1, 0, 0, 1, 0);
        fillAndShow(-1, 0, 1, 1, 0);
    }

    private static int countUpTo(int from, int last, int step) {
        int count = 0;
        for (int i = from; i <= last; i += step) {
            if (++count == 50) {
                return i;
            }
        }
        return count;
    }

    public static void indexThatWraps() {
        Hot.then(i -> countUpTo(i, i + i % 200, 3));
        System.out.println(countUpTo(Integer.MAX_VALUE - 9, Integer.MAX_VALUE, 3) + " " + countUpTo(0, 9, -1));
    }

    private static int shift(float[] to, float[] from, int distance) {
        for (int i = to.length - 1; i >= distance; i--) {
            to[i] = from[i - distance] + 1;
        }
        for (int i = distance; i < to.length; i++) {
            to[i] += from[i - distance];
        }
        return Arrays.hashCode(to);
    }

    public static void arraysThatOverlap() {
        Hot.then(i -> {
            float[] array = new float[100];
            return shift(array, i % 2 == 0 ? array : new float[100], i % 19);
        });
    }

    public static void nestWithLocalsOfEveryType() {
        long sum = 1;
        double mean = 0.5;
        float scale = 1.5f;
        String name = "nest";
        int[][] table = new int[3][LONG_RUN];
        for (int round = 0; round < 3; round++) {
            rows:
            for (int[] row : table) {
                for (int i = 0; i < row.length; i++) {
                    row[i] += i ^ round;
                    sum = sum * 3 + row[i];
                    mean += scale * (float) Math.sqrt(i);
                    if (round == 1 && i == LONG_RUN / 2) {
                        continue rows;
                    }
                }
                name += round;
            }
        }
        System.out.println(name + " " + sum + " " + mean);
    }

    public static void nestWhoseInnerLoopComesLast() {
        long sum = 0;
        int round = 0;
        while (round++ < 3) {
            for (int i = 0; i < LONG_RUN; i++) {
                sum = sum * round + i;
            }
        }
        System.out.println(sum);
    }

    private static final class Link {
        Link next = this;
    }

    public static void objectsChainedByALoop() {
        Hot.then(count -> {
            Link first = new Link();
            Link last = first;
            for (int i = 0; i < count % 5; i++) {
                last = last.next = new Link();
            }
            return first.next.next == last ? 1 : 0;
        });
    }

    public static void manyExceptionsInOneLoop() {
        int caught = 0;
        int[] one = {0};
        for (int i = 0; i < 40 * LONG_RUN; i++) {
            try {
                one[i % 100 / 99] += i;
            } catch (ArrayIndexOutOfBoundsException expected) {
                caught++;
            }
        }
        System.out.println(caught + " " + one[0]);
    }

    public static void volatileFlag() throws InterruptedException {
        CountDownLatch isHot = new CountDownLatch(1);
        Thread spinner = Thread.ofPlatform().start(() -> {
            for (long spins = 0; !isDone; spins++) {
                if (spins == 100 * LONG_RUN) {
                    isHot.countDown();
                }
            }
        });
        isHot.await();
        isDone = true;
        spinner.join();
        System.out.println("stopped");
    }

    private static int sum(FloatArray array, int count) {
        float sum = 0;
        for (int i = 0; i < count; i++) {
            array.set(i, array.get(i) + i);
            sum += array.get(i / 2);
        }
        return (int) sum;
    }

    public static void nativeArrays() {
        FloatArray own = new FloatArray(50);
        Hot.then(i -> sum(own, i < 0 ? 51 : i % 50), -1);
        FloatArray borrowed;
        try (Arena arena = Arena.ofConfined()) {
            borrowed = FloatArray.fromSegmentShallow(arena.allocate(16 + 4 * 50, 16));
            Hot.then(i -> sum(borrowed, i % 50));
        }
        Hot.then(i -> sum(i < 0 ? borrowed : own, 9), -1);
    }

    private static long total(MemorySegment segment) {
        long total = 0;
        for (long i = 0; i < segment.byteSize() / Long.BYTES; i++) {
            total += segment.getAtIndex(ValueLayout.JAVA_LONG, i);
        }
        return total;
    }

    private static int fillFrom(MemorySegment segment, long start, int count) {
        for (int i = 0; i < count; i++) {
            segment.set(ValueLayout.JAVA_INT, start + i * 4L, i);
        }
        return segment.get(ValueLayout.JAVA_INT, 8);
    }

    public static void segments() {
        MemorySegment segment = Arena.ofAuto().allocate(100, 8);
        Hot.then(i -> fillFrom(segment, i % 3 * 4L, 20));
        Out.thrownType(() -> fillFrom(segment, 2, 20));
        Out.thrownType(() -> fillFrom(segment, 4, 25));
        Out.show(segment.toArray(ValueLayout.JAVA_INT));
    }

    public static void arenaClosedByAnotherThread() throws InterruptedException {
        Arena arena = Arena.ofShared();
        MemorySegment segment = arena.allocate(64 << 20, Long.BYTES);
        CountDownLatch isHot = new CountDownLatch(3);
        Thread reader = Thread.ofPlatform().start(() -> {
            try {
                while (total(segment) == 0) {
                    isHot.countDown();
                }
            } catch (IllegalStateException expected) {
                System.out.println(expected.getMessage());
            }
        });
        isHot.await();
        arena.close();
        reader.join();
    }
}
