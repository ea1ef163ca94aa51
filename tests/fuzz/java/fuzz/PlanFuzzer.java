package fuzz;

import static uk.ac.manchester.tornado.api.enums.DataTransferMode.EVERY_EXECUTION;
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.FIRST_EXECUTION;
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.UNDER_DEMAND;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import uk.ac.manchester.tornado.api.DataRange;
import uk.ac.manchester.tornado.api.ImmutableTaskGraph;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.TornadoExecutionResult;
import uk.ac.manchester.tornado.api.TornadoRuntime;
import uk.ac.manchester.tornado.api.common.TornadoDevice;
import uk.ac.manchester.tornado.api.runtime.TornadoRuntimeProvider;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;

/**
 * Draws random plans and checks them against a model in which every graph has a plain copy of each array.
 * Arguments: the first seed, the number of plans, and {@code mixed} to spread tasks over all devices.
 */
public final class PlanFuzzer {
    private static final int ARRAYS = 4;
    private static final int UNDECLARED = -1;
    /** Around the sizes from which arrays are pinned, used in place, and streamed. */
    private static final int[] LENGTHS = {1, 7, 7, 64, 64, 64, 1000, 1000, 1000, 1000, 5000, 5000, 40_000, 70_000, 70_000, 70_000};
    private static final int STREAMED_LENGTH = 600_001;

    private record Step(int code, int from, int to) {}

    /** The model of one graph. A consumed array has no copy here: it is the first graph's. */
    private static final class Model {
        final int[] uploads = new int[ARRAYS];
        final boolean[] downloads = new boolean[ARRAYS], consumed = new boolean[ARRAYS], used = new boolean[ARRAYS], written = new boolean[ARRAYS];
        final IntArray[] copies = new IntArray[ARRAYS];
        final List<Step> steps = new ArrayList<>();
    }

    private final SplittableRandom random;
    private final PlanTasks.Knob knob = new PlanTasks.Knob();
    private final List<TornadoDevice> devices;
    /** Every array is uploaded at each execution, so that neither batches nor a change of device can show. */
    private final boolean reloads;
    private final IntArray[] actual = new IntArray[ARRAYS], expected = new IntArray[ARRAYS];
    private final List<Model> models = new ArrayList<>();
    private final StringBuilder story = new StringBuilder();

    private PlanFuzzer(long seed, List<TornadoDevice> devices) {
        this.devices = devices;
        random = new SplittableRandom(seed);
        reloads = random.nextInt(3) == 0;
        int length = random.nextInt(60) == 0 ? STREAMED_LENGTH : LENGTHS[random.nextInt(LENGTHS.length)];
        for (int a = 0; a < ARRAYS; a++) {
            actual[a] = IntArray.fromArray(random.ints(length).toArray());
            expected[a] = copy(actual[a]);
        }
        story.append("length ").append(length);
    }

    private static IntArray copy(IntArray array) {
        return IntArray.fromArray(array.toHeapArray());
    }

    private ImmutableTaskGraph drawGraph() {
        Model model = new Model();
        TaskGraph graph = new TaskGraph("g" + models.size()).transferToDevice(EVERY_EXECUTION, knob);
        boolean isCuttable = random.nextInt(reloads ? 2 : 6) == 0;
        for (int count = 1 + random.nextInt(4); count > 0; count--) {
            int code = random.nextInt(20) == 0 ? PlanTasks.ON_HOST : random.nextInt(isCuttable ? PlanTasks.CUTTABLE : PlanTasks.ON_HOST);
            Step step = new Step(code, random.nextInt(ARRAYS), random.nextInt(ARRAYS));
            graph.task("t" + model.steps.size(), PlanTasks.ALL.get(code), actual[step.from], actual[step.to], knob);
            model.steps.add(step);
            model.used[step.from] = model.used[step.to] = true;
            story.append("\n  g%d: task %d from %d to %d".formatted(models.size(), code, step.from, step.to));
        }
        for (int a = 0; a < ARRAYS; a++) {
            if (model.used[a]) {
                declare(graph, model, a);
            }
        }
        models.add(model);
        return graph.snapshot();
    }

    private void declare(TaskGraph graph, Model model, int a) {
        model.consumed[a] = !reloads && !models.isEmpty() && models.getFirst().used[a] && random.nextInt(3) == 0;
        model.uploads[a] = reloads ? EVERY_EXECUTION : model.consumed[a] ? UNDECLARED : new int[] {UNDECLARED, FIRST_EXECUTION, EVERY_EXECUTION}[random.nextInt(3)];
        model.downloads[a] = random.nextBoolean();
        if (model.consumed[a]) {
            graph.consumeFromDevice("g0", actual[a]);
        } else if (model.uploads[a] != UNDECLARED) {
            graph.transferToDevice(model.uploads[a], actual[a]);
        }
        if (model.downloads[a]) {
            graph.transferToHost(EVERY_EXECUTION, actual[a]);
        }
        if (!model.downloads[a] || models.isEmpty()) {
            graph.transferToHost(UNDER_DEMAND, actual[a]);
        }
        story.append("\n  g%d: array %d upload %d consumed %b download %b".formatted(models.size(), a, model.uploads[a], model.consumed[a], model.downloads[a]));
    }

    private Model ownerOf(Model model, int a) {
        return model.consumed[a] ? models.getFirst() : model;
    }

    private IntArray copyIn(Model model, int a) {
        return ownerOf(model, a).copies[a];
    }

    private void execute(Model model) {
        for (int a = 0; a < ARRAYS; a++) {
            if (model.used[a] && !model.consumed[a] && (model.copies[a] == null || model.uploads[a] == EVERY_EXECUTION)) {
                model.copies[a] = copy(expected[a]);
                model.written[a] = false;
            }
        }
        for (Step step : model.steps) {
            PlanTasks.ALL.get(step.code).apply(copyIn(model, step.from), copyIn(model, step.to), knob);
            ownerOf(model, step.to).written[step.to] = true;
            if (step.code == PlanTasks.ON_HOST && model.downloads[step.from] && model.uploads[step.from] == UNDECLARED) {
                ownerOf(model, step.from).written[step.from] = true; // Plain Java is taken to write its pure outputs.
            }
        }
        for (int a = 0; a < ARRAYS; a++) {
            if (model.downloads[a] && ownerOf(model, a).written[a]) {
                expected[a] = copy(copyIn(model, a));
            }
        }
    }

    /** Returns null if the model and the plan both threw. What the devices then hold is unspecified, so it is dropped. */
    private TornadoExecutionResult execute(TornadoExecutionPlan plan, List<Model> selected) {
        Throwable wanted = Target.thrownBy(() -> selected.forEach(this::execute));
        try {
            TornadoExecutionResult result = plan.execute();
            if (wanted != null) {
                throw new IllegalStateException("the plan did not throw " + wanted);
            }
            return result;
        } catch (ArithmeticException thrown) {
            if (wanted == null) {
                throw thrown;
            }
            compare();
            knob.value++;
            free(plan);
            return null;
        }
    }

    private void executeAll(TornadoExecutionPlan plan) {
        story.append("\n  execute all");
        execute(plan.withAllGraphs(), models);
    }

    private void free(TornadoExecutionPlan plan) {
        story.append("\n  free");
        plan.withAllGraphs().freeDeviceMemory();
        models.forEach(model -> Arrays.fill(model.copies, null));
        executeAll(plan);
    }

    private void executeOne(TornadoExecutionPlan plan, int g, int a, int index) {
        story.append("\n  execute g").append(g);
        TornadoExecutionResult result = execute(plan.withGraph(g), List.of(models.get(g)));
        if (result == null || !models.get(g).used[a] || random.nextBoolean()) {
            return;
        }
        int first = random.nextBoolean() ? 0 : index;
        story.append(" and fetch array %d from %d on".formatted(a, first));
        if (first == 0) {
            result.transferToHost(actual[a]);
        } else {
            result.transferToHost(new DataRange(actual[a]).withOffset(first).withSize(actual[a].getSize() - first));
        }
        for (int i = first; i < actual[a].getSize(); i++) {
            expected[a].set(i, copyIn(models.get(g), a).get(i));
        }
    }

    private void place(TornadoExecutionPlan plan) {
        for (int g = 0; g < models.size() && !devices.isEmpty(); g++) {
            boolean staysTogether = random.nextBoolean();
            int device = random.nextInt(devices.size());
            for (int t = 0; t < models.get(g).steps.size(); t++, device = staysTogether ? device : random.nextInt(devices.size())) {
                story.append("\n  g%d.t%d on device %d".formatted(g, t, device));
                plan.withDevice("g" + g + ".t" + t, devices.get(device));
            }
        }
    }

    private void reconfigure(TornadoExecutionPlan plan) {
        if (random.nextBoolean()) {
            place(plan);
        } else {
            int bytes = Math.max(4, actual[0].getSize() * 4 / (1 + random.nextInt(9)) + random.nextInt(9));
            story.append("\n  batches of %d bytes".formatted(bytes));
            plan.withAllGraphs().withBatch(bytes + "B");
        }
    }

    private void act(TornadoExecutionPlan plan) {
        int a = random.nextInt(ARRAYS), index = random.nextInt(actual[a].getSize()), g = random.nextInt(models.size());
        switch (random.nextInt(reloads ? 12 : 10)) {
            case 0, 1 -> {
                story.append("\n  host writes array ").append(a);
                actual[a].set(index, 77);
                expected[a].set(index, 77);
            }
            case 2 -> story.append("\n  knob ").append(++knob.value);
            case 3, 4 -> executeAll(plan);
            case 5 -> free(plan);
            case 10, 11 -> reconfigure(plan);
            default -> executeOne(plan, g, a, index);
        }
    }

    private void run() throws Exception {
        ImmutableTaskGraph[] graphs = new ImmutableTaskGraph[1 + random.nextInt(3)];
        Arrays.setAll(graphs, i -> drawGraph());
        try (TornadoExecutionPlan plan = new TornadoExecutionPlan(graphs)) {
            place(plan);
            executeAll(plan);
            for (int actions = 16; actions > 0; actions--) {
                compare();
                act(plan);
            }
        }
        compare();
    }

    private void compare() {
        for (int a = 0; a < ARRAYS; a++) {
            int at = Arrays.mismatch(expected[a].toHeapArray(), actual[a].toHeapArray());
            if (at >= 0) {
                throw new IllegalStateException("array %d[%d] is %d, not %d".formatted(a, at, actual[a].get(at), expected[a].get(at)));
            }
        }
    }

    public static void main(String[] args) {
        List<TornadoDevice> devices = new ArrayList<>();
        TornadoRuntime runtime = TornadoRuntimeProvider.getTornadoRuntime();
        for (int backend = 0; args.length > 2 && backend < runtime.getNumBackends(); backend++) {
            devices.addAll(runtime.getBackend(backend).getAllDevices());
        }
        long first = Long.parseLong(args[0]);
        int count = Integer.parseInt(args[1]), failed = 0;
        for (long seed = first; seed < first + count; seed++) {
            PlanFuzzer fuzzer = new PlanFuzzer(seed, devices);
            try {
                fuzzer.run();
            } catch (Exception e) {
                failed++;
                System.out.println("seed " + seed + ": " + e + "\n  " + fuzzer.story);
            }
        }
        System.out.println((count - failed) + " passed, " + failed + " failed");
        System.exit(failed == 0 ? 0 : 1);
    }
}
