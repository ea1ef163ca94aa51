package fuzz;

import java.util.List;

/** Random expressions whose bits Java fixes. */
final class Expressions {
    /** The one way in which a task may fail, so that it throws the same exception in any order of iterations. */
    enum Risk { NONE, BOUNDS, DIVISOR, THROW }

    final Risk risk;
    private final Choices choose;

    Expressions(Choices choose) {
        this.choose = choose;
        this.risk = choose.oneIn(5) ? choose.oneOf(List.of(Risk.BOUNDS, Risk.DIVISOR, Risk.THROW)) : Risk.NONE;
    }

    Type anyType() {
        return choose.oneOf(List.of(Type.INT, Type.INT, Type.FLOAT, Type.FLOAT, Type.FLOAT, Type.DOUBLE, Type.LONG));
    }

    String of(Type type, Scope scope, int depth) {
        String text = depth <= 0 || choose.oneIn(6) ? leaf(type, scope) : compound(type, scope, depth - 1);
        return choose.part(text, type.literals.getFirst());
    }

    String input(Type type, String index) {
        return choose.oneOf(type.inputs).formatted(index);
    }

    String condition(Scope scope, int depth) {
        if (depth > 0 && choose.oneIn(3)) {
            String both = condition(scope, depth - 1) + choose.oneOf(" && ", " || ", " ^ ", " & ") + condition(scope, depth - 1);
            return choose.oneOf("(", "(", "!(") + both + ")";
        }
        Type type = anyType();
        return "(" + of(type, scope, depth) + choose.oneOf(" < ", " <= ", " > ", " >= ", " == ", " != ") + of(type, scope, depth) + ")";
    }

    /** A value from 0 to {@code bound - 1}. */
    String below(String bound, Scope scope, int depth) {
        String any = of(Type.INT, scope, depth);
        return choose.oneOf("Math.floorMod(%s, %s)", "((%s >>> 1) %% %s)", "Math.min(Math.max(%s, 0), %s - 1)").formatted(any, bound);
    }

    private String leaf(Type type, Scope scope) {
        List<Scope.Variable> variables = scope.variables().stream().filter(v -> v.type() == type).toList();
        int kind = choose.below(7);
        if (kind < 3 && !variables.isEmpty()) {
            return variables.get(Math.max(choose.below(variables.size()), choose.below(variables.size()))).name();
        }
        return kind < 6 ? "(" + type.keyword + ") " + input(type, choose.oneOf(scope.indices())) : "(" + choose.oneOf(type.literals) + ")";
    }

    private String compound(Type type, Scope scope, int depth) {
        return switch (choose.below(14)) {
            case 0 -> "((" + type.keyword + ") " + of(anyType(), scope, depth) + ")";
            case 1 -> "(" + condition(scope, depth - 1) + " ? " + of(type, scope, depth) + " : " + of(type, scope, depth) + ")";
            case 2 -> "(" + type.keyword + ") " + input(type, scatteredIndex(scope, depth));
            case 3 -> binary(choose.oneOf("Math.min(%s, %s)", "Math.max(%s, %s)"), type, scope, depth);
            case 4, 5 -> unary(type).formatted(of(type, scope, depth));
            case 6, 7, 8 -> binary(type.isInteger() ? integerOperation(type) : floatOperation(type), type, scope, depth);
            default -> binary(choose.oneOf("(%s + %s)", "(%s - %s)", "(%s * %s)"), type, scope, depth);
        };
    }

    private String scatteredIndex(Scope scope, int depth) {
        return below(risk == Risk.BOUNDS && choose.oneIn(2) ? "(ib.length + 1)" : "ib.length", scope, depth);
    }

    private String binary(String format, Type type, Scope scope, int depth) {
        return format.formatted(of(type, scope, depth), of(type, scope, depth));
    }

    private String unary(Type type) {
        return switch (type) {
            case INT -> choose.oneOf("(~%s)", "(- %s)", "Math.abs(%s)", "(int) (byte) %s", "(int) (char) %s", "(int) (short) %s",
                    "Integer.bitCount(%s)", "Integer.numberOfLeadingZeros(%s)", "Integer.signum(%s)", "(%s / 8)", "(%s %% 3)",
                    "Integer.reverse(%s)", "Integer.reverseBytes(%s)", "Integer.highestOneBit(%s)", "Math.floorDiv(%s, -7)", "(%s / (k + 1))",
                    "(%s * 4 %% 32)", "Math.clamp(%s, -5, 300)", "Integer.divideUnsigned(%s, 10)");
            case LONG -> choose.oneOf("(~%s)", "(- %s)", "Math.abs(%s)", "(long) Long.numberOfTrailingZeros(%s)", "(%s / 10)",
                    "(long) Long.bitCount(%s)", "Long.rotateRight(%s, k)", "Math.multiplyHigh(%s, 0x9E3779B97F4A7C15L)", "Math.round((double) %s / 3)");
            case FLOAT -> choose.oneOf("(- %s)", "Math.abs(%s)", "(float) Math.sqrt(%s)", "(float) Math.floor(%s)", "(float) Math.round(%s)",
                    "Float.float16ToFloat(Float.floatToFloat16(%s))", "Math.signum(%s)", "(1f / %s)");
            case DOUBLE -> choose.oneOf("(- %s)", "Math.abs(%s)", "Math.sqrt(%s)", "Math.ceil(%s)", "Math.rint(%s)", "(double) (float) %s");
        };
    }

    private String integerOperation(Type type) {
        String divisor = risk == Risk.DIVISOR ? "%s" : "(%s | 1)";
        return choose.oneOf("(%s & %s)", "(%s | %s)", "(%s ^ %s)", "(%s << %s)", "(%s >> %s)", "(%s >>> %s)", "(%s / " + divisor + ")",
                "(%s %% " + divisor + ")", type == Type.INT ? "Integer.rotateLeft(%s, %s)" : "(long) Long.compare(%s, %s)",
                "Helpers.search(%s, %s)");
    }

    private String floatOperation(Type type) {
        return choose.oneOf("(%s / %s)", "(%s / %s)", "(%s %% %s)", "Math.fma(%s, %s, " + choose.oneOf(type.literals) + ")",
                type == Type.FLOAT ? "Helpers.throughVectors(%s, %s)" : "Helpers.throughRecords(%s, %s)");
    }
}
