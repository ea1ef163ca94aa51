import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/** Runs Bench under Landspout and under other commands, one process a figure, and prints a Markdown table. */
public final class Compare {
    private static final String USAGE = """
            Usage: Compare [options] small|large [classic|everyday|unseen|features|newer|tilecalls|NAME[=SIZE]]...
              --options "A B"   options for Landspout's tornado
              --baselines       add plain Java and parallel streams
              --peer "COMMAND"  add a peer: a command that takes -cp JAR CLASS ARGUMENTS. Of several, the best counts
              --seconds S       of warm-up, and again of measurement, per figure (default: 0.4)
              --jobs N          prepare N processes at once; they take turns on the device. For a GPU and many cores""";
    private static final int SECONDS_PER_PROCESS = 120;

    private record Row(Catalogue.Choice choice, Future<Double> own, Map<String, List<Future<Double>>> rivals) {}

    private final List<String> ours = new ArrayList<>(List.of(System.getProperty("tornado.home") + "/bin/tornado",
            "-Dtornado.recover.bailout=false"));
    private final Map<String, List<List<String>>> rivals = new LinkedHashMap<>();
    private final Map<String, List<Double>> speedUps = new LinkedHashMap<>();
    private final List<String> benchOptions = new ArrayList<>();
    private final List<Catalogue.Choice> choices;
    private int jobs = 1;

    private Compare(Iterator<String> args) {
        List<String> picks = new ArrayList<>();
        while (args.hasNext()) {
            String arg = args.next();
            switch (arg) {
                case "--options" -> ours.addAll(words(arg, args));
                case "--peer" -> rivals.computeIfAbsent("Peer", name -> new ArrayList<>()).add(words(arg, args));
                case "--seconds" -> benchOptions.add("-Dbench.seconds=" + Double.parseDouble(words(arg, args).get(0)));
                case "--jobs" -> jobs = Integer.parseInt(words(arg, args).get(0));
                case "--baselines" -> {
                    rivals.put("Java", List.of(List.of(ours.get(0), "--hotspot", "-Dbench.mode=java")));
                    rivals.put("Streams", List.of(List.of(ours.get(0), "--hotspot", "-Dbench.mode=streams")));
                }
                default -> picks.add(arg);
            }
        }
        choices = Catalogue.choose(picks);
        rivals.keySet().forEach(rival -> speedUps.put(rival, new ArrayList<>()));
    }

    public static void main(String[] args) throws Exception {
        try {
            System.exit(new Compare(List.of(args).iterator()).printTable() ? 0 : 1);
        } catch (IllegalArgumentException | ExecutionException e) {
            System.err.println("Compare: " + e.getMessage() + "\n" + USAGE);
            System.exit(2);
        }
    }

    private static List<String> words(String option, Iterator<String> args) {
        if (!args.hasNext()) {
            throw new IllegalArgumentException(option + " needs a value");
        }
        return List.of(args.next().trim().split("\\s+"));
    }

    private boolean printTable() throws Exception {
        System.out.print("| Workload | Size | Landspout, ms |");
        rivals.keySet().forEach(rival -> System.out.print(" " + rival + ", ms | Speed-up |"));
        System.out.println("\n|---" + "|--:".repeat(2 + 2 * rivals.size()) + "|");
        boolean allRight = true;
        Path lock = Files.createTempFile("bench", ".lock");
        try (ExecutorService pool = Executors.newFixedThreadPool(jobs)) {
            if (jobs > 1) {
                benchOptions.add("-Dbench.lock=" + lock);
            }
            for (Row row : choices.stream().map(choice -> start(choice, pool)).toList()) {
                allRight &= printRow(row);
            }
        } finally {
            Files.delete(lock);
        }
        System.out.println();
        speedUps.forEach(Compare::printSummary);
        return allRight;
    }

    private Row start(Catalogue.Choice choice, ExecutorService pool) {
        Future<Double> own = pool.submit(() -> medianMs(ours, choice));
        Map<String, List<Future<Double>>> others = new LinkedHashMap<>();
        rivals.forEach((rival, commands) -> others.put(rival,
                commands.stream().map(command -> pool.submit(() -> medianMs(command, choice))).toList()));
        return new Row(choice, own, others);
    }

    private boolean printRow(Row figures) throws Exception {
        Catalogue.Choice choice = figures.choice;
        double own = figures.own.get();
        StringBuilder row = new StringBuilder("| " + choice.entry().name() + " | " + choice.size() + " | " + text(own) + " |");
        for (var rival : figures.rivals.entrySet()) {
            double theirs = Double.POSITIVE_INFINITY;
            for (Future<Double> figure : rival.getValue()) {
                theirs = Math.min(theirs, figure.get());
            }
            boolean comparable = Double.isFinite(own) && Double.isFinite(theirs);
            row.append(" " + text(theirs) + " | " + (comparable ? text(theirs / own) + "x" : "") + " |");
            if (comparable) {
                speedUps.get(rival.getKey()).add(theirs / own);
            }
        }
        System.out.println(row);
        return Double.isFinite(own);
    }

    private static void printSummary(String rival, List<Double> ratios) {
        double[] sorted = ratios.stream().mapToDouble(ratio -> ratio).sorted().toArray();
        if (sorted.length > 0) {
            double mean = Math.exp(Arrays.stream(sorted).map(Math::log).average().orElseThrow());
            double median = (sorted[sorted.length / 2] + sorted[(sorted.length - 1) / 2]) / 2;
            System.out.println("Against " + rival + ", over " + sorted.length + " workloads: geometric mean " + text(mean)
                    + "x, median " + text(median) + "x, lowest " + text(sorted[0]) + "x.");
        }
    }

    private static String text(double value) {
        return Double.isFinite(value) ? String.format(Locale.ROOT, value >= 100 ? "%.0f" : "%.3g", value) : "failed";
    }

    /** Infinite unless the result is right. */
    private double medianMs(List<String> command, Catalogue.Choice choice) throws Exception {
        String prefix = choice.entry().name() + "," + choice.size() + ",";
        String row = runBench(command, choice).stream().filter(line -> line.startsWith(prefix)).findFirst()
                .orElse(prefix + "no result");
        if (row.endsWith(",ok")) {
            return Double.parseDouble(row.split(",")[3]);
        }
        System.err.println(String.join(" ", command) + ": " + row);
        return Double.POSITIVE_INFINITY;
    }

    private List<String> runBench(List<String> launcher, Catalogue.Choice choice)
            throws IOException, InterruptedException, URISyntaxException {
        List<String> command = new ArrayList<>(launcher);
        Path jar = Path.of(Bench.class.getProtectionDomain().getCodeSource().getLocation().toURI());
        // TornadoVM's launcher takes no -D option directly, but every JVM reads this variable.
        String options = System.getenv().getOrDefault("JAVA_TOOL_OPTIONS", "") + " " + String.join(" ", benchOptions);
        command.addAll(List.of("-cp", jar.toString(), "Bench", "small", choice.entry().name() + "=" + choice.size()));
        Path log = Files.createTempFile("bench", ".log");
        try {
            ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
            builder.environment().put("JAVA_TOOL_OPTIONS", options);
            Process process = builder.start();
            if (!process.waitFor(SECONDS_PER_PROCESS + 10L * jobs, TimeUnit.SECONDS)) {
                process.descendants().forEach(ProcessHandle::destroyForcibly);
                process.destroyForcibly().waitFor();
            }
            return Files.readAllLines(log, StandardCharsets.ISO_8859_1);
        } finally {
            Files.delete(log);
        }
    }
}
