import static uk.ac.manchester.tornado.api.enums.DataTransferMode.EVERY_EXECUTION;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.runtime.TornadoRuntimeProvider;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;

/**
 * Long runs on the default device, with every result checked. For each tenth of a run it prints the time of a step and
 * the memory in use. Arguments: any of {@code executions}, {@code dropped} and {@code threads}.
 */
public final class Endurance {
    private static final int TIMES = Integer.getInteger("endurance.times", 1);
    private static final int PARTS = 10;
    private static final int LENGTH = 4096;
    private static final int THREADS = 16;
    private static final int STEPS_PER_THREAD = 200;

    /** A plan that adds {@code amount} to each value, whenever it is executed. */
    private record Adder(IntArray values, int amount, TornadoExecutionPlan plan) {
        static Adder of(int amount) {
            IntArray values = new IntArray(LENGTH);
            TaskGraph graph = new TaskGraph("adder").transferToDevice(EVERY_EXECUTION, values)
                    .task("add", Endurance::add, values, amount).transferToHost(EVERY_EXECUTION, values);
            return new Adder(values, amount, new TornadoExecutionPlan(graph.snapshot()));
        }

        void expect(int executions) {
            for (int i : new int[] {0, executions % LENGTH, LENGTH - 1}) {
                if (values.get(i) != executions * amount) {
                    throw new IllegalStateException("element " + i + " is " + values.get(i) + " after " + executions + " times " + amount);
                }
            }
        }

        void executeAndCheck(int earlier) {
            plan.execute();
            expect(earlier + 1);
        }
    }

    static void add(IntArray values, int amount) {
        for (@Parallel int i = 0; i < values.getSize(); i++) {
            values.set(i, values.get(i) + amount);
        }
    }

    public static void main(String[] args) throws Exception {
        for (String run : args.length > 0 ? List.of(args) : List.of("executions", "dropped", "threads")) {
            switch (run) {
                case "executions" -> measure("Executions of one plan", 1_000_000 * TIMES, Adder.of(3)::executeAndCheck);
                case "dropped" -> measure("Plans that are never closed", 100_000 * TIMES, step -> Adder.of(step).executeAndCheck(0));
                case "threads" -> runThreads();
                default -> throw new IllegalArgumentException("the runs are executions, dropped and threads, not " + run);
            }
        }
    }

    private static void measure(String title, int steps, IntConsumer step) throws IOException {
        System.out.println(title + "\n| Steps | us a step | Host MB | GPU MB |\n|--:|--:|--:|--:|");
        for (int done = 0; done < steps;) {
            long start = System.nanoTime();
            for (int end = done + steps / PARTS; done < end; done++) {
                step.accept(done);
            }
            double micros = (System.nanoTime() - start) / 1e3 / (steps / PARTS);
            System.out.printf(Locale.ROOT, "| %d | %.2f | %d | %s |%n", done, micros, megabytes("VmRSS"), gpuMegabytes());
        }
    }

    /** Each thread runs a plan of its own and one that all share. */
    private static void runThreads() throws Exception {
        Adder shared = Adder.of(1);
        List<Callable<Void>> jobs = IntStream.range(0, THREADS).<Callable<Void>>mapToObj(thread -> () -> {
            Adder own = Adder.of(thread);
            for (int step = 0; step < STEPS_PER_THREAD; step++) {
                own.executeAndCheck(step);
                shared.plan().execute();
                Adder.of(step).executeAndCheck(0);
            }
            return null;
        }).toList();
        try (ExecutorService pool = Executors.newFixedThreadPool(THREADS)) {
            for (Future<Void> job : pool.invokeAll(jobs)) {
                job.get();
            }
        }
        shared.expect(THREADS * STEPS_PER_THREAD);
        System.out.println(THREADS + " threads with their own plans, new plans and a shared one: all results are right");
    }

    /** A field of proc_pid_status(5). */
    static long megabytes(String field) throws IOException {
        String line = Files.readAllLines(Path.of("/proc/self/status")).stream().filter(each -> each.startsWith(field)).findFirst().orElseThrow();
        return Long.parseLong(line.replaceAll("\\D", "")) / 1024;
    }

    /** As the driver counts it, for all processes. */
    private static String gpuMegabytes() throws IOException {
        if (!TornadoRuntimeProvider.getTornadoRuntime().getDefaultDevice().getPhysicalDevice().getDeviceName().contains("NVIDIA")) {
            return "";
        }
        Process query = new ProcessBuilder("nvidia-smi", "--query-gpu=memory.used", "--format=csv,noheader,nounits").start();
        return query.inputReader().readLine();
    }
}
