package fuzz;

import static fuzz.PlanHost.ARRAYS;
import static fuzz.PlanHost.ARRAY_REFERENCES;
import static fuzz.PlanHost.CELLS;
import static fuzz.PlanHost.COUNT;
import static fuzz.PlanHost.DATA;
import static fuzz.PlanHost.REFERENCES;
import static fuzz.PlanHost.TAIL;
import static fuzz.PlanModel.UNDECLARED;
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.EVERY_EXECUTION;
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.FIRST_EXECUTION;
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.UNDER_DEMAND;

import fuzz.PlanModel.Rules;
import fuzz.PlanModel.Step;
import fuzz.PlanTasks.Kind;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.IntStream;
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
 * Draws random plans, and what the host does between their executions, and checks them against {@link PlanModel}.
 * Arguments: the first seed, the number of plans, and {@code mixed} to spread tasks over all devices.
 */
public final class PlanFuzzer {
    private static final int[] SMALL_LENGTHS = {2, 7, 64, 1000};
    /** On both sides of the sizes from which arrays are pinned and used in place. */
    private static final int[] LARGE_LENGTHS = {32_768, 32_769, 65_535, 65_536, 65_536, 70_000};
    /** Likewise for streaming, and for passing through more than one block. */
    private static final int[] HUGE_LENGTHS = {524_287, 524_288, 1_048_577};

    /** A graph, and its place in a plan. */
    private static final class Member {
        String name;
        PlanModel model;
        ImmutableTaskGraph snapshot;
        TornadoExecutionPlan plan;
        int index;
    }

    private final long seed;
    private final SplittableRandom random;
    private final List<TornadoDevice> devices;
    /** Every array is uploaded at each execution, so that a change of device cannot show. */
    private final boolean reloads;
    private final PlanHost actual = new PlanHost(), expected = new PlanHost();
    private final List<Member> members = new ArrayList<>();
    private final List<TornadoExecutionPlan> plans = new ArrayList<>();
    private final StringBuilder story = new StringBuilder();

    private PlanFuzzer(long seed, List<TornadoDevice> devices) {
        this.seed = seed;
        this.devices = devices;
        random = new SplittableRandom(seed);
        reloads = oneIn(5);
    }

    private boolean oneIn(int count) {
        return random.nextInt(count) == 0;
    }

    private int pick(int... choices) {
        return choices[random.nextInt(choices.length)];
    }

    private void tell(String format, Object... values) {
        story.append("\n  ").append(format.formatted(values));
    }

    private void onBothHosts(Consumer<PlanHost> change) {
        change.accept(actual);
        change.accept(expected);
    }

    /** An array in a closeable arena has no fixed address, so it travels as a Java array does. */
    private void drawData(Arena arena) {
        int length = pick(oneIn(100) ? HUGE_LENGTHS : oneIn(5) ? LARGE_LENGTHS : SMALL_LENGTHS);
        story.append("length ").append(length);
        for (int a = 0; a < ARRAYS; a++) {
            expected.arrays[a] = IntArray.fromArray(random.ints(a == TAIL ? length / 2 : length).toArray());
            int size = expected.arrays[a].getSize();
            actual.arrays[a] = oneIn(6) ? IntArray.fromSegmentShallow(arena.allocate(IntArray.ARRAY_HEADER + 4L * size, 16)) : new IntArray(size);
            actual.take(a, expected.arrays[a], 0);
        }
        if (oneIn(2)) {
            tell("enough cells for a column, though most are null");
            onBothHosts(host -> host.stage.cells = new PlanTasks.Cell[32]);
        }
        IntStream.range(0, REFERENCES).forEach(this::repoint);
    }

    private Step drawStep(boolean isCuttable, boolean mayUseJava) {
        if (!isCuttable && oneIn(8)) {
            return new Step(PlanTasks.KERNELS.getFirst(), TAIL, TAIL);
        }
        List<Kind> kinds = isCuttable ? PlanTasks.KERNELS.subList(0, PlanTasks.CUTTABLE) : mayUseJava && oneIn(3) ? PlanTasks.IN_JAVA : PlanTasks.KERNELS;
        return new Step(kinds.get(random.nextInt(kinds.size())), random.nextInt(TAIL), random.nextInt(TAIL));
    }

    /** Of a chain, in which an array that nothing downloads need not be stored. */
    private Step link(int from) {
        String name = oneIn(4) ? "mirror" : "overwrite";
        return new Step(PlanTasks.KERNELS.stream().filter(kind -> kind.name().equals(name)).findFirst().orElseThrow(), from, (from + 1) % TAIL);
    }

    /** Either every array is declared for the device, or none is. */
    private void drawRules(PlanModel model) {
        boolean declaresAll = reloads || !oneIn(3);
        PlanModel first = members.isEmpty() ? null : members.getFirst().model;
        model.stageRules.upload = reloads ? EVERY_EXECUTION : pick(UNDECLARED, declaresAll ? FIRST_EXECUTION : UNDECLARED, EVERY_EXECUTION);
        model.stageRules.downloads = (declaresAll || model.stageRules.upload == EVERY_EXECUTION) && oneIn(2);
        for (int a = 0; a < ARRAYS; a++) {
            Rules rules = model.rules[a];
            rules.consumes = !reloads && first != null && a != TAIL && first.rules[a].persists && oneIn(2);
            if (declaresAll && !rules.consumes) {
                rules.upload = reloads ? EVERY_EXECUTION : oneIn(10) ? UNDER_DEMAND : pick(FIRST_EXECUTION, EVERY_EXECUTION);
            }
            rules.downloads = (declaresAll || model.isArgument(a)) && oneIn(2);
            rules.persists = oneIn(4);
        }
        model.producer = first;
    }

    private void declare(TaskGraph graph, Rules rules, Object object) {
        if (rules.consumes && oneIn(4)) {
            graph.consumeFromDevice(members.getFirst().snapshot, object);
        } else if (rules.consumes) {
            graph.consumeFromDevice(members.getFirst().name, object);
        }
        if (rules.upload != UNDECLARED) {
            graph.transferToDevice(rules.upload, object);
        }
        if (rules.downloads) {
            graph.transferToHost(EVERY_EXECUTION, object);
        }
        if (rules.persists) {
            graph.persistOnDevice(object);
        }
    }

    private void drawGraph() {
        Member member = new Member();
        member.name = "g" + members.size() + "of" + seed;
        PlanModel model = new PlanModel(expected);
        member.model = model;
        TaskGraph graph = new TaskGraph(member.name);
        boolean isCuttable = oneIn(reloads ? 2 : 8), mayUseJava = oneIn(3), isChain = oneIn(4);
        for (int t = 0, count = 1 + random.nextInt(isCuttable ? 2 : 4), start = random.nextInt(TAIL); t < count; t++) {
            Step step = isChain && !oneIn(6) ? link((start + t) % TAIL) : drawStep(isCuttable, mayUseJava);
            graph.task("t" + t, step.kind().code(), actual.arrays[step.from()], actual.arrays[step.to()], actual.stage);
            model.steps.add(step);
            tell("g%d: %s from %d to %d", members.size(), step.kind().name(), step.from(), step.to());
        }
        drawRules(model);
        declare(graph, model.stageRules, actual.stage);
        tell("g%d: stage: %s", members.size(), model.stageRules);
        for (int a = 0; a < ARRAYS; a++) {
            declare(graph, model.rules[a], actual.arrays[a]);
            tell("g%d: array %d: %s", members.size(), a, model.rules[a]);
        }
        member.snapshot = graph.snapshot();
        members.add(member);
    }

    private void makePlan(List<Member> group) {
        tell("a plan of %d graphs", group.size());
        TornadoExecutionPlan plan = new TornadoExecutionPlan(group.stream().map(member -> member.snapshot).toArray(ImmutableTaskGraph[]::new));
        plans.add(plan);
        List<Rules> all = group.stream().flatMap(member -> List.of(member.model.rules).stream()).toList();
        for (Member member : group) {
            member.plan = plan;
            member.index = group.indexOf(member);
            member.model.hasConsumers = all.stream().anyMatch(rules -> rules.consumes);
            member.model.isAlone = group.size() == 1 && all.stream().noneMatch(rules -> rules.upload == UNDER_DEMAND);
        }
    }

    /** Returns null if the model and the plan both threw. What the devices then hold is unspecified, so it is dropped. */
    private TornadoExecutionResult execute(Member member) {
        tell("execute g%d", members.indexOf(member));
        Throwable wanted = Target.thrownBy(member.model::execute);
        TornadoExecutionResult[] result = {null};
        Throwable thrown = Target.thrownBy(() -> actual.runWithBias(() -> result[0] = member.plan.withGraph(member.index).execute()));
        if ((wanted != null || thrown != null) && !(wanted instanceof ArithmeticException && thrown instanceof ArithmeticException)) {
            throw new IllegalStateException("the plan threw " + thrown + ", and the model " + wanted);
        }
        compare();
        if (thrown != null) {
            // Plain Java turns the knob too, so that it may come round to the same exception for ever.
            int turns = 1 + random.nextInt(3);
            onBothHosts(host -> host.stage.knob += turns);
            free();
        }
        return result[0];
    }

    private void executeAll() {
        for (Member member : members) {
            if (execute(member) == null) {
                return;
            }
        }
    }

    private void free() {
        tell("free");
        plans.forEach(plan -> plan.withAllGraphs().freeDeviceMemory());
        members.forEach(member -> member.model.free());
        if (story.length() > 20_000) {
            throw new AlwaysThrows();
        }
        executeAll();
    }

    /** Ends a plan that has agreed with the model in all its exceptions. */
    private static final class AlwaysThrows extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    private void write(int datum) {
        int index = oneIn(2) ? 0 : random.nextInt(actual.get(datum).getSize()), value = random.nextInt(100);
        tell("host writes %d into datum %d at %d", value, datum, index);
        onBothHosts(host -> host.set(datum, index, value));
    }

    private void turn() {
        int cell = random.nextInt(CELLS);
        tell("host turns the knob, the bias and weight %d", cell);
        onBothHosts(host -> {
            host.stage.knob++;
            host.bias++;
            host.cells[cell].weight++;
        });
    }

    private void point(int reference, int datum) {
        tell("host points reference %d to %d", reference, datum);
        onBothHosts(host -> host.point(reference, datum));
    }

    private void repoint(int reference) {
        point(reference, oneIn(10) ? PlanHost.NULL : reference < ARRAY_REFERENCES ? random.nextInt(TAIL) : COUNT + 1 + random.nextInt(CELLS));
    }

    private void swap(int reference) {
        int first = actual.target(reference);
        point(reference, actual.target(reference ^ 1));
        point(reference ^ 1, first);
    }

    /** For other references and scalars than the next execution has. */
    private void precompile(Member member) {
        int reference = random.nextInt(REFERENCES), target = actual.target(reference);
        repoint(reference);
        tell("precompile g%d", members.indexOf(member));
        member.plan.withGraph(member.index).withPreCompilation();
        point(reference, target);
        turn();
    }

    private void executeAndFetch(Member member, int datum) {
        TornadoExecutionResult result = execute(member);
        if (result == null) {
            return;
        }
        if (oneIn(2)) {
            write(datum);
        }
        List<Integer> data = datum == COUNT ? IntStream.range(0, DATA).filter(actual::stageReaches).boxed().toList() : List.of(datum);
        if (!data.stream().allMatch(member.model::isSettled)) {
            return;
        }
        int size = actual.get(datum).getSize(), first = oneIn(3) ? random.nextInt(size) : 0;
        tell("fetch %s from %d on", data, first);
        if (first > 0) {
            result.transferToHost(new DataRange(actual.arrays[datum]).withOffset(first).withSize(size - first));
        } else {
            result.transferToHost(datum < ARRAYS ? actual.arrays[datum] : datum == COUNT ? actual.stage : actual.cells[datum - COUNT - 1]);
        }
        data.forEach(each -> member.model.fetch(each, first));
    }

    private void map(Member to, Member from, int array) {
        if (to.plan == from.plan && !reloads && from.model.isArgument(array) && from.model.hasValue(array)) {
            int offset = random.nextInt(2);
            tell("map the tail of g%d onto array %d of g%d at %d", members.indexOf(to), array, members.indexOf(from), offset);
            to.plan.mapOnDeviceMemoryRegion(actual.arrays[TAIL], actual.arrays[array], offset, from.index, to.index);
            to.model.mapTail(from.model, array, offset);
        }
    }

    private void place(Member member) {
        boolean staysTogether = oneIn(2);
        for (int t = 0, device = 0; t < member.model.steps.size() && !devices.isEmpty(); t++) {
            device = t > 0 && staysTogether ? device : random.nextInt(devices.size());
            tell("g%d.t%d on device %d", members.indexOf(member), t, device);
            member.plan.withDevice(member.name + ".t" + t, devices.get(device));
        }
    }

    private void batch(Member member) {
        int bytes = Math.max(4, actual.arrays[0].getSize() * 4 / (1 + random.nextInt(9)) + random.nextInt(9));
        tell("batches of %d bytes for g%d", bytes, members.indexOf(member));
        member.plan.withGraph(member.index).withBatch(bytes + "B");
        member.model.isBatched = true;
    }

    private Member anyMember() {
        return members.get(random.nextInt(members.size()));
    }

    private void act() {
        Member member = anyMember();
        switch (random.nextInt(reloads ? 23 : 21)) {
            case 0, 1, 2 -> write(random.nextInt(DATA));
            case 3 -> turn();
            case 4, 5 -> repoint(random.nextInt(REFERENCES));
            case 6, 7 -> swap(random.nextInt(REFERENCES));
            case 8 -> precompile(member);
            case 9 -> map(member, anyMember(), random.nextInt(TAIL));
            case 10 -> free();
            case 11, 12, 13 -> executeAll();
            case 14 -> IntStream.range(0, 3).forEach(round -> execute(member)); // Enough for a repetition.
            case 21 -> place(member);
            case 22 -> batch(member);
            default -> executeAndFetch(member, random.nextInt(DATA));
        }
        compare();
    }

    private void run() {
        try (Arena arena = Arena.ofConfined()) {
            drawData(arena);
            IntStream.range(0, pick(1, 1, 2, 3)).forEach(graph -> drawGraph());
            int split = oneIn(3) ? 1 : members.size();
            makePlan(members.subList(0, split));
            if (split < members.size()) {
                makePlan(members.subList(split, members.size()));
            }
            members.forEach(this::place);
            if (oneIn(4)) {
                precompile(anyMember());
            }
            executeAll();
            IntStream.range(0, 20).forEach(action -> act());
        } catch (AlwaysThrows e) {
            tell("no execution gets through");
        } finally {
            plans.forEach(plan -> plan.withAllGraphs().freeDeviceMemory());
        }
    }

    private void compare() {
        for (int datum = 0; datum < DATA; datum++) {
            IntArray got = actual.get(datum), wanted = expected.get(datum);
            int at = (int) Math.floorDiv(got.getSegment().mismatch(wanted.getSegment()), 4);
            if (at >= 0) {
                throw new IllegalStateException("datum %d[%d] is %d, not %d".formatted(datum, at, got.get(at), wanted.get(at)));
            }
        }
        if (!actual.uncopied().equals(expected.uncopied())) {
            throw new IllegalStateException("the host has " + actual.uncopied() + ", not " + expected.uncopied());
        }
    }

    public static void main(String[] args) {
        List<TornadoDevice> devices = new ArrayList<>();
        TornadoRuntime runtime = TornadoRuntimeProvider.getTornadoRuntime();
        for (int backend = 0; args.length > 2 && backend < runtime.getNumBackends(); backend++) {
            devices.addAll(runtime.getBackend(backend).getAllDevices());
        }
        System.setErr(new PrintStream(OutputStream.nullOutputStream())); // Bailouts are meant.
        long first = Long.parseLong(args[0]);
        int count = Integer.parseInt(args[1]), failed = 0;
        for (long seed = first; seed < first + count; seed++) {
            PlanFuzzer fuzzer = new PlanFuzzer(seed, devices);
            if (Target.thrownBy(fuzzer::run) instanceof Throwable e) {
                failed++;
                System.out.println("seed " + seed + ": " + e + "\n  " + fuzzer.story);
            }
        }
        System.out.println((count - failed) + " passed, " + failed + " failed");
        System.exit(failed == 0 ? 0 : 1);
    }
}
