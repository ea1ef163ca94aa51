import static uk.ac.manchester.tornado.api.enums.DataTransferMode.*;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.common.TornadoFunctions.Task5;

/**
 * Looks for cliffs: times each of AwkwardTasks as a task and as plain Java. Beyond what an empty task takes in the same graph, and
 * 10 microseconds, none may take more than twice as long as Java. Run it with --hotspot. Usage: Awkward places | [NAME[=SIZE]...]
 */
public final class Awkward {
    private record Entry(String name, int size, Task5<int[], float[], int[], float[], Integer> task) {}

    private record Data(int[] keys, float[] x, int[] out, float[] y, int n) {
        static Data of(int n) {
            SplittableRandom random = new SplittableRandom(1);
            int[] keys = new int[n];
            for (int i = 1; i < n; i++) {
                int other = random.nextInt(i);
                keys[i] = keys[other];
                keys[other] = i;
            }
            return new Data(keys, PlainJava.floats(n, 1), new int[n], new float[n], n);
        }

        TornadoExecutionPlan plan(String name, Task5<int[], float[], int[], float[], Integer> task) {
            return new TornadoExecutionPlan(new TaskGraph(name).transferToDevice(FIRST_EXECUTION, keys, x, out, y)
                    .task("t", task, keys, x, out, y, n).transferToHost(UNDER_DEMAND, out, y).snapshot());
        }
    }

    private static final int LONG = 1 << 18;
    private static final double SLACK_MS = 0.01;
    private static final double SECONDS = 0.05;

    private static final List<Entry> ENTRIES = List.of(
            new Entry("chase", LONG, AwkwardTasks::chase),
            new Entry("listrank", LONG, AwkwardTasks::listRank),
            new Entry("unionfind", LONG, AwkwardTasks::unionFind),
            new Entry("hashinsert", LONG, AwkwardTasks::hashInsert),
            new Entry("queuesearch", LONG, AwkwardTasks::queueSearch),
            new Entry("lexer", LONG, AwkwardTasks::lexer),
            new Entry("checksum", LONG, AwkwardTasks::checksum),
            new Entry("runlengths", LONG, AwkwardTasks::runLengths),
            new Entry("risingstack", LONG, AwkwardTasks::risingStack),
            new Entry("merge", LONG, AwkwardTasks::merge),
            new Entry("floatsum", LONG, AwkwardTasks::floatSum),
            new Entry("smoothing", LONG, AwkwardTasks::smoothing),
            new Entry("tridiagonal", LONG, AwkwardTasks::tridiagonal),
            new Entry("pendulum", LONG, AwkwardTasks::pendulum),
            new Entry("shuffle", LONG, AwkwardTasks::shuffle),
            new Entry("insertionsort", 2000, AwkwardTasks::insertionSort),
            new Entry("recursion", 25, AwkwardTasks::recursion),
            new Entry("normalize", LONG, AwkwardTasks::normalize),
            new Entry("falselyparallel", LONG, AwkwardTasks::falselyParallel),
            new Entry("fourchunks", LONG, AwkwardTasks::fourChunks),
            new Entry("threewalks", LONG, AwkwardTasks::threeWalks),
            new Entry("twochannels", LONG, AwkwardTasks::twoChannels),
            new Entry("eightorbits", LONG, AwkwardTasks::eightOrbits),
            new Entry("lastonehashes", LONG, AwkwardTasks::lastOneHashes),
            new Entry("narrowstencil", 5000, AwkwardTasks::narrowStencil),
            new Entry("narrowtable", 80_000, AwkwardTasks::narrowTable),
            new Entry("slowspread", 1000, AwkwardTasks::slowSpread),
            new Entry("sieve", 20_000, AwkwardTasks::sieve),
            new Entry("selectionsort", 1000, AwkwardTasks::selectionSort),
            new Entry("onebin", LONG, AwkwardTasks::oneBin),
            new Entry("earlyexit", LONG, AwkwardTasks::earlyExit),
            new Entry("shortsmoothing", 1000, AwkwardTasks::smoothing),
            new Entry("shortchase", 200, AwkwardTasks::chase),
            new Entry("tinysum", 100, AwkwardTasks::runningSum),
            new Entry("tinysort", 100, AwkwardTasks::librarySort),
            new Entry("tinyscale", 8, AwkwardTasks::scale));

    private static void empty(int[] keys, float[] x, int[] out, float[] y, int n) {
        out[0] = n;
    }

    private static double medianMs(Runnable job) {
        Job.medianMs(job, 3 * SECONDS);
        return Job.medianMs(job, SECONDS);
    }

    /** Prints its row, and returns whether all is well. */
    private static boolean measure(Entry entry, int n, double emptyMs) throws Exception {
        Data java = Data.of(n), ours = Data.of(n);
        double javaMs = medianMs(() -> entry.task.apply(java.keys, java.x, java.out, java.y, n));
        try (TornadoExecutionPlan plan = ours.plan(entry.name, entry.task)) {
            plan.execute().transferToHost(ours.out, ours.y);
            double ms = medianMs(plan::execute);
            boolean isRight = Arrays.equals(java.out, ours.out) && Arrays.equals(java.y, ours.y);
            String verdict = !isRight ? "WRONG" : ms <= emptyMs + SLACK_MS + 2 * javaMs ? "ok" : "CLIFF";
            System.out.printf(Locale.ROOT, "%s,%d,%.4f,%.4f,%s,%s%n", entry.name, n, javaMs, ms, plan.getDevice(0).getDeviceType(), verdict);
            return verdict.equals("ok");
        }
    }

    /** Compiles each task and runs none. */
    private static void printPlaces() throws Exception {
        for (Entry entry : ENTRIES) {
            try (TornadoExecutionPlan plan = Data.of(entry.size).plan(entry.name, entry.task)) {
                System.out.println(entry.name + "," + plan.withPreCompilation().getDevice(0).getDeviceType());
            }
        }
    }

    public static void main(String[] args) throws Exception {
        if (List.of(args).equals(List.of("places"))) {
            printPlaces();
            return;
        }
        System.out.println("workload,size,java_ms,task_ms,ran_on,verdict");
        double emptyMs;
        try (TornadoExecutionPlan plan = Data.of(1).plan("empty", Awkward::empty)) {
            emptyMs = medianMs(plan::execute);
            System.out.printf(Locale.ROOT, "empty,1,0,%.4f,%s,ok%n", emptyMs, plan.getDevice(0).getDeviceType());
        }
        boolean isWell = true;
        for (Entry entry : ENTRIES) {
            int size = Job.pickedSize(List.of(args), entry.name, entry.size);
            isWell &= size < 0 || measure(entry, size, emptyMs);
        }
        System.exit(isWell ? 0 : 1);
    }
}
