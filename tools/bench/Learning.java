import static uk.ac.manchester.tornado.api.enums.DataTransferMode.*;

import uk.ac.manchester.tornado.api.*;
import uk.ac.manchester.tornado.api.annotations.*;
import uk.ac.manchester.tornado.api.math.TornadoMath;
import uk.ac.manchester.tornado.api.types.arrays.*;

/** Layers and statistics over tables whose rows are samples. */
final class Learning {
    private static final int FEATURES = 768, DIMENSIONS = 50;

    /** The weights have a row per neuron, so both operands are walked along their rows. */
    static float neuron(FloatArray in, FloatArray weights, FloatArray bias, int sample, int unit, int inputs) {
        float sum = bias.get(unit);
        for (int k = 0; k < inputs; k++) {
            sum += (in.get(sample * inputs + k) - 0.5f) * weights.get(unit * inputs + k);
        }
        return TornadoMath.max(sum, 0f);
    }

    static void forward(FloatArray in, FloatArray weights, FloatArray bias, FloatArray out, int samples, int units, int inputs) {
        for (@Parallel int sample = 0; sample < samples; sample++) {
            for (@Parallel int unit = 0; unit < units; unit++) {
                out.set(sample * units + unit, neuron(in, weights, bias, sample, unit, inputs));
            }
        }
    }

    static void standardizeRow(FloatArray in, FloatArray gain, FloatArray out, int row, int columns) {
        float mean = 0, variance = 0;
        for (int j = 0; j < columns; j++) {
            mean += in.get(row * columns + j);
        }
        mean /= columns;
        for (int j = 0; j < columns; j++) {
            float deviation = in.get(row * columns + j) - mean;
            variance += deviation * deviation;
        }
        float scale = 1f / TornadoMath.sqrt(variance / columns + 1e-5f);
        for (int j = 0; j < columns; j++) {
            out.set(row * columns + j, (in.get(row * columns + j) - mean) * scale * gain.get(j));
        }
    }

    static void standardize(FloatArray in, FloatArray gain, FloatArray out, int rows, int columns) {
        for (@Parallel int row = 0; row < rows; row++) {
            standardizeRow(in, gain, out, row, columns);
        }
    }

    static float columnMean(FloatArray table, int column, int rows, int columns) {
        float sum = 0;
        for (int row = 0; row < rows; row++) {
            sum += table.get(row * columns + column);
        }
        return sum / rows;
    }

    static void average(FloatArray table, FloatArray means, int rows) {
        for (@Parallel int column = 0; column < means.getSize(); column++) {
            means.set(column, columnMean(table, column, rows, means.getSize()));
        }
    }

    static double manhattan(DoubleArray points, int i, int j, int dimensions) {
        double sum = 0;
        for (int k = 0; k < dimensions; k++) {
            sum += TornadoMath.abs(points.get(i * dimensions + k) - points.get(j * dimensions + k));
        }
        return sum;
    }

    static void allPairs(DoubleArray points, DoubleArray out, int n, int dimensions) {
        for (@Parallel int i = 0; i < n; i++) {
            for (@Parallel int j = 0; j < n; j++) {
                out.set(i * n + j, manhattan(points, i, j, dimensions));
            }
        }
    }

    static Workload dense(int samples) {
        int units = samples * 4 / 3, inputs = samples * 5 / 7;
        FloatArray in = Workload.random(samples * inputs, 1), weights = Workload.random(units * inputs, 2);
        FloatArray bias = Workload.random(units, 3), out = new FloatArray(samples * units);
        TaskGraph graph = new TaskGraph("dense").transferToDevice(FIRST_EXECUTION, in, weights, bias)
                .task("t", Learning::forward, in, weights, bias, out, samples, units, inputs).transferToHost(UNDER_DEMAND, out);
        return new Workload(graph, out, Workload.near(out.getSize(), out::get,
                i -> neuron(in, weights, bias, i / units, i % units, inputs), 1e-3))
                .inJava(loops -> loops.each(samples, units,
                        (sample, unit) -> out.set(sample * units + unit, neuron(in, weights, bias, sample, unit, inputs))));
    }

    static Workload layerNorm(int rows) {
        FloatArray in = Workload.random(rows * FEATURES, 1), gain = Workload.random(FEATURES, 2);
        FloatArray out = new FloatArray(in.getSize()), expected = new FloatArray(in.getSize());
        TaskGraph graph = new TaskGraph("layernorm").transferToDevice(FIRST_EXECUTION, in, gain)
                .task("t", Learning::standardize, in, gain, out, rows, FEATURES).transferToHost(UNDER_DEMAND, out);
        return new Workload(graph, out, Workload.near(out.getSize(), out::get, i -> {
            standardizeRow(in, gain, expected, i / FEATURES, FEATURES);
            return expected.get(i);
        }, 1e-3))
                .inJava(loops -> loops.each(rows, row -> standardizeRow(in, gain, out, row, FEATURES)));
    }

    static Workload columnMeans(int rows) {
        FloatArray table = Workload.random(rows * FEATURES, 1), means = new FloatArray(FEATURES);
        TaskGraph graph = new TaskGraph("columnmeans").transferToDevice(FIRST_EXECUTION, table)
                .task("t", Learning::average, table, means, rows).transferToHost(EVERY_EXECUTION, means);
        return new Workload(graph, null, Workload.near(FEATURES, means::get, j -> columnMean(table, j, rows, FEATURES), 1e-4))
                .inJava(loops -> loops.each(FEATURES, j -> means.set(j, columnMean(table, j, rows, FEATURES))));
    }

    static Workload distances(int n) {
        DoubleArray points = Workload.randomDoubles(n * DIMENSIONS, 1), out = new DoubleArray(n * n);
        TaskGraph graph = new TaskGraph("distances").transferToDevice(FIRST_EXECUTION, points)
                .task("t", Learning::allPairs, points, out, n, DIMENSIONS).transferToHost(UNDER_DEMAND, out);
        return new Workload(graph, out, Workload.near(n * n, out::get, i -> manhattan(points, i / n, i % n, DIMENSIONS), 1e-9))
                .inJava(loops -> loops.each(n, n, (i, j) -> out.set(i * n + j, manhattan(points, i, j, DIMENSIONS))));
    }
}
