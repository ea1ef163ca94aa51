package fuzz;

import java.util.List;

/**
 * The text of one generated case.
 *
 * @param tasks the bodies of the graph's tasks, in order
 * @param reference plain Java that does what a task with a grid must; empty if the tasks themselves are that
 * @param grid an expression for the {@code WorkerGrid}, or "null"
 */
record Body(List<String> tasks, String reference, String grid) {
    static Body of(String... tasks) {
        return new Body(List.of(tasks), "", "null");
    }
}
