package fuzz;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import uk.ac.manchester.tornado.api.GridScheduler;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.WorkerGrid;
import uk.ac.manchester.tornado.api.enums.DataTransferMode;

/** Where generated tasks run: on a back end, by its name, on the "default" device, or in the race checker's "evaluator". */
final class Target {
    private static final String PASSES = "  passes: ";

    final String name;
    /** How many graphs each pass has changed. */
    final Map<String, Integer> passCounts = new TreeMap<>();
    private int graphs;

    interface Action {
        void run() throws Exception;
    }

    Target(String name) {
        this.name = name;
    }

    static Throwable thrownBy(Action action) {
        try {
            action.run();
            return null;
        } catch (Exception | Error e) {
            return e;
        }
    }

    /** Returns what an execution threw. A bailout or a report of a race counts as that. */
    Throwable run(Generated task, Data data, int executions) {
        // The runtime prints equal reports once, so each graph has its own name.
        String graph = name + graphs++;
        boolean isNamed = !name.equals("default") && !name.equals("evaluator");
        if (isNamed) {
            System.setProperty(graph + ".device", name);
        }
        System.setProperty("tornado.recover.bailout", "false");
        // A task that is slow on a GPU would otherwise test the CPU.
        System.getProperties().putIfAbsent("tornado.disabledPasses", "move-serial-tasks");
        System.setProperty("tornado.debug", "true");
        System.setProperty("tornado.checkRaces", String.valueOf(name.equals("evaluator")));
        PrintStream errors = System.err;
        ByteArrayOutputStream reports = new ByteArrayOutputStream();
        System.setErr(new PrintStream(reports));
        Throwable thrown = thrownBy(() -> execute(new TaskGraph(graph), task, data, executions));
        System.setErr(errors);
        System.clearProperty(graph + ".device");

        String text = reports.toString();
        text.lines().filter(line -> line.startsWith(PASSES)).flatMap(line -> Arrays.stream(line.substring(PASSES.length()).split(", "))).distinct()
                .forEach(pass -> passCounts.merge(pass, 1, Integer::sum));
        return text.contains("race: ") ? new AssertionError(text.substring(text.indexOf("race: "))) : thrown;
    }

    private static void execute(TaskGraph graph, Generated task, Data data, int executions) throws Exception {
        graph.transferToDevice(DataTransferMode.FIRST_EXECUTION, data.inputs()).transferToDevice(DataTransferMode.FIRST_EXECUTION, data.outputs());
        task.addTo(graph, data);
        try (TornadoExecutionPlan plan = new TornadoExecutionPlan(graph.transferToHost(DataTransferMode.EVERY_EXECUTION, data.outputs()).snapshot())) {
            WorkerGrid grid = task.grid(data.n, data.m);
            if (grid != null) {
                plan.withGridScheduler(new GridScheduler(graph.getTaskGraphName() + ".task0", grid));
            }
            for (int execution = 0; execution < executions; execution++) {
                plan.execute();
            }
        }
    }
}
