package fuzz;

import java.util.Map;
import java.util.function.Supplier;

/**
 * A family of task shapes, filled with random arithmetic. All are race-free.
 * Every array holds at least {@code n*m}, {@code n*k}, {@code m*k}, {@code 4*n} and {@code 4*m} elements.
 */
abstract class Shapes {
    final Choices choose;
    final Expressions expressions;
    final Statements statements;
    final Type type;
    final Scope top = Scope.ofTask();
    final Scope row = top.with("i", Type.INT).at("i");
    final Scope cell = row.with("j", Type.INT);

    Shapes(Statements statements) {
        this.statements = statements;
        this.expressions = statements.expressions;
        this.choose = statements.choose;
        this.type = expressions.anyType();
    }

    abstract Map<String, Supplier<Body>> byName();

    static String parallel(String name, String low, String high, String body) {
        return "for (@Parallel int # = %s; # < %s; #++) {\n".replace("#", name).formatted(low, high) + body + "}\n";
    }

    static String serial(String name, String low, String high, String body) {
        return parallel(name, low, high, body).replaceFirst("@Parallel ", "");
    }

    String computeInto(String index, Scope scope) {
        return statements.compute(scope, inner -> type.store(index, statements.result(type, inner)));
    }

    String term(Scope scope) {
        return expressions.of(type, scope, 1 + choose.below(2));
    }

    String guarded(Scope scope, String statement) {
        return (choose.oneIn(3) ? "if " + expressions.condition(scope, 0) + " " : "") + statement;
    }

    /** Declares {@code acc} and folds terms into it. */
    String fold(String index, String low, String high, Scope scope, String term) {
        String step = choose.oneOf("acc += %s;\n", "acc += %s;\n", "acc = Math.max(acc, %s);\n", "acc = %s - acc / 2;\n",
                "{ " + type.keyword + " t = %s; if (t < acc) acc = t; }\n");
        return type.keyword + " acc = " + expressions.of(type, scope, 0) + ";\n" + serial(index, low, high, step.formatted(term));
    }

    /** A float so small and whole that sums of many are exact in any order. */
    String wholeFloat(Scope scope) {
        return "(float) (" + expressions.of(Type.INT, scope, 1) + " & 7)";
    }
}
