// An update through a permutation meets no other, so it keeps Java's bits however often it rounds. Shared elements get every term.
// expect: offload
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.EVERY_EXECUTION;

import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;

import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.annotations.Parallel;

public class ScatteredFloatUpdates {
    private static final int SIZE = 5000;
    private static final float[] EDGES = {0f, -0f, Float.NaN, Float.POSITIVE_INFINITY, Float.NEGATIVE_INFINITY, 3e38f, -3e38f, 1e-44f, 1f, -1f, -1e-45f};

    static void update(int[] places, float[] terms, float[] twice, float[] widened, float[] fused, float[] looped, float[] shared,
            float[] sometimes) {
        for (@Parallel int i = 0; i < places.length; i++) {
            int at = places[i];
            twice[at] = twice[at] + terms[i] + terms[i];
            widened[at] = (float) (widened[at] + terms[i] * 0.1);
            fused[at] = Math.fma(terms[i], 0.3f, fused[at]);
            for (int step = 0; step < i % 4; step++) {
                looped[at] -= terms[i];
            }
            shared[at % 7] = shared[at % 7] + (i & 3) + 1;
            if (i % 3 != 0) {
                sometimes[at % 5] = (float) (sometimes[at % 5] + (i & 3) * 0.5);
            }
        }
    }

    public static void main(String[] args) throws Exception {
        Random random = new Random(3);
        int[] places = IntStream.range(0, SIZE).map(i -> i * 7 % SIZE).toArray();
        float[] terms = new float[SIZE], start = new float[SIZE];
        for (int i = 0; i < SIZE; i++) {
            boolean isEdge = i < EDGES.length * EDGES.length;
            terms[i] = isEdge ? EDGES[i % EDGES.length] : (float) Math.scalb(random.nextGaussian(), random.nextInt(-30, 30));
            start[places[i]] = isEdge ? EDGES[i / EDGES.length] : random.nextFloat();
        }
        float[][] actual = {start.clone(), start.clone(), start.clone(), start.clone(), new float[7], new float[5]};
        float[][] expected = Arrays.stream(actual).map(float[]::clone).toArray(float[][]::new);
        update(places, terms, expected[0], expected[1], expected[2], expected[3], expected[4], expected[5]);

        TaskGraph graph = new TaskGraph("scatter")
                .task("update", ScatteredFloatUpdates::update, places, terms, actual[0], actual[1], actual[2], actual[3], actual[4], actual[5])
                .transferToHost(EVERY_EXECUTION, (Object[]) actual);
        try (TornadoExecutionPlan plan = new TornadoExecutionPlan(graph.snapshot())) {
            plan.execute();
        }
        for (int form = 0; form < actual.length; form++) {
            int i = Arrays.mismatch(expected[form], actual[form]);
            if (i >= 0) {
                throw new AssertionError("form " + form + " at " + i + ": expected " + expected[form][i] + ", got " + actual[form][i]);
            }
        }
        System.out.println("ok");
    }
}
