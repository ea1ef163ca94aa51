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
import java.util.concurrent.TimeUnit;

/** Runs Bench under Landspout and under other commands, one process a figure, and prints a Markdown table. */
public final class Compare {
    private static final String USAGE = """
            Usage: Compare [options] small|large [classic|everyday|NAME[=SIZE]]...
              --options "A B"   options for Landspout's tornado
              --baselines       add plain Java and parallel streams
              --peer "COMMAND"  add a peer: a command that takes -cp JAR CLASS ARGUMENTS. Of several, the best counts""";
    private static final int SECONDS_PER_PROCESS = 120;

    private final List<String> ours = new ArrayList<>(List.of(System.getProperty("tornado.home") + "/bin/tornado",
            "-Dtornado.recover.bailout=false"));
    private final Map<String, List<List<String>>> rivals = new LinkedHashMap<>();
    private final Map<String, List<Double>> speedUps = new LinkedHashMap<>();
    private final List<Catalogue.Choice> choices;

    private Compare(Iterator<String> args) {
        List<String> picks = new ArrayList<>();
        while (args.hasNext()) {
            String arg = args.next();
            switch (arg) {
                case "--options" -> ours.addAll(words(arg, args));
                case "--peer" -> rivals.computeIfAbsent("Peer", name -> new ArrayList<>()).add(words(arg, args));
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
        } catch (IllegalArgumentException | IOException e) {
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
        for (Catalogue.Choice choice : choices) {
            allRight &= printRow(choice);
        }
        System.out.println();
        speedUps.forEach(Compare::printSummary);
        return allRight;
    }

    private boolean printRow(Catalogue.Choice choice) throws Exception {
        double own = bestMs(List.of(ours), choice);
        StringBuilder row = new StringBuilder("| " + choice.entry().name() + " | " + choice.size() + " | " + text(own) + " |");
        for (var rival : rivals.entrySet()) {
            double theirs = bestMs(rival.getValue(), choice);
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

    /** Infinite if no command gives the right result. */
    private static double bestMs(List<List<String>> commands, Catalogue.Choice choice) throws Exception {
        double best = Double.POSITIVE_INFINITY;
        for (List<String> command : commands) {
            String prefix = choice.entry().name() + "," + choice.size() + ",";
            List<String> lines = runBench(command, choice);
            String row = lines.stream().filter(line -> line.startsWith(prefix)).findFirst().orElse(prefix + "no result");
            if (row.endsWith(",ok")) {
                best = Math.min(best, Double.parseDouble(row.split(",")[3]));
            } else {
                System.err.println(String.join(" ", command) + ": " + row);
            }
        }
        return best;
    }

    private static List<String> runBench(List<String> launcher, Catalogue.Choice choice)
            throws IOException, InterruptedException, URISyntaxException {
        List<String> command = new ArrayList<>(launcher);
        Path jar = Path.of(Bench.class.getProtectionDomain().getCodeSource().getLocation().toURI());
        command.addAll(List.of("-cp", jar.toString(), "Bench", "small", choice.entry().name() + "=" + choice.size()));
        Path log = Files.createTempFile("bench", ".log");
        try {
            Process process = new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile()).start();
            if (!process.waitFor(SECONDS_PER_PROCESS, TimeUnit.SECONDS)) {
                process.descendants().forEach(ProcessHandle::destroyForcibly);
                process.destroyForcibly().waitFor();
            }
            return Files.readAllLines(log, StandardCharsets.ISO_8859_1);
        } finally {
            Files.delete(log);
        }
    }
}
