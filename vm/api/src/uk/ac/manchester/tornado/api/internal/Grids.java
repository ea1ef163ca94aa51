package uk.ac.manchester.tornado.api.internal;

import java.util.Arrays;
import uk.ac.manchester.tornado.api.GridScheduler;
import uk.ac.manchester.tornado.api.WorkerGrid;

/** Flattens a graph's grids into one array, since that is far cheaper to read from native code than the objects. */
public final class Grids {
    /** Dimensions (0 for no grid), then three each of global size, local size (0 for none) and offset. */
    public static final int WORDS = 10;

    private Grids() {}

    public static void flatten(GridScheduler scheduler, String[] taskNames, long[] words) {
        Arrays.fill(words, 0);
        for (int task = 0; task < taskNames.length; task++) {
            WorkerGrid grid = scheduler.get(taskNames[task]);
            if (grid != null) {
                int at = task * WORDS;
                words[at] = grid.dimension();
                put(grid.getGlobalWork(), words, at + 1);
                put(grid.getLocalWork(), words, at + 4);
                put(grid.getGlobalOffset(), words, at + 7);
            }
        }
    }

    private static void put(long[] sizes, long[] words, int at) {
        if (sizes != null) {
            System.arraycopy(sizes, 0, words, at, Math.min(sizes.length, 3));
        }
    }
}
