package plans;

import static plans.Checks.equal;
import static plans.Checks.planOf;
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.EVERY_EXECUTION;
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.FIRST_EXECUTION;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.TornadoExecutionResult;
import uk.ac.manchester.tornado.api.annotations.Parallel;

/** Fields, statics and nested arrays, which the program may change between executions. */
public final class ObjectChecks {
    private static final int[] TABLE = {1};
    private static int bias;

    private ObjectChecks() {}

    static final class Sweep {
        int[] from = {1, 2, 3};
        int[] to = new int[3];
        int count = 3;
        int calls;

        void step() {
            for (@Parallel int i = 0; i < count; i++) {
                to[i] = from[i] + TABLE[0] + bias;
            }
        }

        void shrink() {
            calls++;
            count--;
        }
    }

    public static void fieldsAndStaticsAreReadAtEachExecution() {
        Sweep sweep = new Sweep();
        TornadoExecutionPlan plan =
                planOf(new TaskGraph("g").task("t", sweep::step).transferToHost(EVERY_EXECUTION, sweep));
        plan.withWarmUpIterations(4);
        equal(new int[] {2, 3, 4}, sweep.to);
        TABLE[0] = 10;
        bias = 100;
        sweep.count = 2;
        plan.execute();
        TABLE[0] = 1;
        bias = 0;
        equal(new int[] {111, 112, 4}, sweep.to);
    }

    public static void swappedArraysKeepTheirDeviceContents() {
        Sweep sweep = new Sweep();
        TornadoExecutionPlan plan = planOf(new TaskGraph("g").task("t", sweep::step));
        TornadoExecutionResult result = null;
        for (int round = 0; round < 6; round++) {
            result = plan.execute();
            int[] next = sweep.to;
            sweep.to = sweep.from;
            sweep.from = next;
        }
        result.transferToHost(sweep.from);
        equal(new int[] {7, 8, 9}, sweep.from);
    }

    public static void laterTaskSeesAWrittenField() {
        Sweep sweep = new Sweep();
        TornadoExecutionPlan plan = planOf(new TaskGraph("g").task("shrink", sweep::shrink).task("step", sweep::step));
        plan.execute();
        TornadoExecutionResult result = plan.execute();
        equal(3, sweep.count);
        result.transferToHost(sweep);
        equal(List.of(1, 2), List.of(sweep.count, sweep.calls));
        equal(new int[] {2, 3, 0}, sweep.to);
    }

    static final class Holder {
        int[] array;
    }

    public static void declaredObjectIsFollowedThoughNoTaskUsesIt() {
        Holder shown = new Holder();
        int[] first = {1}, second = {2};
        TornadoExecutionPlan plan = planOf(new TaskGraph("g").task("a", ObjectChecks::clearFirst, first)
                .task("b", ObjectChecks::clearFirst, second).transferToHost(EVERY_EXECUTION, shown));
        shown.array = first;
        plan.withWarmUpIterations(4);
        equal(List.of(0, 2), List.of(first[0], second[0]));
        first[0] = 1;
        shown.array = second;
        plan.execute();
        equal(List.of(1, 0), List.of(first[0], second[0]));
    }

    static void doubleRows(int[][] rows) {
        for (@Parallel int r = 0; r < rows.length; r++) {
            for (int c = 0; c < rows[r].length; c++) {
                rows[r][c] *= 2;
            }
        }
    }

    static void clearFirst(int[] row) {
        row[0] = 0;
    }

    public static void rowsMayBeReplacedAndPassedAlone() {
        int[] middle = {3, 4};
        int[][] rows = {{1}, middle, {5, 6, 7}};
        TornadoExecutionPlan plan = planOf(new TaskGraph("g").transferToDevice(EVERY_EXECUTION, (Object[]) rows)
                .task("all", ObjectChecks::doubleRows, rows).task("one", ObjectChecks::clearFirst, middle)
                .transferToHost(EVERY_EXECUTION, (Object) rows));
        plan.withWarmUpIterations(3);
        equal(new int[][] {{8}, {0, 32}, {40, 48, 56}}, rows);
        rows[0] = new int[] {1, 1, 1, 1};
        plan.execute();
        equal(new int[][] {{2, 2, 2, 2}, {0, 64}, {80, 96, 112}}, rows);
    }

    public static void unusedRowsWaitOnTheHostWithTheirUploadedValues() {
        int[][] rows = IntStream.range(0, 1000).mapToObj(r -> new int[] {r}).toArray(int[][]::new);
        TaskGraph loader = new TaskGraph("load").transferToDevice(FIRST_EXECUTION, (Object) rows)
                .task("other", ObjectChecks::clearFirst, new int[1]).persistOnDevice((Object) rows);
        TaskGraph user = new TaskGraph("use").consumeFromDevice("load", (Object) rows)
                .task("all", ObjectChecks::doubleRows, rows).transferToHost(EVERY_EXECUTION, (Object) rows);
        TornadoExecutionPlan plan = ReportChecks.planWith("tornado.print.bytecodes", loader, user);
        String listing = Checks.outputOf(plan.withGraph(0)::execute);
        Checks.require(listing.contains("ALLOC") && listing.split("ALLOC").length < 100, "each row has its own allocation");
        rows[3][0] = rows[999][0] = -1;
        Checks.outputOf(plan.withGraph(1)::execute);
        equal(IntStream.range(0, 1000).mapToObj(r -> new int[] {2 * r}).toArray(int[][]::new), rows);
    }

    record Point(int x, int y) {}

    static void project(Point[] points, int[] out) {
        for (@Parallel int i = 0; i < points.length; i++) {
            out[i] = points[i].x();
        }
    }

    public static void replacedRecordsAreSeenInEveryMode() {
        for (int mode : new int[] {FIRST_EXECUTION, EVERY_EXECUTION}) {
            Point[] points = {new Point(1, 2), new Point(3, 4)};
            int[] out = new int[2];
            TornadoExecutionPlan plan = planOf(new TaskGraph("g").transferToDevice(mode, (Object) points)
                    .task("t", ObjectChecks::project, points, out).transferToHost(EVERY_EXECUTION, out));
            plan.withWarmUpIterations(3);
            points[1] = new Point(5, 6);
            plan.execute();
            equal(new int[] {1, 5}, out);
        }
    }

    static class Body {
        byte kind = 1;
        char charge = 2;
        float speed = 3;
        long x;
    }

    static final class Comet extends Body {
        final Body tail = new Body();
    }

    static void move(List<Body> bodies) {
        for (@Parallel int i = 0; i < bodies.size(); i++) {
            Body body = bodies.get(i);
            body.x += (long) body.speed * body.kind + body.charge + (body instanceof Comet comet ? comet.tail.kind : 0);
            body.kind = (byte) -body.kind;
            body.charge++;
        }
    }

    private static List<Body> bodies() {
        return IntStream.range(0, 100).mapToObj(i -> i == 70 ? new Comet() : new Body()).collect(Collectors.toCollection(ArrayList::new));
    }

    public static void manyObjectsKeepTheirValuesWhenTheListChanges() {
        for (int mode : new int[] {FIRST_EXECUTION, EVERY_EXECUTION}) {
            List<Body> actual = bodies(), expected = bodies();
            TornadoExecutionPlan plan = planOf(new TaskGraph("g").transferToDevice(mode, actual)
                    .task("t", ObjectChecks::move, actual).transferToHost(EVERY_EXECUTION, actual));
            for (int round = 0; round < 8; round++) {
                plan.execute();
                move(expected);
                equal(expected.stream().map(body -> body.x).toList(), actual.stream().map(body -> body.x).toList());
                for (List<Body> bodies : List.of(actual, expected)) {
                    bodies.get(round).speed = round;
                    Collections.rotate(bodies, round == 4 ? 7 : 0);
                    bodies.set(9, round == 6 ? new Body() : bodies.get(9));
                }
            }
        }
    }

    public static void oneOfManyObjectsCanBeDownloaded() {
        List<Body> bodies = bodies();
        TornadoExecutionPlan plan = planOf(new TaskGraph("g").task("t", ObjectChecks::move, bodies));
        plan.execute().transferToHost(bodies.get(1));
        equal(List.of(0L, 5L), List.of(bodies.get(0).x, bodies.get(1).x));
        bodies.get(0).x = 99;
        plan.execute().transferToHost(bodies);
        equal(List.of(5L, 5L), List.of(bodies.get(0).x, bodies.get(1).x));
    }

    static void count(AtomicInteger counter, int times) {
        for (@Parallel int i = 0; i < times; i++) {
            counter.incrementAndGet();
        }
    }

    public static void atomicTakesTheHostsValue() {
        AtomicInteger counter = new AtomicInteger();
        TornadoExecutionPlan plan = planOf(new TaskGraph("g").task("t", ObjectChecks::count, counter, 30)
                .transferToHost(EVERY_EXECUTION, counter));
        for (int round = 0; round < 4; round++) {
            counter.set(round);
            plan.execute();
            equal(30 + round, counter.get());
        }
    }
}
