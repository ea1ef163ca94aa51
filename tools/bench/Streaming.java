import static uk.ac.manchester.tornado.api.enums.DataTransferMode.*;

import uk.ac.manchester.tornado.api.*;
import uk.ac.manchester.tornado.api.annotations.*;
import uk.ac.manchester.tornado.api.types.arrays.*;

/** Workloads bound by memory, transfers or launch overhead. */
final class Streaming {
    static void axpy(float a, FloatArray x, FloatArray y, FloatArray out) {
        for (@Parallel int i = 0; i < out.getSize(); i++) {
            out.set(i, a * x.get(i) + y.get(i));
        }
    }

    static void affine(FloatArray in, FloatArray out, float scale, float shift) {
        for (@Parallel int i = 0; i < out.getSize(); i++) {
            out.set(i, in.get(i) * scale + shift);
        }
    }

    static void total(FloatArray x, @Reduce FloatArray result) {
        result.set(0, 0f);
        for (@Parallel int i = 0; i < x.getSize(); i++) {
            result.set(0, result.get(0) + x.get(i));
        }
    }

    static void inner(FloatArray x, FloatArray y, @Reduce FloatArray result) {
        result.set(0, 0f);
        for (@Parallel int i = 0; i < x.getSize(); i++) {
            float product = x.get(i) * y.get(i);
            result.set(0, result.get(0) + product);
        }
    }

    static void count(KernelContext context, FloatArray x, IntArray bins) {
        context.atomicAdd(bins, (int) (x.get(context.globalIdx) * 256), 1);
    }

    private static void countPart(FloatArray x, int start, int length, IntArray bins) {
        int[] counts = new int[256];
        for (int i = start; i < start + length; i++) {
            counts[(int) (x.get(i) * 256)]++;
        }
        synchronized (bins) {
            for (int bin = 0; bin < 256; bin++) {
                bins.set(bin, bins.get(bin) + counts[bin]);
            }
        }
    }

    static Workload saxpy(int n) {
        FloatArray x = Workload.random(n, 1), y = Workload.random(n, 2), out = new FloatArray(n);
        TaskGraph graph = new TaskGraph("saxpy").transferToDevice(FIRST_EXECUTION, x, y)
                .task("t", Streaming::axpy, 2.5f, x, y, out).transferToHost(UNDER_DEMAND, out);
        return new Workload(graph, out, Workload.near(n, out::get, i -> 2.5 * x.get(i) + y.get(i), 1e-5))
                .inJava(loops -> loops.each(n, i -> out.set(i, 2.5f * x.get(i) + y.get(i))));
    }

    /** The same kernel, with every array crossing the bus on every execution. */
    static Workload roundTrip(int n) {
        FloatArray x = Workload.random(n, 1), y = Workload.random(n, 2), out = new FloatArray(n);
        TaskGraph graph = new TaskGraph("roundtrip").transferToDevice(EVERY_EXECUTION, x, y)
                .task("t", Streaming::axpy, 2.5f, x, y, out).transferToHost(EVERY_EXECUTION, out);
        return new Workload(graph, null, Workload.near(n, out::get, i -> 2.5 * x.get(i) + y.get(i), 1e-5))
                .inJava(loops -> loops.each(n, i -> out.set(i, 2.5f * x.get(i) + y.get(i))));
    }

    /** Four element-wise tasks, each reading what the last one wrote. */
    static Workload pipeline(int n) {
        FloatArray x = Workload.random(n, 1), a = new FloatArray(n), b = new FloatArray(n), out = new FloatArray(n);
        TaskGraph graph = new TaskGraph("pipeline").transferToDevice(FIRST_EXECUTION, x)
                .task("t0", Streaming::affine, x, a, 2f, 1f)
                .task("t1", Streaming::affine, a, b, 0.5f, 3f)
                .task("t2", Streaming::axpy, 2f, a, b, out)
                .task("t3", Streaming::affine, out, out, 3f, -1f)
                .transferToHost(UNDER_DEMAND, out);
        return new Workload(graph, out, Workload.near(n, out::get, i -> 3 * (2.5 * (2.0 * x.get(i) + 1) + 3) - 1, 1e-5))
                .inJava(loops -> {
                    loops.each(n, i -> a.set(i, x.get(i) * 2f + 1f));
                    loops.each(n, i -> b.set(i, a.get(i) * 0.5f + 3f));
                    loops.each(n, i -> out.set(i, 2f * a.get(i) + b.get(i)));
                    loops.each(n, i -> out.set(i, out.get(i) * 3f - 1f));
                });
    }

    /** Forty small dependent tasks: the cost of one launch. */
    static Workload tinyTasks(int n) {
        FloatArray x = Workload.random(n, 1), a = new FloatArray(n), b = new FloatArray(n);
        TaskGraph graph = new TaskGraph("tiny").transferToDevice(FIRST_EXECUTION, x);
        for (int pair = 0; pair < 20; pair++) {
            graph.task("a" + pair, Streaming::affine, pair == 0 ? x : b, a, 1f, 1f);
            graph.task("b" + pair, Streaming::affine, a, b, 1f, 1f);
        }
        graph.transferToHost(EVERY_EXECUTION, b);
        return new Workload(graph, null, Workload.near(n, b::get, i -> x.get(i) + 40.0, 1e-5))
                .inJava(loops -> {
                    for (int pair = 0; pair < 20; pair++) {
                        FloatArray in = pair == 0 ? x : b;
                        loops.each(n, i -> a.set(i, in.get(i) + 1f));
                        loops.each(n, i -> b.set(i, a.get(i) + 1f));
                    }
                });
    }

    static Workload sum(int n) {
        FloatArray x = Workload.random(n, 1), result = new FloatArray(1);
        TaskGraph graph = new TaskGraph("sum").transferToDevice(FIRST_EXECUTION, x)
                .task("t", Streaming::total, x, result).transferToHost(EVERY_EXECUTION, result);
        double want = java.util.stream.IntStream.range(0, n).mapToDouble(x::get).sum();
        return new Workload(graph, null, Workload.near(1, result::get, i -> want, 1e-2))
                .inJava(loops -> result.set(0, (float) loops.fold(n, x::get, Double::sum)));
    }

    static Workload dot(int n) {
        FloatArray x = Workload.random(n, 1), y = Workload.random(n, 2), result = new FloatArray(1);
        TaskGraph graph = new TaskGraph("dot").transferToDevice(FIRST_EXECUTION, x, y)
                .task("t", Streaming::inner, x, y, result).transferToHost(EVERY_EXECUTION, result);
        double want = java.util.stream.IntStream.range(0, n).mapToDouble(i -> (double) x.get(i) * y.get(i)).sum();
        return new Workload(graph, null, Workload.near(1, result::get, i -> want, 1e-2))
                .inJava(loops -> result.set(0, (float) loops.fold(n, i -> x.get(i) * y.get(i), Double::sum)));
    }

    /** 256 bins filled by global atomics; n is a multiple of 256. */
    static Workload histogram(int n) {
        FloatArray x = Workload.random(n, 1);
        IntArray bins = new IntArray(256);
        int[] want = new int[256];
        for (int i = 0; i < n; i++) {
            want[(int) (x.get(i) * 256)]++;
        }
        WorkerGrid grid = new WorkerGrid1D(n);
        grid.setLocalWork(256, 1, 1);
        TaskGraph graph = new TaskGraph("histogram").transferToDevice(FIRST_EXECUTION, x, bins)
                .task("t", Streaming::count, new KernelContext(), x, bins).transferToHost(UNDER_DEMAND, bins);
        return new Workload(graph, new GridScheduler("histogram.t", grid), bins, Workload.near(256, bins::get, i -> want[i], 0))
                .inJava(loops -> loops.each(16, part -> countPart(x, part * (n / 16), n / 16, bins)));
    }
}
