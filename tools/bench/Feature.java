import java.util.function.BooleanSupplier;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;

/** One use of the API to repeat, a check of the first use, and the plan to close afterwards (if any). */
record Feature(TornadoExecutionPlan plan, Runnable use, BooleanSupplier check) implements Subject {
    static Feature executing(TaskGraph graph, BooleanSupplier check) {
        return executing(new TornadoExecutionPlan(graph.snapshot()), check);
    }

    static Feature executing(TornadoExecutionPlan plan, BooleanSupplier check) {
        return new Feature(plan, plan::execute, check);
    }

    static Feature onHost(Runnable use, BooleanSupplier check) {
        return new Feature(null, use, check);
    }
}
