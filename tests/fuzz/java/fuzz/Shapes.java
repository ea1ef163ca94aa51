package fuzz;

import java.util.List;
import java.util.function.Supplier;

/**
 * The loop shapes that the compiler's passes look for, filled with random arithmetic. All are race-free.
 * Every array holds at least {@code n*m}, {@code n*k}, {@code m*k}, {@code 4*n} and {@code 4*m} elements.
 */
final class Shapes {
    /** A task's body, and the plain Java that it must agree with: the same text, unless it has a grid. */
    record Body(String shape, String task, String reference, int groupSize) {}

    private final Choices choose;
    private final Expressions expressions;
    private final Statements statements;
    private final Type type;
    private final Scope top = Scope.ofTask();
    private final Scope row = top.with("i", Type.INT).at("i");
    private final Scope cell = row.with("j", Type.INT);

    Shapes(Choices choose) {
        this.choose = choose;
        this.expressions = new Expressions(choose);
        this.statements = new Statements(choose, expressions);
        this.type = expressions.anyType();
    }

    Body any() {
        List<Supplier<Body>> shapes = List.of(
                () -> plain("map", map()), () -> plain("records", records()), () -> plain("chain", chain()), () -> plain("nest", nest()),
                () -> plain("stencil", stencil()), () -> plain("window", window()), () -> plain("product", product()),
                () -> plain("rows", rows()), () -> plain("pairs", pairs()), () -> plain("sparse", sparse()),
                () -> plain("reduce", reduce()), () -> plain("scatter", scatter()), () -> plain("steps", steps()),
                () -> plain("dependent", dependent()), this::groups);
        return choose.oneOf(shapes).get();
    }

    private static Body plain(String shape, String text) {
        return new Body(shape, text, text, 0);
    }

    private static String parallel(String name, String low, String high, String body) {
        return "for (@Parallel int # = %s; # < %s; #++) {\n".replace("#", name).formatted(low, high) + body + "}\n";
    }

    private static String serial(String name, String low, String high, String body) {
        return parallel(name, low, high, body).replaceFirst("@Parallel ", "");
    }

    private String computeInto(String index, Scope scope) {
        return statements.compute(scope, inner -> type.store(index, statements.result(type, inner)));
    }

    private String term(Scope scope) {
        return expressions.of(type, scope, 1 + choose.below(2));
    }

    /** Declares {@code acc} and folds terms into it. */
    private String fold(String index, String low, String high, Scope scope, String term) {
        String step = choose.oneOf("acc += %s;\n", "acc += %s;\n", "acc = Math.max(acc, %s);\n", "acc = %s - acc / 2;\n",
                "{ " + type.keyword + " t = %s; if (t < acc) acc = t; }\n");
        return type.keyword + " acc = " + expressions.of(type, scope, 0) + ";\n" + serial(index, low, high, step.formatted(term));
    }

    private String map() {
        String header = choose.oneOf("int i = 0; i < n * m; i++", "int i = 0; i < ib.length; i++", "int i = k; i < n * m; i += 3",
                "int i = 1; i <= n * m - 1; i += k + 1", "int i = n * m - 1; i >= 0; i--", "int i = 0; i + 3 < n * m; i += 4",
                "int i = 0; i < rows[n] % ib.length; i++", expressions.risk == Expressions.Risk.BOUNDS ? "int i = 0; i <= ib.length; i++" : "int i = 0; i < n; i++");
        String body = computeInto("i", row.with(type.output("i"), type));
        return "for (@Parallel " + header + ") {\n" + (choose.oneIn(4) ? "if " + expressions.condition(row, 0) + " continue;\n" : "") + body + "}\n";
    }

    /** Each iteration stores some or all fields of its own record. */
    private String records() {
        int size = 2 + choose.below(3);
        StringBuilder stores = new StringBuilder();
        for (int field = 0; field < size; field++) {
            stores.append(choose.oneIn(8) ? "" : type.store(size + " * i + " + field, choose.oneIn(4) ? term(row) : "v + " + field));
        }
        return parallel("i", "0", "n", type.keyword + " v = " + term(row) + ";\n" + guarded(row, "{\n" + stores + "}\n"));
    }

    private String chain() {
        StringBuilder text = new StringBuilder();
        for (int links = 2 + choose.below(3); links > 0; links--) {
            Type from = choose.oneIn(2) ? type : expressions.anyType();
            String source = from.output(from != type && choose.oneIn(3) ? "n * m - 1 - i" : "i");
            Type to = choose.oneIn(3) && source.equals(from.output("i")) ? expressions.anyType() : type;
            text.append(choose.part(parallel("i", "0", choose.oneIn(6) ? "n * m / 2" : "n * m",
                    to.store("i", "(" + to.keyword + ") " + source + " + " + expressions.of(to, row, 1))), ""));
        }
        return text + (choose.oneIn(2) ? parallel("i", "0", "n * m", "total.set(0, total.get(0) + (long) " + type.output("i") + ");\n") : "");
    }

    private String nest() {
        if (choose.oneIn(4)) {
            Scope deep = cell.with("l", Type.INT).at("i * m + j", "(i * m + j) / 4 * 4 + l % 1", "j * 4 + l");
            return parallel("i", "0", "n / 4", parallel("j", "0", "m", parallel("l", "0", "4",
                    computeInto(choose.oneOf("(i * m + j) * 4 + l", "(i * 4 + l) * m + j"), deep))));
        }
        String inner = computeInto(choose.oneOf("i * m + j", "j * n + i"), cell.with("first", type).at("i * m + j", "j * n + i", "i * m + j", "j"));
        return parallel("i", "0", "n", type.keyword + " first = " + term(row) + ";\n"
                + parallel("j", choose.oneOf("0", "0", "0", "1", "i"), choose.oneOf("m", "m", "m", "Math.min(m, i + 1)"), inner));
    }

    private String stencil() {
        Scope around = cell.at("(i - 1) * m + j", "(i + 1) * m + j", "i * m + j - 1", "i * m + j + 1", "i * m + j", "(i + 1) * m + j - 1");
        String body = type.store("i * m + j", term(around) + " + " + term(around) + " - " + term(around));
        if (choose.oneIn(2)) {
            return parallel("i", "1", "n - 1", parallel("j", "1", "m - 1", body));
        }
        return parallel("i", "0", "n", parallel("j", "0", "m", "if (i == 0 || j == 0 || i == n - 1 || j == m - 1) continue;\n" + body));
    }

    private String window() {
        String radius = choose.oneOf("1", "2", "3", "(k % 4)");
        String add = "acc += " + expressions.input(type, "y * m + x") + " * " + expressions.input(type, "(a + b + 8) % ib.length") + ";\n";
        String tap = choose.oneIn(2) ? "int y = Math.min(Math.max(i + a, 0), n - 1), x = Math.min(Math.max(j + b, 0), m - 1);\n" + add
                : "int y = i + a, x = j + b;\nif (y >= 0 && y < n && x >= 0 && x < m) " + add;
        return parallel("i", "0", "n", parallel("j", "0", "m", type.keyword + " acc = 0;\n"
                + serial("a", "-" + radius, radius + " + 1", serial("b", "-" + radius, radius + " + 1", tap)) + type.store("i * m + j", "acc")));
    }

    private String product() {
        String left = expressions.input(type, choose.oneOf("i * k + l", "i * k + l", "l * n + i"));
        String right = expressions.input(type, choose.oneOf("l * m + j", "l * m + j", "j * k + l"));
        String term = choose.oneOf("%s * %s", "%s * %s", "Math.abs(%s - %s)", "%s * %s + l").formatted(left, right);
        String body = choose.oneIn(4) ? serial("l", "0", "k", type.store("i * m + j", type.output("i * m + j") + " + " + term))
                : fold("l", choose.oneOf("0", "0", "1"), "k", cell, term) + type.store("i * m + j", "acc + " + term(cell.at("j", "i * m + j")));
        return parallel("i", "0", "n", parallel("j", "0", "m", body));
    }

    private String rows() {
        String at = choose.oneOf("i * m + j", "i * m + j", "j * n + i");
        Scope element = cell.at(at, at, "j");
        String first = fold("j", choose.oneOf("0", "0", "1"), "m", row, expressions.input(type, at) + " * " + term(element));
        if (choose.oneIn(2)) {
            return parallel("i", "0", "n", first + type.store("i", "acc"));
        }
        String second = type.keyword + " sum = 0;\n" + serial("j", "0", "m", "sum += " + term(element) + " - acc;\n");
        return parallel("i", "0", "n", first + second + serial("j", "0", "m", type.store(at, term(element) + " * acc - sum")));
    }

    private String pairs() {
        Scope other = cell.with("own", type).at("4 * j", "4 * j + 1", "4 * j + 2", "4 * j + 3", "j");
        return parallel("i", "0", "n", type.keyword + " own = " + expressions.input(type, "4 * i") + ";\n"
                + fold("j", "0", choose.oneOf("m", "m", "Math.min(i, m)"), row, "(own - " + term(other) + ") * " + term(other)) + type.store("i", "acc"));
    }

    private String sparse() {
        String term = expressions.input(type, "j") + " * " + expressions.input(type, "(ib[j] >>> 1) % ib.length");
        return parallel("i", "0", "n", fold("j", "rows[i]", "rows[i + 1]", row, term) + type.store("i", "acc"));
    }

    private String accumulate(String target, Type kind, Scope scope) {
        String format = kind.isInteger() ? choose.oneOf("@ + %s", "@ + %s + i + 1", "@ - %s", "@ * (%s | 1)", "@ ^ %s", "@ & %s", "%s | @", "Math.max(@, %s)", "Math.min(%s, @)")
                : choose.oneOf("Math.max(@, %s)", "Math.min(@, %s)", "@ + %s");
        return format.replace("@", target).formatted(expressions.of(kind, scope, 2));
    }

    private String reduce() {
        boolean nested = choose.oneIn(3);
        Scope scope = nested ? cell.at("i * m + j") : row;
        String body = choose.part(guarded(scope, "total.set(0, " + accumulate("total.get(0)", Type.LONG, scope) + ");\n"), "")
                + choose.part(guarded(scope, "local = " + accumulate("local", type, scope) + ";\n"), "");
        String loops = nested ? parallel("i", "0", "n", choose.oneIn(2) ? parallel("j", "0", "m", body) : serial("j", "0", "m", body))
                : parallel("i", "0", "n * m", body);
        String after = choose.oneIn(2) ? type.store("0", "local") : parallel("i", "0", "n", type.store("i", "local - " + term(row)));
        return (choose.oneIn(2) ? "total.set(0, k);\n" : "") + type.keyword + " local = " + term(top) + ";\n" + loops + after;
    }

    private String guarded(Scope scope, String statement) {
        return (choose.oneIn(3) ? "if " + expressions.condition(scope, 0) + " " : "") + statement;
    }

    private String scatter() {
        Type kind = choose.oneIn(3) ? Type.LONG : Type.INT;
        String bins = choose.oneOf("Math.min(16, ib.length)", "Math.min(256, ib.length)", "ib.length", "1");
        return parallel("i", "0", "n * m", "int bin = " + expressions.below(bins, row, 1) + ";\n"
                + guarded(row, kind.store("bin", accumulate(kind.output("bin"), kind, row))));
    }

    private String steps() {
        Scope timed = row.with("t", Type.INT).with("scale", type);
        String step = type.keyword + " scale = " + type.output("t % ib.length") + " + " + term(top) + ";\n"
                + guarded(top.with("t", Type.INT), parallel("i", "0", choose.oneOf("n", "n * m", "n - t"), type.store("i", type.output("i") + " - " + term(timed))))
                + choose.part("shorts[t % ib.length] += (short) " + type.output("0") + ";\n", "");
        return serial("t", "0", "k % 4", step) + parallel("i", "0", "n", "shorts[i] ^= (short) " + type.output("n - 1 - i") + ";\n");
    }

    private String dependent() {
        return choose.oneOf(List.of(
                parallel("i", "2", "n", type.store("i", type.output(choose.oneOf("i - 1", "i - 2")) + " + " + term(row))),
                parallel("i", "0", "n - k", type.store("i", type.output("i + k") + " - " + term(row))),
                parallel("i", "1", "n", parallel("j", "0", "m", type.store("i * m + j", type.output("(i - 1) * m + j") + " + " + term(cell)))),
                parallel("i", "0", "n", parallel("j", "0", "m", type.store("j", type.output("j") + " + " + term(cell.at("i * m + j"))))),
                "int count = 0;\n" + parallel("i", "0", "n", "if " + expressions.condition(row, 0) + " " + type.store("count++", term(row))),
                parallel("i", "0", "n", "if " + expressions.condition(row, 0) + " break;\n" + type.store("i", term(row)))));
    }

    /** Rounds in which each work-item writes its cell of a local array, and after a barrier reads others. */
    private Body groups() {
        int size = choose.oneOf(List.of(1, 4, 32, 48, 64, 256));
        Scope item = top.with("lane", Type.INT).with("round", Type.INT).with("own", type).at("i % ib.length", "lane % ib.length");
        String write = statements.compute(item, inner -> "tile[lane] = " + statements.result(type, inner) + ";\n");
        String read = guarded(item, "own += tile[" + choose.oneOf("(lane + round + 1) % " + size, size - 1 + " - lane", "0", expressions.below("" + size, item, 1)) + "];\n");
        String rounds = choose.oneOf("1", "3", "k % 4", "group % 3");
        String finish = "if (i < ib.length) " + type.store("i", "own");
        String kind = type.keyword;
        String task = "%s[] tile = context.allocate%sLocalArray(%d);\n".formatted(kind, Character.toUpperCase(kind.charAt(0)) + kind.substring(1), size)
                + "int lane = context.localIdx, group = context.groupIdx, i = context.globalIdx;\n" + kind + " own = 1;\n"
                + serial("round", "0", rounds, "{\n" + write + "}\ncontext.localBarrier();\n" + read + "context.localBarrier();\n") + finish;
        String enter = "int i = group * " + size + " + lane;\n" + kind + " own = owns[lane];\n";
        String reference = serial("group", "0", "n % 9 + 1", "%s[] tile = new %1$s[%d], owns = new %1$s[%2$d];\njava.util.Arrays.fill(owns, 1);\n".formatted(kind, size)
                + serial("round", "0", rounds, serial("lane", "0", "" + size, enter + write) + serial("lane", "0", "" + size, enter + read + "owns[lane] = own;\n"))
                + serial("lane", "0", "" + size, enter + finish));
        return new Body("groups", task, reference, size);
    }
}
