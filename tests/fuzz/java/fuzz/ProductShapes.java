package fuzz;

import java.util.Map;
import java.util.function.Supplier;

/** Products and windows that are not written as a plain nest. */
final class ProductShapes extends Shapes {
    ProductShapes(Statements statements) {
        super(statements);
    }

    @Override
    Map<String, Supplier<Body>> byName() {
        return Map.of("flat", () -> Body.of(flat()), "updates", () -> Body.of(updates()), "stages", () -> Body.of(stages()),
                "nearest", () -> Body.of(nearest()), "triangle", () -> Body.of(triangle()), "channels", () -> Body.of(channels()),
                "clamped", () -> Body.of(clamped()), "checkered", () -> Body.of(checkered()));
    }

    private String factors() {
        String left = expressions.input(type, choose.oneOf("i * k + l", "i * k + l", "l * n + i"));
        String right = expressions.input(type, choose.oneOf("l * m + j", "j * k + l"));
        return choose.oneOf("%s * %s", "%s * %s", "Math.abs(%s - %s)").formatted(left, right);
    }

    /** Declares {@code acc}. It sometimes starts from a value that may not move. */
    private String total() {
        String start = choose.oneOf("0", "0", expressions.input(type, "j"), expressions.input(type, "i * m + j"), type.output("i * m + j"));
        return type.keyword + " acc = " + start + ";\n" + serial("l", choose.oneOf("0", "0", "1"), "k", "acc += " + factors() + ";\n");
    }

    private String flat() {
        String split = choose.oneOf("int i = p / m, j = p % m;\n", "int i = p / m, j = p - i * m;\n", "int j = p / n, i = p % n;\n",
                "int i = p / m % n, j = p % m;\n", "int h = p >> 1, i = h / (m / 2), j = h % (m / 2) * 2 + (p & 1);\n",
                "int i = p / (2 * m) * 2 + p % (2 * m) / m, j = p % m;\n");
        String own = choose.oneOf("p", "i * m + j", "j * n + i");
        Scope scope = cell.at("p", "i * m + j", "j * n + i", "i", "j");
        String border = "if (i > 0 && j < m - 1) " + type.store(own, term(cell.at("(i - 1) * m + j", "i * m + j + 1")));
        String body = choose.oneOf(computeInto(own, scope), border, type.store(own, type.output(own) + " + " + term(scope)),
                fold("l", "0", "k", cell, factors()) + type.store(own, "acc"));
        String count = split.contains("m / 2") ? "n * (m / 2 * 2)" : choose.oneOf("n * m", "n * m", "n * m", "n * m - k");
        return parallel("p", "0", count, split + body);
    }

    private String updates() {
        String at = "i * m + j";
        String update = type.store(at, type.output(at) + choose.oneOf(" + ", " / 2 + ") + factors());
        String inner = choose.oneIn(3) ? parallel("j", "0", "m", update) : serial("j", choose.oneOf("0", "0", "1", "l"), "m", update);
        return parallel("i", "0", "n", choose.part(serial("j", "0", "m", type.store(at, term(cell.at(at)))), "") + serial("l", "0", "k", inner));
    }

    /** Several loops in one iteration, with values that pass from each to the next. */
    private String stages() {
        String at = "i * m + j";
        String first = type.keyword + " scale = 0;\nboolean flag = false;\n"
                + serial("l", "0", "k", "scale += " + term(row.at("i * k + l")) + ";\nflag ^= scale > 0;\n");
        if (choose.oneIn(3)) {
            return parallel("i", "0", "n", first + type.keyword + "[] own = new " + type.keyword + "[m];\n" + serial("j", "0", "m", total() + "own[j] = acc;\n")
                    + serial("j", "0", "m", type.store(at, "own[m - 1 - j] - scale")));
        }
        String last = type.keyword + " rest = scale;\n" + serial("j", "0", "m", "rest -= " + type.output(at) + ";\n") + "shorts[i] = (short) rest;\n";
        return parallel("i", "0", "n", first + serial("j", "0", "m", total() + type.store(at, "flag ? acc : acc * scale")) + choose.part(last, ""));
    }

    private String nearest() {
        String skip = choose.oneOf("", "", "if (i == j) continue;\n", "if (ib[j] < 0) continue;\n", "if (best < 0) break;\n");
        return parallel("i", "0", "n", type.keyword + " best = 9999;\nint at = -1;\n"
                + serial("j", "0", "m", skip + total() + "if (acc < best) { best = acc; at = j; }\n") + "shorts[i] = (short) at;\n"
                + choose.part("total.set(0, total.get(0) + at);\n", ""));
    }

    /** A padded convolution of images that are {@code m} wide and share the {@code n} rows. */
    private String channels() {
        String term = expressions.input(type, "(c * height + y + dy) * m + j + dx") + " * " + expressions.input(type, "(i * 3 + c + dx + 1) % ib.length");
        String tap = "if (y + dy >= 0 && y + dy < height && j + dx >= 0 && j + dx < m) acc += " + term + ";\n";
        String body = type.keyword + " acc = 0;\n" + serial("c", "0", "channels", serial("dy", "-1", "2", serial("dx", "-1", "2", tap)))
                + type.store("(i * height + y) * m + j", "acc");
        return "int channels = " + choose.oneOf("17", "24", "32") + ", height = n / channels;\n"
                + parallel("i", "0", "channels", parallel("y", "0", "height", parallel("j", "0", "m", body)));
    }

    /** A window that the bounds of its loops cut off at the borders. */
    private String clamped() {
        String reach = choose.oneOf("1", "3", "k % 9", "k"), start = choose.oneOf("j", "j", "2 * j");
        String low = choose.oneOf("Math.max(0, # - @)", "Math.max(# - @, 1)", "#").replace("#", start).replace("@", reach);
        String high = choose.oneOf("Math.min(m, # + @ + 1)", "Math.min(# + @, m - 1) + 1", "Math.min(m, #)").replace("#", start).replace("@", reach);
        String columns = serial("l", low, high, guarded(cell.with("l", Type.INT), "acc = acc / 2 + " + term(cell.with("l", Type.INT).at("y * m + l")) + ";\n"));
        String window = choose.oneIn(2) ? "int y = i;\n" + columns : serial("y", "Math.max(i - 1, 0)", "Math.min(i + 2, n)", columns);
        return parallel("i", "0", "n", parallel("j", "0", "m", type.keyword + " acc = 0;\n" + window + type.store("i * m + j", "acc")));
    }

    /** Each row starts at a column of its own. */
    private String checkered() {
        String body = computeInto("i * m + j", cell.at("i * m + j", "j"));
        return parallel("i", "0", "n", parallel("j", choose.oneOf("i % 2", "(i + k) & 3", "i"), "m", body).replaceFirst("j\\+\\+", "j += " + choose.oneOf("2", "2", "3", "k + 1")));
    }

    private String triangle() {
        String body = total() + type.store("i * m + j", "acc");
        String diagonal = choose.oneOf("i", "i", "i + 1", "i + 40", "i - 3");
        String test = choose.oneOf("j # " + diagonal, diagonal + " # j").replace("#", choose.oneOf("<", "<=", ">", ">=", "!=", "=="));
        String columns = choose.oneOf(parallel("j", "0", "m", "if (" + test + ") {\n" + body + "}\n"),
                parallel("j", "0", "m", "if (" + test + ") continue;\n" + body), serial("j", choose.oneOf("i", "i + 1"), "m", body),
                parallel("j", "0", choose.oneOf("i", "i + 1"), body));
        return parallel("i", choose.oneOf("0", "0", "2"), columns.contains("j < i") ? "Math.min(n, m)" : "n", columns);
    }
}
