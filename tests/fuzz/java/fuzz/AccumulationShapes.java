package fuzz;

import java.util.Map;
import java.util.function.Supplier;

/** Loops that Java spells in order and that can run in parts: running totals, appends, best-so-far and searches. */
final class AccumulationShapes extends Shapes {
    AccumulationShapes(Statements statements) {
        super(statements);
    }

    @Override
    Map<String, Supplier<Body>> byName() {
        return Map.of("running", () -> Body.of(running()), "appends", () -> Body.of(appends()), "contest", () -> Body.of(contest()),
                "search", () -> Body.of(search()), "layers", () -> Body.of(layers()));
    }

    private String loop(String low, String body) {
        String all = choose.part(choose.oneIn(5) ? failure() : "", "") + body + choose.part(choose.oneIn(8) ? failure() : "", "");
        return choose.oneIn(2) ? parallel("i", low, "n * m", all) : serial("i", low, "n * m", all);
    }

    private String failure() {
        return choose.oneOf("if (ib[i] == 777) throw new IllegalStateException();\n", "shorts[i] = (short) (1000 / (ia.get(i) - 555));\n");
    }

    private String condition() {
        return choose.oneOf(expressions.condition(row, 0), "(ib[i] > 0)", "(ia.get(i) > 990)");
    }

    private String step(String total, Scope scope) {
        String format = type.isInteger() ? choose.oneOf("@ + %s", "@ + %s", "@ - %s", "@ * (%s | 1)", "@ ^ %s", "Math.max(@, %s)", "Math.min(%s, @)", "@ * 3 + %s")
                : choose.oneOf("Math.max(@, %s)", "Math.min(@, %s)", "@ + %s");
        return format.replace("@", total).formatted(term(scope));
    }

    private String running() {
        if (choose.oneIn(4)) {
            return loop("1", type.store("i", step(type.output("i - 1"), row)));
        }
        String declaration = type.keyword + " acc = " + term(top) + ";\n";
        if (choose.oneIn(4)) {
            return parallel("i", "0", "n", declaration + serial("j", "0", "m", "acc = " + step("acc", cell.at("i * m + j")) + ";\n" + type.store("i * m + j", "acc")));
        }
        String restart = choose.part(choose.oneIn(3) ? "if " + condition() + " acc = " + term(row) + ";\n" : "", "");
        String advance = guarded(row, "acc = " + step("acc", row) + ";\n"), store = guarded(row, type.store("i", "acc"));
        return declaration + loop("0", choose.oneIn(2) ? restart + advance + store : store + advance + restart) + "total.set(0, (long) acc);\n";
    }

    /** One carried value decides what another does. */
    private String layers() {
        String advance = choose.oneOf("lead = Math.max(lead, ib[i]);\n", "lead = " + condition() + " ? lead + 1 : 0;\n", "lead = ia.get(i) / 300;\n",
                "lead += ib[i] & 1;\n", "if " + condition() + " lead = i;\n", "if (ib[i] > lead) {\nlead = ib[i];\nat = i;\n}\n");
        String follow = choose.oneOf("count = Math.max(count, lead - ib[i]);\n", "count += lead ^ at;\n", "count += ib[lead];\n",
                "if (lead != ia.get(i) / 300) " + type.store("count++", "i"), "if (lead > count) {\ncount = lead;\nlast = i;\n}\n",
                "count ^= lead;\n" + type.store("i", "count"), type.store("i", "ib[lead]"));
        return "int lead = 0, at = 0, count = 0, last = 0;\n" + loop("0", choose.oneOf(advance + follow, follow + advance, follow + advance + follow))
                + "total.set(0, ((lead * 31L + at) * 31 + count) * 31 + last);\n";
    }

    private String appends() {
        String one = type.store("count++", term(row));
        String body = choose.oneOf("if " + condition() + " " + one,
                "if " + condition() + " " + type.store("++count", term(row)),
                "if " + condition() + " {\n" + one + "if " + condition() + " " + one + "}\n",
                "if " + condition() + " " + one + "else x.letters[others++] = (char) i;\n",
                "if " + condition() + " {\n" + type.store("2 * count", term(row)) + type.store("2 * count + 1", "i") + "count++;\n}\n",
                serial("l", "0", "ib[i] % 3", type.store("count++", "l + i")),
                "if (" + type.output("i") + " > 0) " + type.store("count++", type.output("i")),
                type.store("count", term(row)) + "count += " + condition() + " ? 1 : 0;\n");
        return "int count = " + choose.oneOf("0", "0", "k % 3") + ", others = 0;\n" + loop("0", body) + "total.set(0, count * 31L + others);\n";
    }

    /** The best is known by its position alone. */
    private String positionContest() {
        String input = choose.oneOf(type.inputs);
        String key = choose.oneOf(input, input, "Math.abs(" + input + " - k)", input.formatted("%s / 2"), input.formatted("ib[%s] & 7"), input.formatted("%s + 1"));
        String test = key.formatted("i") + choose.oneOf(" > ", " <= ", " < ") + key.formatted("at");
        String sentinel = choose.oneOf("", "", "at < 0 || ", "at == -1 || ", "i == 0 || ", "at >= 0 && ");
        String start = sentinel.isEmpty() || choose.oneIn(8) ? choose.oneOf("0", "0", "k", "-1", "n * m") : "-1";
        String win = choose.oneOf("at = i;\n", "at = i;\n", "at = i;\n", "at = i / 2;\n", "at = i;\nwins++;\n");
        return "int wins = 0, at = " + start + ";\n" + loop("0", "if (" + choose.oneOf("", condition() + " && ") + "(" + sentinel + test + ")) {\n" + win + "}\n")
                + "total.set(0, at * 31L + wins);\n";
    }

    private String contest() {
        if (choose.oneIn(3)) {
            return positionContest();
        }
        boolean isNest = choose.oneIn(4);
        Scope scope = isNest ? cell.at("i * m + j") : row;
        String test = choose.oneOf("v > best", "v >= best", "v < best", "best >= v", "!(v <= best)");
        test = "(" + choose.oneOf("", "", "", "at < 0 || ", "at == -1 || ", "!found || ", "i == 0 || ", "last < 0 || ") + test + ")";
        String win = "best = v;\n" + choose.oneOf("found = true;\n", "found = true;\n", "found = i % 3 > 0;\n") + choose.oneOf("at = i;\n", "at = ib[i];\n", isNest ? "at = j;\n" : "at = i;\nshorts[i] = 1;\n", "");
        String body = type.keyword + " v = " + term(scope) + ";\n" + "if (" + choose.oneOf("", "", condition() + " && ") + test + ") {\n" + win + "}\n"
                + choose.part(choose.oneIn(3) ? "if " + condition() + " last = i;\n" : "", "");
        return type.keyword + " best = " + term(top) + ";\nint at = -1, last = -2;\nboolean found = false;\n" + (isNest ? parallel("i", "0", "n", parallel("j", "0", "m", body)) : loop("0", body))
                + type.store("0", "best") + "total.set(0, at * 31L + last" + choose.oneOf("", " + (found ? 7 : 0)") + ");\n";
    }

    private String search() {
        String found = choose.oneOf(condition(), "(ib[i] == 777)", "(ia.get(i) > 998)", "(i > n * m / 2)", "(" + type.output("i") + " > 3)");
        String exit = "if " + found + " {\n" + choose.oneOf("at = i;\nbreak;\n", "total.set(0, i);\nreturn;\n", type.store("0", "i") + "break;\n") + "}\n";
        String work = choose.oneOf("", "", type.store("i", term(row)), "count += ib[i];\n");
        return "int at = -1, count = 0;\n" + loop("0", choose.oneIn(2) ? exit + work : work + exit) + "total.set(0, at * 31L + count);\n";
    }
}
