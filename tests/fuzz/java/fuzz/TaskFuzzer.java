package fuzz;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import uk.ac.manchester.tornado.api.GridScheduler;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.WorkerGrid;
import uk.ac.manchester.tornado.api.WorkerGrid1D;
import uk.ac.manchester.tornado.api.enums.DataTransferMode;

/** Compares generated tasks on the default device with plain Java, bit for bit. docs/testing.md has the commands. */
public final class TaskFuzzer {
    private static final int CELLS = Integer.getInteger("fuzz.cells", 20_000);
    private static final int INPUTS_PER_TASK = Integer.getInteger("fuzz.inputs", 2);

    private TaskFuzzer() {}

    public static void main(String[] args) throws Exception {
        System.setProperty("tornado.recover.bailout", "false");
        Path folder = Path.of(args[1]);
        long first = Long.parseLong(args[2]);
        int count = args.length > 3 ? Integer.parseInt(args[3]) : 1;
        if (args[0].equals("generate") || args[0].equals("all")) {
            Generator.compile(folder, first, count, Set.of());
        }
        switch (args[0]) {
            case "generate" -> { }
            case "run", "all" -> System.exit(run(folder, first, count) == 0 ? 0 : 1);
            case "digest" -> digest(folder, first, count);
            case "shrink" -> shrink(folder, first);
            default -> throw new IllegalArgumentException("the commands are generate, run, all, digest and shrink");
        }
    }

    private static int run(Path folder, long first, int count) throws Exception {
        Map<String, Integer> shapes = new TreeMap<>();
        int failed = 0;
        for (long seed = first; seed < first + count; seed++) {
            Generated task = Generator.load(folder, seed);
            shapes.merge(task.shape(), 1, Integer::sum);
            String fault = fault(task, seed);
            if (fault != null) {
                failed++;
                System.out.println("seed " + seed + " (" + task.shape() + "): " + fault);
            }
        }
        System.out.println(shapes + "\n" + (count - failed) + " passed, " + failed + " failed");
        return failed;
    }

    /** Prints what plain Java computes, to compare one JVM with another. */
    private static void digest(Path folder, long first, int count) throws Exception {
        for (long seed = first; seed < first + count; seed++) {
            Generated task = Generator.load(folder, seed);
            Data data = new Data(seed, CELLS);
            Throwable thrown = thrownBy(() -> task.runAsJava(data));
            System.out.println(seed + " " + Arrays.deepHashCode(data.outputBits()) + " " + (thrown == null ? "" : thrown.getClass()));
        }
    }

    private static String fault(Generated task, long seed) {
        for (int input = 0; input < INPUTS_PER_TASK; input++) {
            Data expected = new Data(seed * 31 + input, CELLS), actual = new Data(seed * 31 + input, CELLS);
            Throwable wanted = thrownBy(() -> task.runAsJava(expected));
            Throwable thrown = thrownBy(() -> offload(task, actual));
            String fault = kind(wanted) != kind(thrown) ? "threw " + thrown + ", not " + wanted : wanted == null ? actual.differenceFrom(expected) : null;
            if (fault != null) {
                return "n=%d m=%d k=%d: %s".formatted(actual.n, actual.m, actual.k, fault.substring(0, Math.min(fault.length(), 400)));
            }
        }
        return null;
    }

    /** Which array a task leaves first depends on the order of its iterations. */
    private static Class<?> kind(Throwable thrown) {
        return thrown == null ? null : thrown instanceof IndexOutOfBoundsException ? IndexOutOfBoundsException.class : thrown.getClass();
    }

    private interface Action {
        void run() throws Exception;
    }

    private static Throwable thrownBy(Action action) {
        try {
            action.run();
            return null;
        } catch (Exception | Error e) {
            return e;
        }
    }

    private static void offload(Generated task, Data d) throws Exception {
        TaskGraph graph = new TaskGraph("fuzz").transferToDevice(DataTransferMode.FIRST_EXECUTION, d.ia, d.ib, d.bytes, d.fa, d.fb, d.da, d.db, d.rows);
        task.addTo(graph.transferToDevice(DataTransferMode.FIRST_EXECUTION, d.outputs()), d);
        try (TornadoExecutionPlan plan = new TornadoExecutionPlan(graph.transferToHost(DataTransferMode.EVERY_EXECUTION, d.outputs()).snapshot())) {
            if (task.groupSize() > 0) {
                WorkerGrid grid = new WorkerGrid1D((d.n % 9 + 1) * task.groupSize());
                grid.setLocalWork(task.groupSize(), 1, 1);
                plan.withGridScheduler(new GridScheduler("fuzz.task", grid));
            }
            plan.execute();
        }
    }

    /** Leaves out every part that the fault does not need, largest first, and prints the rest. */
    private static void shrink(Path folder, long seed) throws Exception {
        Set<Integer> dropped = new HashSet<>();
        Choices whole = new Choices(seed, dropped);
        String best = Generator.source(seed, whole);
        String fault = null;
        for (int part = whole.partCount(); part >= 0; part--) {
            dropped.add(part);
            String source = Generator.source(seed, new Choices(seed, dropped));
            if (fault != null && source.equals(best)) {
                continue;
            }
            Path attempt = Files.createTempDirectory(Files.createDirectories(folder), "attempt");
            Generator.compile(attempt, seed, 1, dropped);
            String found = fault(Generator.load(attempt, seed), seed);
            if (found != null) {
                best = source;
                fault = found;
            } else if (fault == null) {
                throw new IllegalArgumentException("seed " + seed + " does not fail");
            } else {
                dropped.remove(part);
            }
        }
        System.out.println(best + fault);
    }
}
