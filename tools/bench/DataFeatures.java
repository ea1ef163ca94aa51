import static uk.ac.manchester.tornado.api.enums.DataTransferMode.*;

import java.util.Arrays;
import java.util.function.BooleanSupplier;
import java.util.function.IntToDoubleFunction;
import uk.ac.manchester.tornado.api.*;
import uk.ac.manchester.tornado.api.annotations.*;
import uk.ac.manchester.tornado.api.types.HalfFloat;
import uk.ac.manchester.tornado.api.types.arrays.*;
import uk.ac.manchester.tornado.api.types.collections.VectorFloat4;
import uk.ac.manchester.tornado.api.types.images.ImageFloat;
import uk.ac.manchester.tornado.api.types.matrix.Matrix2DFloat;
import uk.ac.manchester.tornado.api.types.vectors.Float4;

/** The kinds of data: each is uploaded, doubled and downloaded at every execution. Then native arrays on the host. */
final class DataFeatures {
    private static final int BINS = 256;

    private final int size;
    private final int side;
    private final FloatArray values;

    static final class Pair {
        final FloatArray in;
        final FloatArray out;

        Pair(FloatArray in, FloatArray out) {
            this.in = in;
            this.out = out;
        }

        void twice() {
            for (@Parallel int i = 0; i < out.getSize(); i++) {
                out.set(i, 2 * in.get(i));
            }
        }
    }

    DataFeatures(int size) {
        this.size = size;
        side = (int) Math.sqrt(size);
        values = Workload.random(size, 1);
    }

    static void twiceArray(float[] in, float[] out) {
        for (@Parallel int i = 0; i < out.length; i++) {
            out[i] = 2 * in[i];
        }
    }

    static void twiceRows(float[][] in, float[][] out, int side) {
        for (@Parallel int y = 0; y < side; y++) {
            for (@Parallel int x = 0; x < side; x++) {
                out[y][x] = 2 * in[y][x];
            }
        }
    }

    static void twiceHalves(HalfFloatArray in, HalfFloatArray out) {
        for (@Parallel int i = 0; i < out.getSize(); i++) {
            out.set(i, HalfFloat.add(in.get(i), in.get(i)));
        }
    }

    static void twiceVectors(VectorFloat4 in, VectorFloat4 out) {
        for (@Parallel int i = 0; i < out.getLength(); i++) {
            out.set(i, Float4.add(in.get(i), in.get(i)));
        }
    }

    static void twiceMatrix(Matrix2DFloat in, Matrix2DFloat out) {
        for (@Parallel int y = 0; y < out.getNumRows(); y++) {
            for (@Parallel int x = 0; x < out.getNumColumns(); x++) {
                out.set(y, x, 2 * in.get(y, x));
            }
        }
    }

    static void twiceImage(ImageFloat in, ImageFloat out) {
        for (@Parallel int y = 0; y < out.Y(); y++) {
            for (@Parallel int x = 0; x < out.X(); x++) {
                out.set(x, y, 2 * in.get(x, y));
            }
        }
    }

    static void count(KernelContext context, FloatArray in, IntArray bins) {
        context.atomicAdd(bins, (int) (in.get(context.globalIdx) * BINS), 1);
    }

    Feature javaArrays() {
        float[] in = values.toHeapArray(), out = new float[size];
        return Feature.executing(uploading(in).task("t", DataFeatures::twiceArray, in, out).transferToHost(EVERY_EXECUTION, out),
                doubled(size, i -> out[i]));
    }

    Feature rows() {
        float[] flat = values.toHeapArray();
        float[][] in = new float[side][], out = new float[side][side];
        Arrays.setAll(in, y -> Arrays.copyOfRange(flat, y * side, (y + 1) * side));
        return Feature.executing(uploading(in).task("t", DataFeatures::twiceRows, in, out, side)
                .transferToHost(EVERY_EXECUTION, (Object) out), doubled(side * side, i -> out[i / side][i % side]));
    }

    Feature fields() {
        Pair pair = new Pair(values, new FloatArray(size));
        return Feature.executing(uploading(pair).task("t", pair::twice).transferToHost(EVERY_EXECUTION, pair),
                doubled(size, pair.out::get));
    }

    Feature halves() {
        HalfFloatArray in = new HalfFloatArray(size), out = new HalfFloatArray(size);
        for (int i = 0; i < size; i++) {
            in.set(i, new HalfFloat(values.get(i)));
        }
        return Feature.executing(uploading(in).task("t", DataFeatures::twiceHalves, in, out).transferToHost(EVERY_EXECUTION, out),
                Workload.near(size, i -> out.get(i).getFloat32(), i -> 2 * values.get(i), 1e-3));
    }

    Feature vectors() {
        VectorFloat4 in = new VectorFloat4(values), out = new VectorFloat4(size / 4);
        return Feature.executing(uploading(in).task("t", DataFeatures::twiceVectors, in, out).transferToHost(EVERY_EXECUTION, out),
                doubled(size / 4 * 4, i -> out.get(i / 4).get(i % 4)));
    }

    Feature matrix() {
        Matrix2DFloat in = new Matrix2DFloat(side, side, values), out = new Matrix2DFloat(side, side);
        return Feature.executing(uploading(in).task("t", DataFeatures::twiceMatrix, in, out).transferToHost(EVERY_EXECUTION, out),
                doubled(side * side, i -> out.get(i / side, i % side)));
    }

    Feature image() {
        ImageFloat in = new ImageFloat(side, side, values), out = new ImageFloat(side, side);
        return Feature.executing(uploading(in).task("t", DataFeatures::twiceImage, in, out).transferToHost(EVERY_EXECUTION, out),
                doubled(side * side, i -> out.get(i % side, i / side)));
    }

    Feature atomics() {
        IntArray bins = new IntArray(BINS);
        int[] expected = new int[BINS];
        for (int i = 0; i < size; i++) {
            expected[(int) (values.get(i) * BINS)]++;
        }
        TaskGraph graph = uploading(values).transferToDevice(EVERY_EXECUTION, bins)
                .task("t", DataFeatures::count, new KernelContext(), values, bins).transferToHost(EVERY_EXECUTION, bins);
        GridScheduler grid = new GridScheduler("data.t", new WorkerGrid1D(size));
        return Feature.executing(new TornadoExecutionPlan(graph.snapshot()).withGridScheduler(grid),
                () -> Arrays.equals(expected, bins.toHeapArray()));
    }

    Feature get() {
        double[] total = new double[1];
        double expected = new Loops(false).fold(size, values::get, Double::sum);
        return Feature.onHost(() -> total[0] = sum(values), Workload.near(1, i -> total[0], i -> expected, 1e-9));
    }

    Feature set() {
        FloatArray out = new FloatArray(size);
        return Feature.onHost(() -> number(out), Workload.near(size, out::get, i -> (float) i, 0));
    }

    Feature fromArray() {
        float[] heap = values.toHeapArray();
        FloatArray[] copy = new FloatArray[1];
        return Feature.onHost(() -> copy[0] = FloatArray.fromArray(heap), Workload.near(size, i -> copy[0].get(i), i -> heap[i], 0));
    }

    Feature toHeapArray() {
        float[][] copy = new float[1][];
        return Feature.onHost(() -> copy[0] = values.toHeapArray(), Workload.near(size, i -> copy[0][i], values::get, 0));
    }

    private static double sum(FloatArray array) {
        double sum = 0;
        for (int i = 0; i < array.getSize(); i++) {
            sum += array.get(i);
        }
        return sum;
    }

    private static void number(FloatArray array) {
        for (int i = 0; i < array.getSize(); i++) {
            array.set(i, i);
        }
    }

    private static TaskGraph uploading(Object in) {
        return new TaskGraph("data").transferToDevice(EVERY_EXECUTION, in);
    }

    private BooleanSupplier doubled(int count, IntToDoubleFunction actual) {
        return Workload.near(count, actual, i -> 2 * values.get(i), 0);
    }
}
