import static uk.ac.manchester.tornado.api.enums.DataTransferMode.EVERY_EXECUTION;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.IntFunction;
import java.util.spi.ToolProvider;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.common.TornadoFunctions.Task2;

/**
 * How the first execution grows with the size of a method or a graph. It writes each program, runs it in a new process
 * without the kernel cache, and checks the result. Arguments: kinds of program, and options for {@code tornado}.
 */
public final class Scaling {
    private static final int LENGTH = 1024;
    private static final int TASKS_PER_CLASS = 250;
    private static final int[] METHOD_SIZES = {10, 100, 1000};
    private static final int[] GRAPH_SIZES = {50, 500, 5000};

    /** In these templates, # stands for a part's number. */
    private record Kind(String name, int[] sizes, IntFunction<List<String>> tasks) {
        static Kind ofMethod(String name, String frame, String part) {
            return new Kind(name, METHOD_SIZES, size -> List.of(frame.replace("$", String.join("", repeat(part, size)))));
        }

        static Kind ofGraph(String name, String task) {
            return new Kind(name, GRAPH_SIZES, size -> repeat(task, size));
        }

        private static List<String> repeat(String template, int count) {
            return IntStream.rangeClosed(1, count).mapToObj(part -> template.replace("#", String.valueOf(part))).toList();
        }
    }

    private static final String LOOP = "for (@Parallel int i = 0; i < a.length; i++) { int v = a[i], w = b[i]; $ a[i] = v ^ w; }";
    private static final List<Kind> KINDS = List.of(
            Kind.ofMethod("arithmetic", LOOP, "v = v * 31 + (w ^ #); w += v >>> 7;\n"),
            Kind.ofMethod("branches", LOOP, "if (v > w) { v = v / 3 + #; } else { w -= b[a.length - 1 - i]; }\n"),
            Kind.ofMethod("checks", LOOP, "v += b[(v + #) & 1023];\n"),
            Kind.ofMethod("inner-loops", LOOP, "for (int j = 0; j < (w & 3); j++) v = v * 5 + #;\n"),
            Kind.ofMethod("calls", LOOP, "v = Scaling.mix(v, w + #);\n"),
            Kind.ofMethod("switch", LOOP.replace("$", "switch (w & 1023) { $ }"), "case #: v = v * 7 + w / #; break;\n"),
            Kind.ofMethod("fall-through", LOOP.replace("$", "switch (w & 1023) { $ }"), "case #: v = v * 7 + b[i] + #;\n"),
            Kind.ofMethod("parallel-loops", "$", "for (@Parallel int i = 0; i < a.length; i++) a[i] += b[i] ^ #;\n"),
            Kind.ofGraph("equal-tasks", LOOP.replace("$", "v += b[a.length - 1 - i];")),
            Kind.ofGraph("fusable-tasks", LOOP.replace("$", "v = v * 3 + #;")),
            Kind.ofGraph("distinct-tasks", LOOP.replace("$", "v += b[Math.abs(v / 2 + #) % 1000] / (w | 1); if (w == 0 && i > 0) throw new Error();")));

    public static int mix(int v, int w) {
        for (int round = 0; round < 5; round++) {
            if ((v & 7) == round) {
                return v + w;
            }
            v = v * 3 + 1;
        }
        return v - w;
    }

    public static void main(String[] args) throws Exception {
        List<String> options = Arrays.stream(args).filter(word -> word.startsWith("-")).toList();
        System.out.println("| Program | Sizes | First execution, ms | Added memory, MB |\n|---|--:|--:|--:|");
        for (Kind kind : KINDS) {
            if (args.length > options.size() && !List.of(args).contains(kind.name())) {
                continue;
            }
            List<String> times = new ArrayList<>(), memories = new ArrayList<>();
            for (int size : kind.sizes()) {
                String[] figures = run(kind.tasks().apply(size), options).split(" ");
                times.add(figures[0]);
                memories.add(figures[1]);
            }
            String sizes = Arrays.stream(kind.sizes()).mapToObj(String::valueOf).collect(Collectors.joining(" / "));
            System.out.println("| " + String.join(" | ", kind.name(), sizes, String.join(" / ", times), String.join(" / ", memories)) + " |");
        }
    }

    private static String source(List<String> tasks) {
        StringBuilder parts = new StringBuilder(), calls = new StringBuilder();
        for (int first = 0; first < tasks.size(); first += TASKS_PER_CLASS) {
            calls.append("Part").append(first).append(".addTo(tasks);\n");
            parts.append("class Part").append(first).append(" { static void addTo(java.util.List<Task2<int[], int[]>> tasks) {\n");
            List<String> own = tasks.subList(first, Math.min(first + TASKS_PER_CLASS, tasks.size()));
            IntStream.range(0, own.size()).forEach(task -> parts.append("tasks.add((a, b) -> t").append(task).append("(a, b));\n"));
            parts.append("}\n");
            IntStream.range(0, own.size()).forEach(task -> parts.append("static void t%d(int[] a, int[] b) { %s }\n".formatted(task, own.get(task))));
            parts.append("}\n");
        }
        return """
                import uk.ac.manchester.tornado.api.annotations.Parallel;
                import uk.ac.manchester.tornado.api.common.TornadoFunctions.Task2;
                class Program { public static void main(String[] args) throws Exception {
                var tasks = new java.util.ArrayList<Task2<int[], int[]>>();
                %sScaling.measure(tasks); } }
                %s""".formatted(calls, parts);
    }

    private static String run(List<String> tasks, List<String> options) throws IOException, InterruptedException {
        String home = System.getProperty("tornado.home"), jar = System.getProperty("java.class.path");
        Path folder = Files.createTempDirectory("scaling");
        try {
            Path file = Files.writeString(folder.resolve("Program.java"), source(tasks));
            ToolProvider.findFirst("javac").orElseThrow().run(System.out, System.err, "-g", "-cp", jar + ":" + home + "/share/java/tornado/tornado-api.jar", file.toString());
            List<String> command = new ArrayList<>(List.of(home + "/bin/tornado", "-Dtornado.cache.dir=", "-Dtornado.recover.bailout=false"));
            command.addAll(options);
            command.addAll(List.of("-cp", jar + ":" + folder, "Program"));
            Process process = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
            String figures = process.inputReader().readLine();
            if (process.waitFor() != 0) {
                throw new IOException(command + " failed");
            }
            return figures;
        } finally {
            try (Stream<Path> files = Files.walk(folder)) {
                files.sorted(Comparator.reverseOrder()).forEach(path -> path.toFile().delete());
            }
        }
    }

    private static void warmUp(int[] a, int[] b) {
        for (@Parallel int i = 0; i < a.length; i++) {
            a[i] -= b[i];
        }
    }

    /** In the new process. A first graph pays for starting the engine and the driver. */
    public static void measure(List<Task2<int[], int[]>> tasks) throws Exception {
        execute(List.of(Scaling::warmUp));
        long before = Endurance.megabytes("VmHWM");
        long nanos = execute(tasks);
        System.out.printf(Locale.ROOT, "%.0f %d%n", nanos / 1e6, Endurance.megabytes("VmHWM") - before);
    }

    private static long execute(List<Task2<int[], int[]>> tasks) throws Exception {
        int[] b = IntStream.range(0, LENGTH).map(i -> i * 0x9E3779B1 >> 9).toArray(), a = b.clone(), expected = b.clone();
        tasks.forEach(task -> task.apply(expected, b));
        long start = System.nanoTime();
        TaskGraph graph = new TaskGraph("scaling").transferToHost(EVERY_EXECUTION, a);
        for (int task = 0; task < tasks.size(); task++) {
            graph.task("t" + task, tasks.get(task), a, b);
        }
        try (TornadoExecutionPlan plan = new TornadoExecutionPlan(graph.snapshot())) {
            plan.execute();
        }
        long nanos = System.nanoTime() - start;
        if (!Arrays.equals(a, expected)) {
            throw new IllegalStateException("the result is not Java's");
        }
        return nanos;
    }
}
