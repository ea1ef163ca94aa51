import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.annotations.Reduce;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;

/** Plain calls of methods with parallel loops. With --offload-calls they must give what they give on HotSpot. */
public class PlainCalls {
    private static final int LARGE = 300_000;
    private static final int[] TABLE = new int[LARGE];
    private final int[] own = new int[LARGE];

    private static void scale(FloatArray in, float[] out, float factor, long offset) {
        for (@Parallel int i = 0; i < out.length; i++) {
            out[i] += in.get(i) * factor + offset;
        }
    }

    private static void tiny(int[] values) {
        for (@Parallel int i = 0; i < values.length; i++) {
            values[i] = i;
        }
    }

    private static void sum(int[] values, @Reduce int[] total) {
        for (@Parallel int i = 0; i < values.length; i++) {
            total[0] += values[i];
        }
    }

    void fill(int step) {
        for (@Parallel int i = 0; i < own.length; i++) {
            own[i] = i * step;
            TABLE[i] += step;
        }
    }

    private static void describe(int[] values, String[] last) {
        for (@Parallel int i = 0; i < values.length; i++) {
            last[0] = values[i] == 3 ? Integer.toHexString(i) : last[0];
        }
    }

    private static void tally(int[] values, AtomicIntegerArray bins) {
        for (@Parallel int i = 0; i < values.length; i++) {
            bins.incrementAndGet(values[i] & 1);
        }
    }

    private static float largest(float[] values) {
        float top = 0;
        for (@Parallel int i = 0; i < values.length; i++) {
            top = Math.max(top, values[i]);
        }
        return top;
    }

    private static void divide(FloatArray counts, int[] values, int[] divisors) {
        for (@Parallel int i = 0; i < values.length; i++) {
            counts.set(i, counts.get(i) + 1);
            values[i] += 1000 / divisors[i];
        }
    }

    private static void streams(int[] values) {
        int[] squares = new int[values.length];
        Arrays.parallelSetAll(squares, i -> values[i] * values[i]);
        Out.show(Arrays.hashCode(squares), Arrays.stream(squares).parallel().asLongStream().sum());
        Out.show(IntStream.range(0, LARGE).parallel().filter(i -> values[i] % 7 == 3).count());
        Out.show(Arrays.stream(values, 5, LARGE).parallel().mapToDouble(x -> x / 4.0).average());
        Out.show(Arrays.stream(values).parallel().filter(x -> x < 0).min(), Arrays.stream(values).parallel().max());
        Out.show(Arrays.stream(values).parallel().anyMatch(x -> x == 600), Arrays.stream(values).parallel().distinct().count());
        Out.show(List.of(3, 4, 5).parallelStream().mapToInt(i -> values[i]).reduce(0, Integer::sum));
        Out.show(IntStream.rangeClosed(Integer.MAX_VALUE - 9, Integer.MAX_VALUE).parallel().map(i -> values[i & 15]).sum());
        Out.show(Arrays.hashCode(Arrays.stream(values).parallel().filter(x -> x % 3 == 1).toArray()));
        Out.show(Arrays.hashCode(IntStream.rangeClosed(7, 5000).parallel().mapToDouble(i -> values[i] / 3.0).toArray()));
        Out.show(Arrays.stream(values).parallel().filter(x -> x % 5 == 1).summaryStatistics());
        Out.show(Arrays.stream(values).parallel().mapToDouble(x -> x / 4.0).summaryStatistics());
        Out.show(Arrays.stream(values).parallel().filter(x -> x < 0).asLongStream().summaryStatistics());
        Out.show(Arrays.stream(values).parallel().mapToObj(x -> 3L * x).reduce(0L, Long::sum));
        Out.show(Arrays.stream(values).parallel().mapToObj(x -> x / 2f).max(Float::compare));
        Out.show(Arrays.stream(values).parallel().filter(x -> x > 99).findFirst());
        List<int[]> rows = List.of(values, squares);
        Out.show(rows.parallelStream().reduce(values, (first, second) -> second) == squares);
        Arrays.parallelSort(squares);
        Arrays.parallelPrefix(squares, Integer::sum);
        Out.show(Arrays.hashCode(squares));
        IntStream used = Arrays.stream(values).parallel();
        Out.show(used.allMatch(x -> x >= 0));
        Out.thrown(used::sum);
    }

    private static final class Particle {
        double place;
        double speed;
    }

    /** Streams that change their own elements. */
    private static void elements() {
        int[][] grid = new int[100][50];
        Particle[] particles = new Particle[1000];
        for (int i = 0; i < particles.length; i++) {
            particles[i] = new Particle();
            particles[i].speed = grid[i % 100][i % 50] = i;
        }
        Arrays.stream(grid).parallel().forEach(row -> {
            for (int j = 0; j < row.length; j++) row[j] += j;
        });
        Arrays.asList(particles).parallelStream().filter(p -> p.speed > 10).forEach(p -> p.place += p.speed / 2);
        Out.show(Arrays.deepHashCode(grid), Arrays.stream(particles).mapToDouble(p -> p.place).sum());
    }

    /** Compiled code inlines the short calls and sequential streams, and must still offload the others. */
    private static long twice(int[] values, boolean isParallel) {
        doubled(values);
        IntStream stream = Arrays.stream(values);
        return (isParallel ? stream.parallel() : stream).asDoubleStream().min().isPresent() ? values[0] : 0;
    }

    private static void doubled(int[] values) {
        for (@Parallel int i = 0; i < values.length; i++) {
            values[i] = 2 * values[i] + 1;
        }
    }

    public static void main(String[] args) {
        FloatArray in = new FloatArray(LARGE);
        in.init(1.5f);
        float[] out = new float[LARGE];
        int[] total = {7};
        int[] few = new int[4];
        String[] last = {""};
        PlainCalls subclass = new PlainCalls() {
            @Override
            void fill(int step) {
                super.fill(step + 1);
            }
        };
        for (int round = 1; round <= 2; round++) {
            scale(in, out, round, -1);
            new PlainCalls().fill(round);
            subclass.fill(round);
            sum(TABLE, total);
            describe(subclass.own, last);
            tally(subclass.own, new AtomicIntegerArray(2));
            Out.show(Arrays.hashCode(out), Arrays.hashCode(TABLE), Arrays.hashCode(subclass.own), total, last);
        }
        Out.show(largest(out));
        streams(subclass.own);
        elements();
        int[] divisors = new int[LARGE];
        Arrays.setAll(divisors, i -> i - LARGE / 2);
        Out.thrown(() -> divide(in, TABLE, divisors));
        Out.show(Arrays.hashCode(TABLE), Arrays.hashCode(in.toHeapArray()));
        for (int round = Integer.getInteger("rounds", 0); round > 0; round--) {
            twice(few, false);
        }
        Out.show(twice(divisors, true));
        for (int round = Integer.getInteger("sorts", 0); round > 0; round--) {
            Arrays.parallelSort(divisors.clone());
        }
        tiny(few);
        Out.show(few);
        Out.thrown(() -> scale(in, new float[LARGE + 1], 1, 0));
    }
}
