package fuzz;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Draws programs that mix calls and streams with every way in which the host can touch an array, and prints a digest of
 * each. HotSpot and {@code --offload-calls} must print the same. Usage: OffloadFuzzer FIRST END
 *
 * <p>A program has phases, in each of which several threads work at once. An array is then read by all, owned by one, or
 * cut into a part for each, so that there is no race.
 */
public final class OffloadFuzzer {
    private static final int MOST_THREADS = 4;

    /** What one thread may do in one phase. */
    static final class Share {
        final List<Part> own = new ArrayList<>();
        final List<Part> readable = new ArrayList<>();
        final OffloadFuzzer program;
        final SplittableRandom random;
        final int thread;
        final int threads;

        Share(OffloadFuzzer program, int thread, int threads) {
            this.program = program;
            this.thread = thread;
            this.threads = threads;
            random = program.random.split();
        }
    }

    /** Of the arrays of ints and of bytes in one slot, which are equally long. */
    record Part(int slot, int from, int to, boolean isWhole) {}

    static final class Cell {
        int value;
        long sum;
    }

    private final SplittableRandom random;
    final int[][] ints;
    final byte[][] bytes;
    final Cell[] cells = new Cell[100 * MOST_THREADS];
    final AtomicLong counter = new AtomicLong();

    private OffloadFuzzer(long seed) {
        random = new SplittableRandom(seed);
        ints = new int[random.nextInt(2, 7)][];
        bytes = new byte[ints.length][];
        for (int slot = 0; slot < ints.length; slot++) {
            // Around the least size that stays on a device, for ints and for bytes, and ending on a page or not.
            int length = switch (random.nextInt(5)) {
                case 0 -> random.nextInt(MOST_THREADS, 2000);
                case 1 -> 16384 + random.nextInt(-2, 3);
                case 2 -> 1024 * random.nextInt(17, 80) - 4;
                default -> random.nextInt(20_000, 120_000);
            };
            ints[slot] = new int[length];
            bytes[slot] = new byte[length];
            for (int i = 0; i < length; i += 97) ints[slot][i] = bytes[slot][i] = (byte) random.nextInt();
        }
        Arrays.setAll(cells, i -> new Cell());
    }

    private void divide(int slot, Share[] shares) {
        int length = ints[slot].length;
        Part whole = new Part(slot, 0, length, true);
        switch (random.nextInt(4)) {
            case 0 -> Arrays.stream(shares).forEach(share -> share.readable.add(whole));
            case 1 -> shares[random.nextInt(shares.length)].own.add(whole);
            default -> {
                int from = 0;
                for (Share share : shares) {
                    int others = shares.length - 1 - share.thread;
                    int room = random.nextInt(4) == 0 ? Math.min(500, length - others - from) : length - others - from;
                    int to = others == 0 ? length : from + 1 + random.nextInt(room);
                    share.own.add(new Part(slot, from, to, shares.length == 1));
                    from = to;
                }
            }
        }
    }

    private long runPhase(ExecutorService pool) throws Exception {
        Share[] shares = new Share[random.nextInt(1, MOST_THREADS + 1)];
        Arrays.setAll(shares, thread -> new Share(this, thread, shares.length));
        for (int slot = 0; slot < ints.length; slot++) divide(slot, shares);
        List<Callable<Long>> work = new ArrayList<>();
        for (Share share : shares) work.add(new OffloadSteps(share)::run);
        long digest = 0;
        for (Future<Long> result : pool.invokeAll(work)) digest = 31 * digest + result.get();
        return digest;
    }

    private long run(ExecutorService pool) throws Exception {
        long digest = 0;
        for (int phase = random.nextInt(1, 4); phase > 0; phase--) digest = 31 * digest + runPhase(pool);
        for (Cell cell : cells) digest = 31 * digest + cell.value + cell.sum;
        // The others become garbage while a device has them.
        for (int slot = random.nextInt(2); slot < ints.length; slot++)
            digest = 31 * (31 * digest + Arrays.hashCode(ints[slot])) + Arrays.hashCode(bytes[slot]);
        return digest + counter.get();
    }

    public static void main(String[] args) throws Exception {
        try (ExecutorService platform = Executors.newFixedThreadPool(MOST_THREADS);
                ExecutorService virtual = Executors.newVirtualThreadPerTaskExecutor()) {
            for (long seed = Long.parseLong(args[0]); seed < Long.parseLong(args[1]); seed++)
                System.out.println(seed + " " + Long.toHexString(new OffloadFuzzer(seed).run(seed % 8 == 7 ? virtual : platform)));
        }
    }
}
