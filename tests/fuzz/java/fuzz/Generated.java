package fuzz;

import uk.ac.manchester.tornado.api.TaskGraph;

/** One generated task, compiled. */
public interface Generated {
    String shape();

    /** 0 if the task has no grid. */
    int groupSize();

    void runAsJava(Data data);

    void addTo(TaskGraph graph, Data data);
}
