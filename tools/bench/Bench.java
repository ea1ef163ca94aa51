import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.BooleanSupplier;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.TornadoExecutionResult;

/** Times plan.execute() as a user sees it (wall clock), checks each result, and prints CSV. */
public final class Bench {
    private static final String USAGE = """
            Usage: Bench small|large [classic|everyday|unseen|features|newer|tilecalls|NAME[=SIZE]]...
              -Dbench.mode=plan|graph|java|streams   graph: withCUDAGraph(); java, streams: the baselines
              -Dbench.seconds=0.4                    of warm-up, and again of measurement; 0 only checks
              -Dbench.lock=FILE                      take turns on the device with other processes that name FILE""";
    private static final String MODE = System.getProperty("bench.mode", "plan");
    private static final double SECONDS = Double.parseDouble(System.getProperty("bench.seconds", "0.4"));
    private static final String LOCK = System.getProperty("bench.lock");

    private Bench() {}

    public static void main(String[] args) {
        List<Catalogue.Choice> choices;
        try {
            choices = Catalogue.choose(List.of(args));
        } catch (IllegalArgumentException e) {
            System.err.println("Bench: " + e.getMessage() + "\n" + USAGE);
            System.exit(2);
            return;
        }
        boolean allRight = true;
        System.out.println("workload,size,first_ms,median_ms,check");
        for (Catalogue.Choice choice : choices) {
            String row = measure(choice);
            allRight &= row.endsWith(",ok");
            System.out.println(choice.entry().name() + "," + choice.size() + "," + row);
            System.gc();
        }
        System.exit(allRight ? 0 : 1);
    }

    private static String measure(Catalogue.Choice choice) {
        try {
            Subject work = choice.entry().make().apply(choice.size());
            return LOCK == null ? measure(work) : measureInTurn(work);
        } catch (Exception | AssertionError e) {
            return ",,failed: " + e.toString().lines().findFirst().orElseThrow().replace(',', ';');
        }
    }

    private static String measure(Subject subject) throws Exception {
        return switch (subject) {
            case Workload work -> measureInMode(work);
            case Feature feature -> measureFeature(feature);
        };
    }

    @SuppressWarnings("try")
    private static String measureFeature(Feature feature) throws Exception {
        try (TornadoExecutionPlan closed = feature.plan()) {
            return measureAction(feature.use(), feature.check());
        }
    }

    private static String measureInMode(Workload work) throws Exception {
        return switch (MODE) {
            case "plan", "graph" -> measurePlan(work);
            case "java", "streams" -> measureAction(() -> work.java().accept(new Loops(MODE.equals("streams"))), work.check());
            default -> throw new IllegalArgumentException("there is no mode " + MODE);
        };
    }

    private static String measureInTurn(Subject work) throws Exception {
        // A tiny plan starts the driver and the compiler, which would otherwise take up most of the turn.
        try (TornadoExecutionPlan plan = new TornadoExecutionPlan(Streaming.saxpy(64).graph().snapshot())) {
            plan.execute();
        }
        try (FileChannel turn = FileChannel.open(Path.of(LOCK), StandardOpenOption.WRITE)) {
            turn.lock();
            return measure(work);
        }
    }

    private static String measurePlan(Workload work) throws Exception {
        try (TornadoExecutionPlan plan = new TornadoExecutionPlan(work.graph().snapshot())) {
            if (work.grid() != null) {
                plan.withGridScheduler(work.grid());
            }
            if (MODE.equals("graph")) {
                plan.withCUDAGraph();
            }
            long start = System.nanoTime();
            TornadoExecutionResult first = plan.execute();
            double firstMs = millisSince(start);
            if (work.resident() != null) {
                first.transferToHost(work.resident());
            }
            return checkAndRepeat(work.check(), firstMs, plan::execute);
        }
    }

    private static String measureAction(Runnable action, BooleanSupplier check) {
        long start = System.nanoTime();
        action.run();
        return checkAndRepeat(check, millisSince(start), action);
    }

    private static String checkAndRepeat(BooleanSupplier check, double firstMs, Runnable execution) {
        String verdict = check.getAsBoolean() ? "ok" : "WRONG";
        medianMs(execution); // warm-up
        return String.format(Locale.ROOT, "%.1f,%.6f,%s", firstMs, medianMs(execution), verdict);
    }

    private static double medianMs(Runnable execution) {
        double[] times = new double[20_000];
        long end = System.nanoTime() + (long) (SECONDS * 1e9);
        int runs = 0;
        while (runs < (SECONDS > 0 ? 3 : 1) || (runs < times.length && System.nanoTime() < end)) {
            long start = System.nanoTime();
            execution.run();
            times[runs++] = millisSince(start);
        }
        Arrays.sort(times, 0, runs);
        return times[runs / 2];
    }

    private static double millisSince(long start) {
        return (System.nanoTime() - start) / 1e6;
    }
}
