package fuzz;

import java.util.ArrayList;
import java.util.List;

/**
 * What generated code may mention at one place.
 *
 * @param indices expressions that lie within the input arrays
 * @param jumps the statements that may leave this place early
 */
record Scope(List<Variable> variables, List<String> indices, List<String> jumps, boolean mayCall) {
    record Variable(String name, Type type, boolean assignable) {}

    static Scope ofTask() {
        return new Scope(List.of(), List.of("0"), List.of(), true).with("n", Type.INT).with("k", Type.INT).with("s", Type.FLOAT);
    }

    Scope with(String expression, Type type) {
        return new Scope(plus(variables, List.of(new Variable(expression, type, false))), indices, jumps, mayCall);
    }

    Scope withLocal(String name, Type type) {
        return new Scope(plus(variables, List.of(new Variable(name, type, true))), indices, jumps, mayCall);
    }

    Scope at(String... newIndices) {
        return new Scope(variables, List.of(newIndices), jumps, mayCall);
    }

    Scope withJumps(String... statements) {
        return new Scope(variables, indices, plus(jumps, List.of(statements)), mayCall);
    }

    Scope withoutCalls() {
        return new Scope(variables, indices, jumps, false);
    }

    private static <T> List<T> plus(List<T> first, List<T> second) {
        List<T> all = new ArrayList<>(first);
        all.addAll(second);
        return all;
    }
}
