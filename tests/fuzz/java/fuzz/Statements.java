package fuzz;

import java.util.List;
import java.util.function.Function;

/** Random code that only assigns the locals of one iteration, and always ends. */
final class Statements {
    private final Choices choose;
    private final Expressions expressions;

    Statements(Choices choose, Expressions expressions) {
        this.choose = choose;
        this.expressions = expressions;
    }

    /** Declares some locals, works on them, and then has {@code finish} use them. */
    String compute(Scope outer, Function<Scope, String> finish) {
        StringBuilder text = new StringBuilder();
        Scope scope = outer;
        int locals = choose.below(4);
        for (int i = 0; i < locals; i++) {
            Type type = expressions.anyType();
            String name = choose.freshName();
            text.append("%s %s = %s;\n".formatted(type.keyword, name, expressions.of(type, scope, 2)));
            scope = scope.withLocal(name, type);
        }
        if (locals > 0) {
            text.append(block(scope, 2));
        }
        return text + finish.apply(scope);
    }

    /** Combines every local, so that none is dead. */
    String result(Type type, Scope scope) {
        StringBuilder text = new StringBuilder(expressions.of(type, scope, 2));
        for (Scope.Variable local : locals(scope)) {
            text.append(choose.part(" + (" + type.keyword + ") " + local.name(), ""));
        }
        return "(" + text + ")";
    }

    private static List<Scope.Variable> locals(Scope scope) {
        return scope.variables().stream().filter(Scope.Variable::assignable).toList();
    }

    private String block(Scope scope, int depth) {
        StringBuilder text = new StringBuilder();
        for (int count = 1 + choose.below(2); count > 0; count--) {
            text.append(choose.part(depth == 0 ? assignment(scope) : statement(scope, depth - 1), ""));
        }
        return text.toString();
    }

    private String assignment(Scope scope) {
        Scope.Variable target = choose.oneOf(locals(scope));
        String text = target.name() + choose.oneOf(" = ", " += ", " -= ", " *= ") + expressions.of(target.type(), scope, 2) + ";\n";
        if (scope.inLoop() && choose.oneIn(3)) {
            return "if " + parenthesized(scope) + choose.oneOf(" break;\n", " continue;\n") + text;
        }
        if (expressions.risk == Expressions.Risk.THROW && choose.oneIn(3)) {
            return "if (%s == 7) throw new IllegalStateException(\"seven\");\n%s".formatted(expressions.of(Type.INT, scope, 1), text);
        }
        return text;
    }

    private String parenthesized(Scope scope) {
        return "(" + expressions.condition(scope, 1) + ")";
    }

    private String statement(Scope scope, int depth) {
        return switch (choose.below(9)) {
            case 0 -> "if " + parenthesized(scope) + " {\n" + block(scope, depth) + "}\n";
            case 1, 2 -> "if " + parenthesized(scope) + " {\n" + block(scope, depth) + "} else {\n" + block(scope, depth) + "}\n";
            case 3, 4 -> loop(scope, depth);
            case 5 -> "switch (%s & 7) {\ncase 0: case 5:\n%scase 1:\n%sbreak;\ncase 3:\n%sbreak;\ndefault:\n%s}\n".formatted(
                    expressions.of(Type.INT, scope, 1), block(scope, 0), block(scope, depth), block(scope, 0), block(scope, 0));
            case 6 -> privateArray(scope);
            default -> assignment(scope);
        };
    }

    private String loop(Scope scope, int depth) {
        String count = choose.oneIn(2) ? choose.oneOf("3", "4", "k % 5") : expressions.below("6", scope, 1);
        String name = choose.freshName();
        String body = block(scope.with(name, Type.INT).insideLoop(), depth);
        return choose.oneOf(
                "for (int @ = 0; @ < #; @++) {\n%s}\n",
                "for (int @ = #; @ >= 0; @ -= 2) {\n%s}\n",
                "for (int @ = -2; @ <= #; @ += 3) {\n%s}\n",
                "for (int @ = 1; @ < 4 * #; @ *= 2) {\n%s}\n",
                "{ int @ = #; do {\n%s} while (--@ > 0); }\n").replace("@", name).formatted(body).replace("#", "(" + count + ")");
    }

    private String privateArray(Scope scope) {
        Scope.Variable target = choose.oneOf(locals(scope));
        String size = choose.oneOf("3", "8", "40");
        return "{ @[] $ = new @[#];\n$[%s] = %s;\n$[%s] += %s;\n%s += $[%s] - $[0]; }\n".replace("@", target.type().keyword)
                .replace("$", choose.freshName()).replace("#", size)
                .formatted(expressions.below(size, scope, 0), expressions.of(target.type(), scope, 1), expressions.below(size, scope, 0),
                        target.name(), target.name(), expressions.below(size, scope, 0));
    }
}
