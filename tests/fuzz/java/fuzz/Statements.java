package fuzz;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Random code that only assigns the locals of one iteration, and always ends. */
final class Statements {
    final Choices choose;
    final Expressions expressions;
    private final Map<String, String> methods = new LinkedHashMap<>();

    Statements(Choices choose) {
        this.choose = choose;
        this.expressions = new Expressions(choose);
    }

    String methodsCalledBy(String code) {
        return methods.keySet().stream().filter(name -> code.contains(name + "(")).map(methods::get).collect(Collectors.joining());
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
        if (!scope.jumps().isEmpty() && choose.oneIn(3)) {
            return "if " + parenthesized(scope) + " " + choose.oneOf(scope.jumps()) + "\n" + text;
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
        return switch (choose.below(13)) {
            case 0 -> "if " + parenthesized(scope) + " {\n" + block(scope, depth) + "}\n";
            case 1, 2 -> "if " + parenthesized(scope) + " {\n" + block(scope, depth) + "} else {\n" + block(scope, depth) + "}\n";
            case 3, 4 -> loop(scope, depth);
            case 5 -> "switch (%s & 7) {\ncase 0: case 5:\n%scase 1:\n%sbreak;\ncase 3:\n%sbreak;\ndefault:\n%s}\n".formatted(
                    expressions.of(Type.INT, scope, 1), block(scope, 0), block(scope, depth), block(scope, 0), block(scope, 0));
            case 6 -> privateArray(scope);
            case 7 -> attempt(scope, depth);
            case 8 -> scope.mayCall() ? call(scope) : assignment(scope);
            case 9 -> boxes(scope, depth);
            case 10 -> dispatch(scope);
            default -> assignment(scope);
        };
    }

    private String loop(Scope scope, int depth) {
        String count = choose.oneIn(2) ? choose.oneOf("3", "4", "k % 5") : expressions.below("6", scope, 1);
        String name = choose.freshName();
        String body = block(scope.with(name, Type.INT).withJumps("break;", "continue;", "break " + name + ";", "continue " + name + ";"), depth);
        return choose.oneOf(
                "@: for (int @ = 0; @ < #; @++) {\n%s}\n",
                "@: for (int @ = #; @ >= 0; @ -= 2) {\n%s}\n",
                "@: for (int @ = -2; @ <= #; @ += 3) {\n%s}\n",
                "@: for (int @ = 1; @ < 4 * #; @ *= 2) {\n%s}\n",
                "{ int @ = #; @: do {\n%s} while (--@ > 0); }\n").replace("@", name).formatted(body).replace("#", "(" + count + ")");
    }

    /** Catches what it risks itself. The task's own risk may be caught too, or pass through. */
    private String attempt(Scope scope, int depth) {
        Scope inside = scope.withoutCalls();
        String target = choose.oneOf(locals(scope)).name(), number = expressions.of(Type.INT, scope, 1), name = choose.freshName();
        String[][] risks = {{target + " += ib[" + number + " / 16];\n", "ArrayIndexOutOfBoundsException"},
            {target + " -= 1000 / (" + number + " & 3);\n", "ArithmeticException"}, {target + " += Math.addExact(" + number + ", 2147483000);\n", "RuntimeException"},
            {"if " + parenthesized(scope) + " throw new UnsupportedOperationException();\n", "UnsupportedOperationException | ArithmeticException"}};
        String[] risk = risks[choose.below(risks.length)];
        return "try {\n" + block(inside, depth) + risk[0] + block(inside, 0) + "} catch (" + risk[1] + " " + name + ") {\n" + block(inside, 0) + "}"
                + (choose.oneIn(3) ? " finally {\n" + block(inside, 0) + "}\n" : "\n");
    }

    /** Calls a new method, which may return early and may call itself. */
    private String call(Scope scope) {
        Scope.Variable target = choose.oneOf(locals(scope));
        String name = choose.freshName(), kind = target.type().keyword;
        Scope inside = Scope.ofTask().withoutCalls().at("at").with("depth", Type.INT).withLocal("p", target.type()).withLocal("q", Type.INT).withJumps("return p;");
        String again = name + "(" + Data.INPUTS + ", at, depth - 1, p, q + 1)";
        String ending = choose.oneOf("return p + q;\n", "return p + q;\n", "return depth > 0 ? @ : p;\n", "if (depth > 0) p -= @;\nreturn p + q;\n",
                "if (depth > 0) q += @;\nreturn depth > 1 ? @ - q : p;\n").replace("@", again);
        methods.put(name, "static %s %s(%s, int at, int depth, %1$s p, int q) {\n%s%s}\n".formatted(kind, name, Data.INPUT_PARAMETERS, block(inside, 2), ending));
        return "%s += %s(%s, %s, %s & 3, %1$s, %s);\n".formatted(target.name(), name, Data.INPUTS, choose.oneOf(scope.indices()),
                expressions.of(Type.INT, scope, 0), expressions.of(Type.INT, scope, 1));
    }

    /** Two references that may name one object, whose fields then serve as locals. */
    private String boxes(Scope scope, int depth) {
        String first = choose.freshName(), second = choose.freshName();
        Scope inside = scope.withLocal(first + ".whole", Type.LONG).withLocal(second + ".whole", Type.LONG).withLocal(second + ".real", Type.DOUBLE);
        return "{ Helpers.Box @ = new Helpers.Box(), $ = %s ? @ : new Helpers.Box();\n%s%s += @.whole - $.whole * 3 + @.real; }\n".replace("@", first).replace("$", second)
                .formatted(parenthesized(scope), block(inside, depth), choose.oneOf(locals(scope)).name());
    }

    /** Chooses code by an object's class or by a sparse number. */
    private String dispatch(Scope scope) {
        String name = choose.freshName(), number = expressions.of(Type.INT, scope, 1), target = choose.oneOf(locals(scope)).name();
        String rule = "Helpers.Rule @ = %s ? new Helpers.Scale(%s) : new Helpers.Shift(k);\n".formatted(parenthesized(scope), number);
        return ("{ " + choose.oneOf(rule + "# += @.apply((int) #);", rule + "# += switch (@) { case Helpers.Scale(int @f) -> @f; case Helpers.Shift @s -> @s.apply(99); };",
                "int @ = " + number + ";\njava.util.function.IntUnaryOperator @f = " + parenthesized(scope) + " ? @p -> @p ^ @ : @p -> -@p;\n# -= @f.applyAsInt((int) #);",
                "# += switch (" + number + " % 1000) { case -1, 7 -> 3; case 255 -> k; case 0 -> { # *= 2; yield 1; } default -> -2; };") + " }\n")
                .replace("@", name).replace("#", target);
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
