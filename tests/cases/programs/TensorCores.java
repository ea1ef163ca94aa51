// The tensor-core calls give the product in every format, with two warps in a group and sums carried through a loop.
// expect: offload
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.EVERY_EXECUTION;
import static uk.ac.manchester.tornado.api.enums.MMAShape.M16N8K16;
import static uk.ac.manchester.tornado.api.enums.MMAShape.M16N8K32;

import java.util.function.IntUnaryOperator;

import uk.ac.manchester.tornado.api.GridScheduler;
import uk.ac.manchester.tornado.api.KernelContext;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.WorkerGrid1D;
import uk.ac.manchester.tornado.api.common.TornadoFunctions.Task3;
import uk.ac.manchester.tornado.api.types.BFloat16;
import uk.ac.manchester.tornado.api.types.FP8;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;

public class TensorCores {
    private static final int WORDS_OF_A = 128;
    private static final int WORDS_OF_B = 64;
    private static final int STEPS = 2;

    private interface Step<T> {
        T add(int[] a, int[] b, T sums);
    }

    private static <T> T accumulate(KernelContext context, IntArray words, T zeros, Step<T> step) {
        int[] a = context.allocateIntLocalArray(WORDS_OF_A);
        int[] b = context.allocateIntLocalArray(WORDS_OF_B);
        T sums = zeros;
        for (int base = 0; base < words.getSize(); base += WORDS_OF_A + WORDS_OF_B) {
            a[context.localIdx] = words.get(base + context.localIdx);
            a[64 + context.localIdx] = words.get(base + 64 + context.localIdx);
            b[context.localIdx] = words.get(base + WORDS_OF_A + context.localIdx);
            context.localBarrier();
            sums = step.add(a, b, sums);
            context.localBarrier();
        }
        return sums;
    }

    private static void inFloats(KernelContext context, IntArray words, FloatArray out, Step<float[]> step) {
        context.mmaStore(accumulate(context, words, context.mmaFragment(0), step), out, context.localIdx / 32 * 16, 0, 8);
    }

    private static void halves(KernelContext c, IntArray words, FloatArray out) {
        inFloats(c, words, out, (a, b, sums) -> c.mma(c.mmaLoadA(a, 16), c.mmaLoadB(b, 16), sums, M16N8K16));
    }

    private static void brainFloats(KernelContext c, IntArray words, FloatArray out) {
        inFloats(c, words, out, (a, b, sums) -> c.mmaBF16(c.mmaLoadA(a, 16), c.mmaLoadB(b, 16), sums, M16N8K16));
    }

    private static void smallFloats(KernelContext c, IntArray words, FloatArray out) {
        inFloats(c, words, out,
                (a, b, sums) -> c.mmaFP8E5M2(c.mmaLoadAFP8(a, 32), c.mmaLoadBFP8(b, 32), sums, M16N8K32));
    }

    private static void bytes(KernelContext c, IntArray words, FloatArray out) {
        int[] total = accumulate(c, words, c.mmaFragmentInt(0),
                (a, b, sums) -> c.mmaInt8(c.mmaLoadAInt8(a, 32), c.mmaLoadBInt8(b, 32), sums, M16N8K32));
        c.mmaStore(new float[] {total[0], total[1], total[2], total[3]}, out, c.localIdx / 32 * 16, 0, 8);
    }

    private static int a(int m, int k) {
        return (m * m + 5 * k + m * k) % 13 - 6;
    }

    private static int b(int k, int n) {
        return (k * k + 3 * n + k * n) % 11 - 5;
    }

    private static void put(IntArray words, int address, int size, int bits) {
        words.set(address / 4, words.get(address / 4) | (bits & (1 << 8 * size) - 1) << 8 * (address % 4));
    }

    private static void check(String format, int size, IntUnaryOperator encode,
            Task3<KernelContext, IntArray, FloatArray> kernel) throws Exception {
        int depth = 32 / size;
        IntArray words = new IntArray(STEPS * (WORDS_OF_A + WORDS_OF_B));
        for (int k = 0; k < STEPS * depth; k++) {
            int base = k / depth * 4 * (WORDS_OF_A + WORDS_OF_B);
            int at = k % depth * size;
            for (int m = 0; m < 16; m++) {
                put(words, base + 32 * m + at, size, encode.applyAsInt(a(m, k)));
            }
            for (int n = 0; n < 8; n++) {
                put(words, base + 4 * WORDS_OF_A + 16 * (at / 2) + 2 * n + at % 2, size, encode.applyAsInt(b(k, n)));
            }
        }
        FloatArray out = new FloatArray(2 * 16 * 8);
        WorkerGrid1D grid = new WorkerGrid1D(64);
        grid.setLocalWork(64, 1, 1);
        TaskGraph graph = new TaskGraph(format)
                .transferToDevice(EVERY_EXECUTION, words)
                .task("product", kernel, new KernelContext(), words, out)
                .transferToHost(EVERY_EXECUTION, out);
        try (TornadoExecutionPlan plan = new TornadoExecutionPlan(graph.snapshot())) {
            plan.withGridScheduler(new GridScheduler(format + ".product", grid)).execute();
        }
        for (int i = 0; i < out.getSize(); i++) {
            int expected = 0;
            for (int k = 0; k < STEPS * depth; k++) {
                expected += a(i / 8 % 16, k) * b(k, i % 8);
            }
            if (out.get(i) != expected) {
                throw new AssertionError(format + "[" + i + "]: expected " + expected + ", got " + out.get(i));
            }
        }
    }

    public static void main(String[] args) throws Exception {
        check("half", 2, Float::floatToFloat16, TensorCores::halves);
        check("bfloat16", 2, BFloat16::bf16FromFloat, TensorCores::brainFloats);
        check("e5m2", 1, FP8::e5m2FromFloat, TensorCores::smallFloats);
        check("int8", 1, value -> value, TensorCores::bytes);
        System.out.println("ok");
    }
}
