package fuzz;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import uk.ac.manchester.tornado.api.annotations.Parallel;

/** Calls on arrays of arrays whose rows may be ragged, missing, listed twice, shared, or arrays that a device holds. */
final class OffloadRows {
    private final SplittableRandom random;
    private final int width;
    private final int[][] left;
    private final int[][] right;

    /** `guest` becomes one of the rows. */
    OffloadRows(SplittableRandom random, int[] guest) {
        this.random = random;
        int height = random.nextInt(28, 90);
        width = Math.min(guest.length, random.nextInt(1, 70));
        left = matrix(height);
        right = random.nextInt(6) == 0 ? left.clone() : matrix(height);
        if (random.nextBoolean()) either()[random.nextInt(height)] = guest;
        switch (random.nextInt(10)) {
            case 0 -> either()[random.nextInt(height)] = null;
            case 1 -> either()[random.nextInt(height)] = new int[random.nextInt(width)];
            case 2, 3 -> either()[random.nextInt(height)] = either()[random.nextInt(height)];
            default -> { }
        }
    }

    private int[][] matrix(int height) {
        int slack = random.nextBoolean() ? 1 : 2000;
        int[][] rows = new int[height][];
        for (int i = 0; i < height; i++) rows[i] = random.ints(width + random.nextInt(slack)).toArray();
        return rows;
    }

    private int[][] either() {
        return random.nextBoolean() ? left : right;
    }

    private static void blend(int[][] to, int[][] from, int width) {
        for (@Parallel int i = 1; i < to.length; i++) {
            for (@Parallel int j = 0; j < width; j++) to[i][j] += 3 * from[i][j] - from[i - 1][j];
        }
    }

    private static void eliminate(int[][] rows, int[] pivot, int width) {
        for (@Parallel int i = 0; i < rows.length; i++) {
            for (int j = 0; j < width; j++) rows[i][j] -= (i + 2) * pivot[j];
        }
    }

    private static void gather(int[] sums, int[][] rows, int width) {
        for (@Parallel int j = 0; j < width; j++) {
            for (int[] row : rows) sums[j] += row[j] + 1;
        }
    }

    private long call() {
        switch (random.nextInt(4)) {
            case 0 -> blend(left, either(), width);
            case 1 -> eliminate(left, either()[random.nextInt(left.length)], width);
            case 2 -> gather(either()[random.nextInt(left.length)], left, width);
            default -> {
                int[][] rows = either();
                return IntStream.range(0, rows.length).parallel()
                        .mapToLong(i -> rows[i] == null ? -i : Arrays.stream(rows[i]).asLongStream().sum() * i).sum();
            }
        }
        return 0;
    }

    long run() {
        long digest;
        try {
            digest = call();
        } catch (ArrayIndexOutOfBoundsException | NullPointerException thrown) {
            digest = thrown.getClass().getName().hashCode();
        }
        return 31 * (31 * digest + Arrays.deepHashCode(left)) + Arrays.deepHashCode(right);
    }
}
