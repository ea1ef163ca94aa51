import static uk.ac.manchester.tornado.api.enums.DataTransferMode.*;

import java.util.SplittableRandom;
import uk.ac.manchester.tornado.api.*;
import uk.ac.manchester.tornado.api.annotations.*;
import uk.ac.manchester.tornado.api.types.arrays.*;
import uk.ac.manchester.tornado.api.types.collections.VectorFloat4;
import uk.ac.manchester.tornado.api.types.matrix.Matrix2DFloat;
import uk.ac.manchester.tornado.api.types.vectors.Float4;

/** Loops that the compiler is never tuned on, so that their times say what a new program can expect. */
final class Assorted {
    private static final int CLASSES = 37, CHANNELS = 13;

    static float moment(Matrix2DFloat samples, int a, int b) {
        float sum = 0;
        for (int row = 0; row < samples.getNumRows(); row++) {
            sum += (samples.get(row, a) - 0.5f) * (samples.get(row, b) - 0.5f);
        }
        return sum / (samples.getNumRows() - 1);
    }

    static void covary(Matrix2DFloat samples, Matrix2DFloat out) {
        for (@Parallel int a = 0; a < out.getNumRows(); a++) {
            for (@Parallel int b = 0; b < out.getNumColumns(); b++) {
                out.set(a, b, moment(samples, a, b));
            }
        }
    }

    static void advance(VectorFloat4 positions, VectorFloat4 velocities, VectorFloat4 out, int i) {
        out.set(i, Float4.add(positions.get(i), Float4.mult(velocities.get(i), 0.02f)));
    }

    static void move(VectorFloat4 positions, VectorFloat4 velocities, VectorFloat4 out) {
        for (@Parallel int i = 0; i < out.getLength(); i++) {
            advance(positions, velocities, out, i);
        }
    }

    static int shortest(int[] roads, int from, int to, int towns) {
        int best = roads[from * towns + to];
        for (int via = 0; via < towns; via++) {
            best = Math.min(best, roads[from * towns + via] + roads[via * towns + to]);
        }
        return best;
    }

    static void connect(int[] roads, int[] out, int towns) {
        for (@Parallel int from = 0; from < towns; from++) {
            for (@Parallel int to = 0; to < towns; to++) {
                out[from * towns + to] = shortest(roads, from, to, towns);
            }
        }
    }

    static double interestPaid(double debt, double yearlyRate) {
        double paid = 0;
        for (int month = 0; month < 360 && debt > 0; month++) {
            double interest = debt * yearlyRate / 12;
            paid += interest;
            debt += interest - 2500;
        }
        return paid;
    }

    static void repay(double[] debts, double[] rates, double[] out) {
        for (@Parallel int i = 0; i < out.length; i++) {
            out[i] = interestPaid(debts[i], rates[i]);
        }
    }

    static float pooled(float[] in, int channel, int y, int x, int side) {
        int inSide = 2 * side + 1;
        float largest = 0;
        for (int dy = 0; dy < 3; dy++) {
            for (int dx = 0; dx < 3; dx++) {
                largest = Math.max(largest, in[(channel * inSide + 2 * y + dy) * inSide + 2 * x + dx]);
            }
        }
        return largest;
    }

    static void pool(float[] in, float[] out, int side) {
        for (@Parallel int channel = 0; channel < CHANNELS; channel++) {
            for (@Parallel int y = 0; y < side; y++) {
                for (@Parallel int x = 0; x < side; x++) {
                    out[(channel * side + y) * side + x] = pooled(in, channel, y, x, side);
                }
            }
        }
    }

    static int bestColumn(FloatArray scores, int row) {
        int best = 0;
        for (int column = 1; column < CLASSES; column++) {
            if (scores.get(row * CLASSES + column) > scores.get(row * CLASSES + best)) {
                best = column;
            }
        }
        return best;
    }

    static void classify(FloatArray scores, IntArray out) {
        for (@Parallel int row = 0; row < out.getSize(); row++) {
            out.set(row, bestColumn(scores, row));
        }
    }

    static Workload covariance(int n) {
        int rows = 2 * n + 1;
        Matrix2DFloat samples = new Matrix2DFloat(rows, n, Workload.random(rows * n, 1)), out = new Matrix2DFloat(n, n);
        TaskGraph graph = new TaskGraph("covariance").transferToDevice(FIRST_EXECUTION, samples)
                .task("t", Assorted::covary, samples, out).transferToHost(UNDER_DEMAND, out);
        return new Workload(graph, out, Workload.near(n * n, i -> out.get(i / n, i % n), i -> moment(samples, i / n, i % n), 1e-5))
                .inJava(loops -> loops.each(n, n, (a, b) -> out.set(a, b, moment(samples, a, b))));
    }

    static Workload particles(int n) {
        FloatArray at = Workload.random(4 * n, 1), speed = Workload.random(4 * n, 2);
        VectorFloat4 positions = new VectorFloat4(at), velocities = new VectorFloat4(speed), out = new VectorFloat4(n);
        TaskGraph graph = new TaskGraph("particles").transferToDevice(FIRST_EXECUTION, positions, velocities)
                .task("t", Assorted::move, positions, velocities, out).transferToHost(UNDER_DEMAND, out);
        return new Workload(graph, out, Workload.near(4 * n, i -> out.get(i / 4).get(i % 4), i -> at.get(i) + speed.get(i) * 0.02f, 1e-5))
                .inJava(loops -> loops.each(n, i -> advance(positions, velocities, out, i)));
    }

    static Workload routes(int towns) {
        int[] roads = new SplittableRandom(1).ints(towns * towns, 1, 10_000).toArray(), out = new int[roads.length];
        TaskGraph graph = new TaskGraph("routes").transferToDevice(FIRST_EXECUTION, roads)
                .task("t", Assorted::connect, roads, out, towns).transferToHost(UNDER_DEMAND, out);
        return new Workload(graph, out, Workload.near(out.length, i -> out[i], i -> shortest(roads, i / towns, i % towns, towns), 0))
                .inJava(loops -> loops.each(towns, towns, (from, to) -> out[from * towns + to] = shortest(roads, from, to, towns)));
    }

    static Workload mortgage(int n) {
        double[] debts = new SplittableRandom(1).doubles(n, 5e4, 4e5).toArray();
        double[] rates = new SplittableRandom(2).doubles(n, 0.01, 0.06).toArray(), out = new double[n];
        TaskGraph graph = new TaskGraph("mortgage").transferToDevice(FIRST_EXECUTION, debts, rates)
                .task("t", Assorted::repay, debts, rates, out).transferToHost(UNDER_DEMAND, out);
        return new Workload(graph, out, Workload.near(n, i -> out[i], i -> interestPaid(debts[i], rates[i]), 1e-6))
                .inJava(loops -> loops.each(n, i -> out[i] = interestPaid(debts[i], rates[i])));
    }

    static Workload maxPool(int side) {
        float[] in = Workload.random(CHANNELS * (2 * side + 1) * (2 * side + 1), 1).toHeapArray();
        float[] out = new float[CHANNELS * side * side];
        TaskGraph graph = new TaskGraph("maxpool").transferToDevice(FIRST_EXECUTION, in)
                .task("t", Assorted::pool, in, out, side).transferToHost(UNDER_DEMAND, out);
        return new Workload(graph, out, Workload.near(out.length, i -> out[i],
                i -> pooled(in, i / side / side, i / side % side, i % side, side), 0))
                .inJava(loops -> loops.each(CHANNELS * side, side,
                        (line, x) -> out[line * side + x] = pooled(in, line / side, line % side, x, side)));
    }

    static Workload argMax(int n) {
        FloatArray scores = Workload.random(n * CLASSES, 1);
        IntArray out = new IntArray(n);
        TaskGraph graph = new TaskGraph("argmax").transferToDevice(FIRST_EXECUTION, scores)
                .task("t", Assorted::classify, scores, out).transferToHost(UNDER_DEMAND, out);
        return new Workload(graph, out, Workload.near(n, out::get, i -> bestColumn(scores, i), 0))
                .inJava(loops -> loops.each(n, i -> out.set(i, bestColumn(scores, i))));
    }
}
