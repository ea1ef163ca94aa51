// A prebuilt kernel and a library call share a graph's arrays with Java tasks. A device that has neither says so.
// expect: offload
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.EVERY_EXECUTION;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.Consumer;

import uk.ac.manchester.tornado.api.AccessorParameters;
import uk.ac.manchester.tornado.api.GridScheduler;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.WorkerGrid1D;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.common.Access;
import uk.ac.manchester.tornado.api.enums.TornadoVMBackendType;
import uk.ac.manchester.tornado.api.runtime.TornadoRuntimeProvider;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;
import uk.ac.manchester.tornado.api.types.arrays.TornadoNativeArray;
import uk.ac.manchester.tornado.cublas.CuBlas;

public class ExternalTasks {
    private static final String OPENCL = """
            __kernel void scale(__global long* sizes, __constant uchar* constants, __local uchar* locals,
                                __global int* atomics, __global uchar* in, __global uchar* out, float factor) {
              size_t i = get_global_id(0);
              ((__global float*)(out + HEADER))[i] = factor * ((__global float*)(in + HEADER))[i];
            }""";
    private static final String PTX = """
            .visible .entry s_t_scale_floats(.param .u64 sizes, .param .u64 in, .param .u64 out, .param .f32 factor) {
              .reg .b64 %from, %to; .reg .b32 %i, %group, %size; .reg .f32 %x, %f;
              ld.param.u64 %from, [in]; ld.param.u64 %to, [out]; ld.param.f32 %f, [factor];
              mov.u32 %i, %tid.x; mov.u32 %group, %ctaid.x; mov.u32 %size, %ntid.x; mad.lo.u32 %i, %group, %size, %i;
              mad.wide.u32 %from, %i, 4, %from; mad.wide.u32 %to, %i, 4, %to;
              ld.global.f32 %x, [%from+HEADER]; mul.rn.f32 %x, %x, %f; st.global.f32 [%to+HEADER], %x;
              ret;
            }""";

    private static final FloatArray IN = new FloatArray(4);
    private static final FloatArray OUT = new FloatArray(4);

    private static void increment(FloatArray values) {
        for (@Parallel int i = 0; i < values.getSize(); i++) {
            values.set(i, values.get(i) + 1);
        }
    }

    /** The external task triples its input. Later executions may replay the first. */
    private static void run(Consumer<TaskGraph> addExternal) throws Exception {
        TaskGraph graph = new TaskGraph("s").transferToDevice(EVERY_EXECUTION, IN).task("before", ExternalTasks::increment, IN);
        addExternal.accept(graph);
        graph.task("after", ExternalTasks::increment, OUT).transferToHost(EVERY_EXECUTION, OUT);
        try (TornadoExecutionPlan plan = new TornadoExecutionPlan(graph.snapshot())) {
            plan.withGridScheduler(new GridScheduler("s.t", new WorkerGrid1D(4)));
            for (int round = 0; round < 5; round++) {
                IN.init(round);
                IN.set(3, 10);
                plan.execute();
                float most = 3 * (round + 1) + 1;
                if (!Arrays.equals(OUT.toHeapArray(), new float[] {most, most, most, 34})) {
                    throw new AssertionError("round " + round + " gave " + Arrays.toString(OUT.toHeapArray()));
                }
            }
        }
    }

    private static void check(boolean isPossible, String refusal, Consumer<TaskGraph> addExternal) throws Exception {
        try {
            run(addExternal);
        } catch (RuntimeException error) {
            if (String.valueOf(error.getMessage()).contains(refusal)) {
                return;
            }
            throw error;
        }
        if (!isPossible) {
            throw new AssertionError("expected a refusal: " + refusal);
        }
    }

    public static void main(String[] args) throws Exception {
        TornadoVMBackendType backend = TornadoRuntimeProvider.getTornadoRuntime().getDefaultDevice().getTornadoVMBackend();
        boolean isCuda = backend == TornadoVMBackendType.CUDA;
        boolean runsFile = isCuda || backend == TornadoVMBackendType.OPENCL;
        Path file = Files.createTempFile("scale", isCuda ? ".ptx" : ".cl");
        AccessorParameters parameters = new AccessorParameters(3);
        parameters.set(0, IN, Access.READ_ONLY);
        parameters.set(1, OUT, Access.WRITE_ONLY);
        parameters.set(2, 3f, Access.READ_ONLY);
        try {
            Files.writeString(file, (isCuda ? PTX : OPENCL).replace("HEADER", Long.toString(TornadoNativeArray.ARRAY_HEADER)));
            check(runsFile, "cannot run .cl files", graph -> graph.prebuiltTask("t", "scale", file.toString(), parameters));
        } finally {
            Files.delete(file);
        }

        FloatArray identity = FloatArray.fromElements(1, 0, 0, 1);
        check(isCuda, isCuda ? "cannot load cuBLAS" : "needs a CUDA device", graph -> graph
                .transferToDevice(EVERY_EXECUTION, identity)
                .libraryTask("t", CuBlas::cublasSgemmTF32, 0, 0, 2, 2, 2, 3f, IN, 2, identity, 2, 0f, OUT, 2));
        System.out.println("ok");
    }
}
