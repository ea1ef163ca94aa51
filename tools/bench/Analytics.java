import static uk.ac.manchester.tornado.api.enums.DataTransferMode.*;

import java.util.SplittableRandom;
import java.util.function.IntToDoubleFunction;
import uk.ac.manchester.tornado.api.*;
import uk.ac.manchester.tornado.api.annotations.*;
import uk.ac.manchester.tornado.api.math.TornadoMath;
import uk.ac.manchester.tornado.api.types.arrays.*;

/** Signals, geography, look-ups, reductions of other kinds, and a volume. */
final class Analytics {
    private static final int TAPS = 101, KEYS = 100_003;

    static float filtered(FloatArray signal, FloatArray taps, int i) {
        float sum = 0;
        for (int k = 0; k < taps.getSize(); k++) {
            sum += taps.get(k) * signal.get(i + k);
        }
        return sum;
    }

    static void filter(FloatArray signal, FloatArray taps, FloatArray out) {
        for (@Parallel int i = 0; i < out.getSize(); i++) {
            out.set(i, filtered(signal, taps, i));
        }
    }

    static double kilometres(double latitude, double longitude) {
        double north = TornadoMath.sin((latitude - 0.9) / 2), east = TornadoMath.sin((longitude - 0.2) / 2);
        double chord = north * north + TornadoMath.cos(latitude) * 0.6216099682706644 * east * east;
        return 12742 * TornadoMath.asin(TornadoMath.sqrt(chord));
    }

    static void measure(DoubleArray latitudes, DoubleArray longitudes, DoubleArray out) {
        for (@Parallel int i = 0; i < out.getSize(); i++) {
            out.set(i, kilometres(latitudes.get(i), longitudes.get(i)));
        }
    }

    static int lowerBound(IntArray keys, int wanted) {
        int low = 0, high = keys.getSize();
        while (low < high) {
            int middle = (low + high) / 2;
            if (keys.get(middle) < wanted) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    static void locate(IntArray keys, IntArray queries, IntArray out) {
        for (@Parallel int i = 0; i < out.getSize(); i++) {
            out.set(i, lowerBound(keys, queries.get(i)));
        }
    }

    static void largestGap(DoubleArray a, DoubleArray b, @Reduce DoubleArray result) {
        for (@Parallel int i = 0; i < a.getSize(); i++) {
            result.set(0, Math.max(result.get(0), TornadoMath.abs(a.get(i) - b.get(i))));
        }
    }

    static int hitsCircle(int seed) {
        long bits = (seed + 1L) * 0x9E3779B97F4A7C15L;
        bits = (bits ^ bits >>> 30) * 0xBF58476D1CE4E5B9L;
        bits = (bits ^ bits >>> 27) * 0x94D049BB133111EBL;
        float x = (int) (bits >>> 40) / 16777216f, y = (int) (bits >>> 8 & 0xffffff) / 16777216f;
        return x * x + y * y <= 1f ? 1 : 0;
    }

    static void throwDarts(IntArray seeds, @Reduce IntArray hits) {
        for (@Parallel int trial = 0; trial < seeds.getSize(); trial++) {
            hits.set(0, hits.get(0) + hitsCircle(seeds.get(trial)));
        }
    }

    static float warmed(FloatArray in, int z, int y, int x, int n) {
        int at = (z * n + y) * n + x;
        if (x == 0 || y == 0 || z == 0 || x == n - 1 || y == n - 1 || z == n - 1) {
            return in.get(at);
        }
        float around = in.get(at - 1) + in.get(at + 1) + in.get(at - n) + in.get(at + n) + in.get(at - n * n) + in.get(at + n * n);
        return in.get(at) + 0.1f * (around - 6 * in.get(at));
    }

    static void diffuse(FloatArray in, FloatArray out, int n) {
        for (@Parallel int z = 0; z < n; z++) {
            for (@Parallel int y = 0; y < n; y++) {
                for (@Parallel int x = 0; x < n; x++) {
                    out.set((z * n + y) * n + x, warmed(in, z, y, x, n));
                }
            }
        }
    }

    static Workload fir(int n) {
        FloatArray signal = Workload.random(n + TAPS, 1), taps = Workload.random(TAPS, 2), out = new FloatArray(n);
        TaskGraph graph = new TaskGraph("fir").transferToDevice(FIRST_EXECUTION, signal, taps)
                .task("t", Analytics::filter, signal, taps, out).transferToHost(UNDER_DEMAND, out);
        return new Workload(graph, out, Workload.near(n, out::get, i -> filtered(signal, taps, i), 1e-4))
                .inJava(loops -> loops.each(n, i -> out.set(i, filtered(signal, taps, i))));
    }

    static Workload haversine(int n) {
        DoubleArray north = Workload.randomDoubles(n, 1), east = Workload.randomDoubles(n, 2), out = new DoubleArray(n);
        TaskGraph graph = new TaskGraph("haversine").transferToDevice(FIRST_EXECUTION, north, east)
                .task("t", Analytics::measure, north, east, out).transferToHost(UNDER_DEMAND, out);
        return new Workload(graph, out, Workload.near(n, out::get, i -> kilometres(north.get(i), east.get(i)), 1e-6))
                .inJava(loops -> loops.each(n, i -> out.set(i, kilometres(north.get(i), east.get(i)))));
    }

    static Workload search(int n) {
        IntArray keys = IntArray.fromArray(new SplittableRandom(1).ints(KEYS).sorted().toArray());
        IntArray queries = IntArray.fromArray(new SplittableRandom(2).ints(n).toArray()), out = new IntArray(n);
        TaskGraph graph = new TaskGraph("search").transferToDevice(FIRST_EXECUTION, keys, queries)
                .task("t", Analytics::locate, keys, queries, out).transferToHost(UNDER_DEMAND, out);
        return new Workload(graph, out, Workload.near(n, out::get, i -> lowerBound(keys, queries.get(i)), 0))
                .inJava(loops -> loops.each(n, i -> out.set(i, lowerBound(keys, queries.get(i)))));
    }

    static Workload maxError(int n) {
        DoubleArray a = Workload.randomDoubles(n, 1), b = Workload.randomDoubles(n, 2), result = new DoubleArray(1);
        TaskGraph graph = new TaskGraph("maxerror").transferToDevice(FIRST_EXECUTION, a, b)
                .task("t", Analytics::largestGap, a, b, result).transferToHost(EVERY_EXECUTION, result);
        IntToDoubleFunction gap = i -> Math.abs(a.get(i) - b.get(i));
        double want = new Loops(true).fold(n, gap, Math::max);
        return new Workload(graph, null, Workload.near(1, result::get, i -> want, 0))
                .inJava(loops -> result.set(0, loops.fold(n, gap, Math::max)));
    }

    static Workload monteCarlo(int n) {
        IntArray seeds = IntArray.fromArray(new SplittableRandom(1).ints(n).toArray()), hits = new IntArray(1);
        TaskGraph graph = new TaskGraph("montecarlo").transferToDevice(FIRST_EXECUTION, seeds)
                .task("t", Analytics::throwDarts, seeds, hits).transferToHost(EVERY_EXECUTION, hits);
        double want = new Loops(true).fold(n, i -> hitsCircle(seeds.get(i)), Double::sum);
        return new Workload(graph, null, Workload.near(1, hits::get, i -> want, 1e-5))
                .inJava(loops -> hits.set(0, (int) loops.fold(n, i -> hitsCircle(seeds.get(i)), Double::sum)));
    }

    static Workload heat(int n) {
        FloatArray in = Workload.random(n * n * n, 1), out = new FloatArray(n * n * n);
        TaskGraph graph = new TaskGraph("heat").transferToDevice(FIRST_EXECUTION, in)
                .task("t", Analytics::diffuse, in, out, n).transferToHost(UNDER_DEMAND, out);
        return new Workload(graph, out, Workload.near(n * n * n, out::get, i -> warmed(in, i / n / n, i / n % n, i % n, n), 1e-5))
                .inJava(loops -> loops.each(n * n, n, (line, x) -> out.set(line * n + x, warmed(in, line / n, line % n, x, n))));
    }
}
