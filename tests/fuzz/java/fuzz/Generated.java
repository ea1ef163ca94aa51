package fuzz;

import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.WorkerGrid;

/** One generated task, compiled. */
public interface Generated {
    String shape();

    boolean usesHolder();

    /** Null if the task has none. */
    WorkerGrid grid(int n, int m);

    void runAsJava(Data data);

    void addTo(TaskGraph graph, Data data);
}
