package fuzz;

import static uk.ac.manchester.tornado.api.enums.DataTransferMode.EVERY_EXECUTION;
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.FIRST_EXECUTION;
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.UNDER_DEMAND;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import uk.ac.manchester.tornado.api.ImmutableTaskGraph;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.TornadoExecutionResult;
import uk.ac.manchester.tornado.api.TornadoRuntime;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.common.TornadoDevice;
import uk.ac.manchester.tornado.api.common.TornadoFunctions.Task3;
import uk.ac.manchester.tornado.api.runtime.TornadoRuntimeProvider;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;

/**
 * Draws random plans and checks them against a model in which every graph has a plain copy of each array.
 * Arguments: the first seed, the number of plans, and {@code mixed} to spread tasks over all devices.
 */
public final class PlanFuzzer {
    private static final int ARRAYS = 4;
    private static final int UNDECLARED = -1;
    private static final List<Task3<IntArray, IntArray, Knob>> TASKS = List.of(
            PlanFuzzer::blend, PlanFuzzer::blend, PlanFuzzer::overwrite, PlanFuzzer::everyThird, PlanFuzzer::mirror, PlanFuzzer::total);
    private static final Task3<IntArray, IntArray, Knob> ON_HOST = PlanFuzzer::spell;

    /** A field that the host changes between executions. */
    static final class Knob {
        int value = 3;
    }

    private record Step(Task3<IntArray, IntArray, Knob> code, int from, int to) {}

    /** The model of one graph. A consumed array has no copy here: it is the first graph's. */
    private static final class Model {
        final int[] uploads = new int[ARRAYS];
        final boolean[] downloads = new boolean[ARRAYS], consumed = new boolean[ARRAYS], used = new boolean[ARRAYS], written = new boolean[ARRAYS];
        final IntArray[] copies = new IntArray[ARRAYS];
        final List<Step> steps = new ArrayList<>();
    }

    static void blend(IntArray from, IntArray to, Knob knob) {
        for (@Parallel int i = 0; i < to.getSize(); i++) {
            to.set(i, to.get(i) * 3 + from.get(i) + i);
        }
    }

    static void overwrite(IntArray from, IntArray to, Knob knob) {
        for (@Parallel int i = 0; i < to.getSize(); i++) {
            to.set(i, from.get(i) * 5 + knob.value);
        }
    }

    static void everyThird(IntArray from, IntArray to, Knob knob) {
        for (@Parallel int i = 0; i < to.getSize(); i += 3) {
            to.set(i, from.get(i) - 1);
        }
    }

    static void mirror(IntArray from, IntArray to, Knob knob) {
        for (@Parallel int i = 0; i < to.getSize() / 2; i++) {
            to.set(i, from.get(from.getSize() - 1 - i));
        }
    }

    static void total(IntArray from, IntArray to, Knob knob) {
        int sum = knob.value;
        for (@Parallel int i = 0; i < from.getSize(); i++) {
            sum += from.get(i);
        }
        to.set(0, sum);
    }

    static void spell(IntArray from, IntArray to, Knob knob) {
        to.set(0, to.get(0) + String.valueOf(from.get(0)).hashCode());
    }

    private final SplittableRandom random;
    private final Knob knob = new Knob();
    private final IntArray[] actual = new IntArray[ARRAYS], expected = new IntArray[ARRAYS];
    private final List<Model> models = new ArrayList<>();
    private final StringBuilder story = new StringBuilder();

    private PlanFuzzer(long seed) {
        random = new SplittableRandom(seed);
        int length = new int[] {1, 7, 64, 1000, 70_000}[random.nextInt(5)];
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
        for (int count = 1 + random.nextInt(4); count > 0; count--) {
            int code = random.nextInt(20) == 0 ? -1 : random.nextInt(TASKS.size());
            Step step = new Step(code < 0 ? ON_HOST : TASKS.get(code), random.nextInt(ARRAYS), random.nextInt(ARRAYS));
            graph.task("t" + model.steps.size(), step.code, actual[step.from], actual[step.to], knob);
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
        model.consumed[a] = !models.isEmpty() && models.getFirst().used[a] && random.nextInt(3) == 0;
        model.uploads[a] = model.consumed[a] ? UNDECLARED : new int[] {UNDECLARED, FIRST_EXECUTION, EVERY_EXECUTION}[random.nextInt(3)];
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
            step.code.apply(copyIn(model, step.from), copyIn(model, step.to), knob);
            ownerOf(model, step.to).written[step.to] = true;
            if (step.code == ON_HOST && model.downloads[step.from] && model.uploads[step.from] == UNDECLARED) {
                ownerOf(model, step.from).written[step.from] = true; // Plain Java is taken to write its pure outputs.
            }
        }
        for (int a = 0; a < ARRAYS; a++) {
            if (model.downloads[a] && ownerOf(model, a).written[a]) {
                expected[a] = copy(copyIn(model, a));
            }
        }
    }

    private void executeAll(TornadoExecutionPlan plan) {
        story.append("\n  execute all");
        plan.withAllGraphs().execute();
        models.forEach(this::execute);
    }

    private void act(TornadoExecutionPlan plan) {
        int a = random.nextInt(ARRAYS), index = random.nextInt(actual[a].getSize()), g = random.nextInt(models.size());
        switch (random.nextInt(8)) {
            case 0, 1 -> {
                story.append("\n  host writes array ").append(a);
                actual[a].set(index, 77);
                expected[a].set(index, 77);
            }
            case 2 -> knob.value++;
            case 3 -> executeAll(plan);
            case 4 -> {
                story.append("\n  free");
                plan.withAllGraphs().freeDeviceMemory();
                models.forEach(model -> Arrays.fill(model.copies, null));
                executeAll(plan);
            }
            default -> {
                story.append("\n  execute g").append(g);
                TornadoExecutionResult result = plan.withGraph(g).execute();
                execute(models.get(g));
                if (models.get(g).used[a] && random.nextBoolean()) {
                    story.append(" and fetch array ").append(a);
                    result.transferToHost(actual[a]);
                    expected[a] = copy(copyIn(models.get(g), a));
                }
            }
        }
    }

    private void run(List<TornadoDevice> devices) throws Exception {
        ImmutableTaskGraph[] graphs = new ImmutableTaskGraph[1 + random.nextInt(3)];
        Arrays.setAll(graphs, i -> drawGraph());
        try (TornadoExecutionPlan plan = new TornadoExecutionPlan(graphs)) {
            for (int t = 0; graphs.length == 1 && !devices.isEmpty() && t < models.getFirst().steps.size(); t++) {
                plan.withDevice("g0.t" + t, devices.get(random.nextInt(devices.size())));
            }
            executeAll(plan);
            for (int actions = 12; actions > 0; actions--) {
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
            PlanFuzzer fuzzer = new PlanFuzzer(seed);
            try {
                fuzzer.run(devices);
            } catch (Exception e) {
                failed++;
                System.out.println("seed " + seed + ": " + e + "\n  " + fuzzer.story);
            }
        }
        System.out.println((count - failed) + " passed, " + failed + " failed");
        System.exit(failed == 0 ? 0 : 1);
    }
}
