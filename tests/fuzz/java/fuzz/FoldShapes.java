package fuzz;

import java.util.Map;
import java.util.function.Supplier;

/** Parallel loops around sequential ones. */
final class FoldShapes extends Shapes {
    FoldShapes(Statements statements) {
        super(statements);
    }

    @Override
    Map<String, Supplier<Body>> byName() {
        return Map.of("product", () -> Body.of(product()), "rows", () -> Body.of(rows()), "pairs", () -> Body.of(pairs()),
                "sparse", () -> Body.of(sparse()), "filter", () -> Body.of(filter()));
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
