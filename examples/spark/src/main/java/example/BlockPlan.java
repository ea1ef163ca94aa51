package example;

import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.spark.TaskContext;
import org.apache.spark.resource.ResourceInformation;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.annotations.Reduce;
import uk.ac.manchester.tornado.api.common.TornadoDevice;
import uk.ac.manchester.tornado.api.enums.DataTransferMode;
import uk.ac.manchester.tornado.api.runtime.TornadoRuntimeProvider;

/** A plan with its kernel and buffers. An executor keeps its plans from one partition to the next. */
final class BlockPlan implements AutoCloseable {
    private static final int BLOCK_SIZE = 1 << 18;
    private static final Map<TornadoDevice, Queue<BlockPlan>> IDLE = new ConcurrentHashMap<>();

    private final long[] first = new long[1];
    private final long[] sum = new long[1];
    private final TornadoExecutionPlan plan;
    private final Queue<BlockPlan> pool;

    static int steps(long number) {
        int steps = 0;
        for (; number != 1; steps++) {
            number = number % 2 == 0 ? number / 2 : 3 * number + 1;
        }
        return steps;
    }

    static void addSteps(long[] first, @Reduce long[] sum) {
        for (@Parallel int i = 0; i < BLOCK_SIZE; i++) {
            sum[0] += steps(first[0] + i);
        }
    }

    private BlockPlan(TornadoDevice device, Queue<BlockPlan> pool) {
        TaskGraph graph = new TaskGraph("collatz")
                .transferToDevice(DataTransferMode.EVERY_EXECUTION, first)
                .task("steps", BlockPlan::addSteps, first, sum)
                .transferToHost(DataTransferMode.EVERY_EXECUTION, sum);
        this.plan = new TornadoExecutionPlan(graph.snapshot()).withDevice(device);
        this.pool = pool;
    }

    /** A plan on the current Spark task's device. Closing it hands it back. */
    static BlockPlan borrow() {
        TornadoDevice device = assignedDevice();
        Queue<BlockPlan> pool = IDLE.computeIfAbsent(device, unused -> new ConcurrentLinkedQueue<>());
        BlockPlan idle = pool.poll();
        return idle != null ? idle : new BlockPlan(device, pool);
    }

    /** With spark.task.resource.gpu.amount set, Spark names a GPU by its index. Back end 0 is CUDA where it exists. */
    private static TornadoDevice assignedDevice() {
        ResourceInformation gpus = TaskContext.get().resourcesJMap().get("gpu");
        return gpus == null ? TornadoRuntimeProvider.getTornadoRuntime().getDefaultDevice()
                : TornadoExecutionPlan.getDevice(0, Integer.parseInt(gpus.addresses()[0]));
    }

    long stepsIn(int block) {
        first[0] = firstNumber(block);
        sum[0] = 0;
        plan.execute();
        return sum[0];
    }

    static long stepsInJava(int block) {
        long[] sum = {0};
        addSteps(new long[] {firstNumber(block)}, sum);
        return sum[0];
    }

    private static long firstNumber(int block) {
        return (long) block * BLOCK_SIZE + 1;
    }

    @Override
    public void close() {
        pool.add(this);
    }
}
