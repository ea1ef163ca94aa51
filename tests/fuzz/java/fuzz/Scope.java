package fuzz;

import java.util.ArrayList;
import java.util.List;

/** What generated code may mention at one place: variables, and indices that lie within the input arrays. */
record Scope(List<Variable> variables, List<String> indices, boolean inLoop) {
    record Variable(String name, Type type, boolean assignable) {}

    static Scope ofTask() {
        return new Scope(List.of(), List.of("0"), false).with("n", Type.INT).with("k", Type.INT).with("s", Type.FLOAT);
    }

    Scope with(String expression, Type type) {
        return new Scope(plus(variables, List.of(new Variable(expression, type, false))), indices, inLoop);
    }

    Scope withLocal(String name, Type type) {
        return new Scope(plus(variables, List.of(new Variable(name, type, true))), indices, inLoop);
    }

    Scope at(String... newIndices) {
        return new Scope(variables, List.of(newIndices), inLoop);
    }

    Scope insideLoop() {
        return new Scope(variables, indices, true);
    }

    private static <T> List<T> plus(List<T> first, List<T> second) {
        List<T> all = new ArrayList<>(first);
        all.addAll(second);
        return all;
    }
}
