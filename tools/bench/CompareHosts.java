import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** Runs HostWork on Landspout's VM and on HotSpot, one process a run, and prints the best times as a Markdown table. */
public final class CompareHosts {
    private static final int RUNS = 3;
    private static final double TICKS_PER_SECOND = 100;

    /** From start to exit. Processor time includes the threads that compile and collect. */
    private record Run(double elapsed, double processor, String checksum) {
        Run best(Run other) {
            return new Run(Math.min(elapsed, other.elapsed), Math.min(processor, other.processor), checksum);
        }
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        System.out.println("| Work | Landspout, s | HotSpot, s | Ratio | Landspout, CPU s | HotSpot, CPU s | Ratio |");
        System.out.println("|---|--:|--:|--:|--:|--:|--:|");
        for (String name : args.length > 0 ? List.of(args) : HostWork.NAMES) {
            Run ours = run("landspout", name);
            Run theirs = run("hotspot", name);
            for (int i = 1; i < RUNS; i++) {
                ours = ours.best(run("landspout", name));
                theirs = theirs.best(run("hotspot", name));
            }
            if (!ours.checksum().equals(theirs.checksum())) {
                throw new IllegalStateException(name + " gives " + ours.checksum() + ", not " + theirs.checksum());
            }
            System.out.printf(Locale.ROOT, "| %s | %.2f | %.2f | %.2f | %.2f | %.2f | %.2f |%n", name, ours.elapsed(),
                    theirs.elapsed(), ours.elapsed() / theirs.elapsed(), ours.processor(), theirs.processor(),
                    ours.processor() / theirs.processor());
        }
    }

    private static Run run(String vm, String name) throws IOException, InterruptedException {
        List<String> command = List.of(System.getProperty("tornado.home") + "/bin/tornado", "--vm=" + vm, "-cp",
                System.getProperty("java.class.path"), "HostWork", name);
        double processorBefore = childrenSeconds();
        long start = System.nanoTime();
        Process process = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        if (process.waitFor() != 0) {
            throw new IOException(command + " failed");
        }
        return new Run((System.nanoTime() - start) / 1e9, childrenSeconds() - processorBefore, output.strip());
    }

    /** The fields cutime and cstime of proc_pid_stat(5). */
    private static double childrenSeconds() throws IOException {
        String status = Files.readString(Path.of("/proc/self/stat"));
        String[] fields = status.substring(status.lastIndexOf(')') + 2).split(" ");
        return (Long.parseLong(fields[13]) + Long.parseLong(fields[14])) / TICKS_PER_SECOND;
    }
}
