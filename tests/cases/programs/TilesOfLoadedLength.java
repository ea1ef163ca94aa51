// Groups walk tiles up to an end that they read from an array. Each work-item updates all totals, and stores only its own.
// expect: offload
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.EVERY_EXECUTION;

import java.util.Arrays;
import uk.ac.manchester.tornado.api.*;

public class TilesOfLoadedLength {
    static final int TILE = 16, GROUPS = 3, ROWS = 70;
    /** Each has a row of the tile to read, so that past the last row they all stop. */
    static final int ITEMS = TILE;

    static void blend(KernelContext context, int[] lastRow, float[] rows, float[] out, int width) {
        int item = context.localIdx, last = lastRow[0];
        float[] tile = context.allocateFloatLocalArray(TILE * width), totals = new float[width];
        for (int start = 0; start <= last; start += TILE) {
            int end = Math.min(start + TILE - 1, last);
            for (int row = start + item; row <= end; row += context.localGroupSizeX) {
                for (int d = 0; d < width; d++) tile[(row - start) * width + d] = rows[row * width + d];
            }
            context.localBarrier();
            for (int t = 0; t <= end - start; t++) {
                float weight = tile[t * width] + context.groupIdx;
                for (int d = 0; d < width; d++) totals[d] = totals[d] * 0.5f + weight * tile[t * width + d];
            }
            context.localBarrier();
        }
        for (int d = item; d < width; d += context.localGroupSizeX) out[context.groupIdx * width + d] = totals[d];
    }

    static float[] inJava(int last, float[] rows, int width) {
        float[] out = new float[GROUPS * width];
        for (int i = 0; i < out.length; i++) {
            for (int row = 0; row <= last; row++) out[i] = out[i] * 0.5f + (rows[row * width] + i / width) * rows[row * width + i % width];
        }
        return out;
    }

    public static void main(String[] args) throws Exception {
        Checks checks = new Checks();
        for (int width : new int[] {32, 75}) {
            int[] lastRow = new int[1];
            float[] rows = new float[ROWS * width], out = new float[GROUPS * width];
            for (int i = 0; i < rows.length; i++) rows[i] = i * 7 % 23 / 3f;
            TaskGraph graph = new TaskGraph("g").transferToDevice(EVERY_EXECUTION, lastRow, rows)
                    .task("t", TilesOfLoadedLength::blend, new KernelContext(), lastRow, rows, out, width).transferToHost(EVERY_EXECUTION, out);
            WorkerGrid grid = new WorkerGrid1D(GROUPS * ITEMS);
            grid.setLocalWork(ITEMS, 1, 1);
            try (TornadoExecutionPlan plan = new TornadoExecutionPlan(graph.snapshot())) {
                plan.withGridScheduler(new GridScheduler("g.t", grid));
                for (int last : new int[] {0, 15, 16, -1, Integer.MIN_VALUE, ROWS - 1, ROWS, 40, Integer.MAX_VALUE}) {
                    lastRow[0] = last;
                    Arrays.fill(out, Float.NaN);
                    try {
                        plan.execute();
                        checks.check(width + " wide, up to " + last, inJava(last, rows, width), out);
                    } catch (ArrayIndexOutOfBoundsException e) {
                        if (last < ROWS || !Float.isNaN(out[0])) checks.fail("up to " + last + ": " + e);
                    }
                }
            }
        }
        checks.finish();
    }
}
