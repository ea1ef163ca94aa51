// A pipeline's intermediate arrays need not be stored, but whoever asks for one later gets what the tasks gave it.
// expect: offload
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.*;

import java.util.*;
import uk.ac.manchester.tornado.api.*;
import uk.ac.manchester.tornado.api.annotations.*;
import uk.ac.manchester.tornado.api.enums.ProfilerMode;
import uk.ac.manchester.tornado.api.types.arrays.*;

public class UnaskedIntermediates {
    static final int N = 300;

    static class Window {
        int rows = N;
    }

    static void scale(IntArray in, IntArray scaled, Window window) {
        for (@Parallel int i = 0; i < window.rows * N; i++) scaled.set(i, in.get(i) * 3 + 1);
    }

    static void shift(IntArray scaled, IntArray shifted) {
        for (@Parallel int i = 0; i < N * N; i++) shifted.set(i, scaled.get(i) - i);
    }

    static void slope(IntArray shifted, IntArray slopes) {
        for (@Parallel int y = 1; y < N - 1; y++)
            for (@Parallel int x = 1; x < N - 1; x++) slopes.set(y * N + x, shifted.get(y * N + x + 1) - 2 * shifted.get((y - 1) * N + x));
    }

    static void smooth(IntArray slopes, IntArray out) {
        for (@Parallel int y = 0; y < N; y++)
            for (@Parallel int x = 0; x < N; x++) out.set(y * N + x, slopes.get(y * N + Math.max(x - 1, 0)) + 5 * slopes.get(y * N + x));
    }

    static void copy(IntArray from, IntArray to) {
        for (@Parallel int i = 0; i < to.getSize(); i++) to.set(i, from.get(i));
    }

    /** The input, three intermediates and the output, which all start with something in them. */
    static IntArray[] images() {
        IntArray[] images = new IntArray[5];
        Arrays.setAll(images, i -> IntArray.fromArray(new SplittableRandom(i).ints(N * N).toArray()));
        return images;
    }

    static void inJava(IntArray[] m, Window window) {
        scale(m[0], m[1], window);
        shift(m[1], m[2]);
        slope(m[2], m[3]);
        smooth(m[3], m[4]);
    }

    static String check(String then, int upload) throws Exception {
        IntArray[] m = images(), want = images();
        Window window = new Window();
        ImmutableTaskGraph graph = new TaskGraph("g").transferToDevice(upload, m[0]).transferToDevice(FIRST_EXECUTION, m[1], m[2], m[3])
                .task("scale", UnaskedIntermediates::scale, m[0], m[1], window).task("shift", UnaskedIntermediates::shift, m[1], m[2])
                .task("slope", UnaskedIntermediates::slope, m[2], m[3]).task("smooth", UnaskedIntermediates::smooth, m[3], m[4])
                .transferToHost(EVERY_EXECUTION, m[4]).snapshot();
        try (var plan = new TornadoExecutionPlan(graph)) {
            TornadoExecutionResult result = null;
            for (int round = 0; round < 4; round++) {
                if (upload == EVERY_EXECUTION) want[0].set(round * N + 7, round);
                m[0].set(round * N + 7, want[0].get(round * N + 7));
                result = plan.execute();
                inJava(want, window);
            }
            m[0].init(9);
            switch (then) {
                case "upload" -> plan.transferToDevice(m[0]);
                case "shrink" -> {
                    if (upload == EVERY_EXECUTION) want[0].init(9);
                    window.rows = N / 2;
                    result = plan.execute();
                    inJava(want, window);
                }
                case "reconfigure" -> plan.withProfiler(ProfilerMode.SILENT).withPreCompilation();
                case "consume" -> {
                    IntArray taken = new IntArray(N * N);
                    try (var consumer = new TornadoExecutionPlan(new TaskGraph("c").consumeFromDevice(graph, m[3])
                            .task("copy", UnaskedIntermediates::copy, m[3], taken).transferToHost(EVERY_EXECUTION, taken).snapshot())) {
                        consumer.execute();
                    }
                    if (!Arrays.equals(taken.toHeapArray(), want[3].toHeapArray())) return "the consumer's copy";
                }
                default -> { }
            }
            result.transferToHost(m[3], m[1], m[2]);
        }
        for (int i = 1; i < m.length; i++) {
            if (!Arrays.equals(m[i].toHeapArray(), want[i].toHeapArray())) return "image " + i;
        }
        return null;
    }

    public static void main(String[] args) throws Exception {
        for (String then : List.of("ask", "upload", "shrink", "reconfigure", "consume")) {
            for (int upload : new int[] {FIRST_EXECUTION, EVERY_EXECUTION}) {
                String wrong = check(then, upload);
                if (wrong != null) { System.out.println(wrong + " is wrong after: " + then + ", mode " + upload); return; }
            }
        }
        System.out.println("ok");
    }
}
