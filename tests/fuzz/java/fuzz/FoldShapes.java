package fuzz;

import java.util.Map;
import java.util.function.Supplier;

/** Parallel loops around sequential ones, and the other way round. */
final class FoldShapes extends Shapes {
    FoldShapes(Statements statements) {
        super(statements);
    }

    @Override
    Map<String, Supplier<Body>> byName() {
        return Map.of("product", () -> Body.of(product()), "rows", () -> Body.of(rows()), "pairs", () -> Body.of(pairs()),
                "sparse", () -> Body.of(sparse()), "filter", () -> Body.of(filter()), "samples", () -> Body.of(samples()));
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
        String second = type.keyword + " rest = 0;\n" + serial("j", "0", "m", "rest += " + term(element) + " - acc;\n");
        return parallel("i", "0", "n", first + second + serial("j", "0", "m", type.store(at, term(element) + " * acc - rest")));
    }

    /** Each round works something out on its own, and then adds to what all share. */
    private String samples() {
        Scope element = cell.at("i * m + j", "i * m + j", "j");
        String own = choose.oneOf(fold("j", "0", "m", row, term(element)), type.keyword + " acc = (" + type.keyword + ") Math.sqrt(" + term(row) + ");\n", type.keyword + " acc = " + term(row) + ";\n");
        if (choose.oneIn(6)) {
            return type.keyword + " sofar = 1;\n" + serial("i", "0", "n * m", "if " + expressions.condition(row, 0) + " sofar = sofar / 2 + (" + type.keyword + ") Math.sqrt("
                    + term(row) + ");\n") + "total.set(0, (long) sofar);\n";
        }
        String width = choose.oneOf("m", "m", "Math.min(m, 3)");
        StringBuilder body = new StringBuilder(own);
        for (int parts = 1 + choose.below(3); parts > 0; parts--) {
            body.append(guarded(row, choose.oneOf("sofar = sofar / 2 + acc;\n", "shorts[i] = (short) acc;\n", "shorts[i] = (short) sofar;\n", "shorts[i + 1] = (short) (shorts[i] + acc);\n",
                    "if (ib[i] == 777) throw new IllegalStateException();\n", "sofar += 1000 / ((int) sofar % 1000 - 555);\n",
                    serial("j", "0", width, type.store("j", type.output("j") + " + acc * " + term(element))),
                    serial("j", "0", width, "if (" + term(element) + " > " + type.output("j") + ") " + type.store("j", "acc")),
                    serial("j", "1", width, type.store("j", type.output("j - 1") + " - acc")))));
        }
        return type.keyword + " sofar = 1;\n" + serial("i", choose.oneOf("0", "2"), "n", body.toString()) + "total.set(0, (long) sofar);\n";
    }

    private String pairs() {
        Scope other = cell.with("own", type).at("4 * j", "4 * j + 1", "4 * j + 2", "4 * j + 3", "j");
        return parallel("i", "0", "n", type.keyword + " own = " + expressions.input(type, "4 * i") + ";\n"
                + fold("j", "0", choose.oneOf("m", "m", "Math.min(i, m)"), row, "(own - " + term(other) + ") * " + term(other)) + type.store("i", "acc"));
    }

    private String sparse() {
        String term = expressions.input(type, "j") + " * " + expressions.input(type, "(ib[j] >>> 1) % ib.length");
        return parallel("i", "0", "n", fold("j", "x.rows[i]", "x.rows[i + 1]", row, term) + type.store("i", "acc"));
    }

    private String filter() {
        String taps = choose.oneOf("k", "k", "5", "16");
        String term = expressions.input(type, choose.oneOf("i + l", "i + " + taps + " - l")) + " * " + expressions.input(type, "l");
        return parallel("i", "0", "n * m - " + taps, fold("l", "0", taps, row, term) + type.store("i", "acc"));
    }
}
