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
                "search", () -> Body.of(search()), "layers", () -> Body.of(layers()), "recurrence", () -> Body.of(recurrence()),
                "machine", () -> Body.of(machine()));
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

    /** Most of these steps are linear in the carried values. */
    private String recurrence() {
        StringBuilder body = new StringBuilder();
        for (int steps = 1 + choose.below(3); steps > 0; steps--) {
            String step = choose.oneOf("p = p * 31 + ib[i];\n", "p = (p << 5) - p + q;\n", "q = p + q;\np = q - p;\n", "q = q * ib[i] - 3 * p + i;\n", "q = -p;\n",
                    "p = ia.get(i);\n", "q = q * 69069 + 1;\n", "p = p << ib[i] ^ 1;\n", "p = p * q + 1;\n", "q = " + condition() + " ? p : q * k;\n", "p = (int) p * 5 + 1;\n",
                    "q = q * 1103515245 + 12345 & 0x7FFFFFFF;\n", "q = q * 77 - ib[i] & 0xFFFF;\n", "p = p * 3 + q & 0xFFFF;\n");
            body.append(choose.oneIn(6) ? serial("l", "0", "ib[i] % 3", step) : guarded(row, step));
        }
        String look = choose.oneOf("", "", type.store("i", "(int) p"), guarded(row, type.store("i", "(int) (q >> 3)")), "if ((p & 4) != 0) count++;\n", "count += ib[(int) q & 1];\n");
        return choose.oneOf("int", "long") + " p = " + choose.oneOf("k", "k & 0xFFFF") + ", q = " + choose.oneOf("7", "7", "-7") + ";\nint count = 0;\n" + loop("0", choose.oneOf(body + look, look + body)) + "total.set(0, (p * 31L + q) * 31 + count);\n";
    }

    private String machine() {
        String step = choose.oneOf("if " + condition() + " on = !on;\n", "on = on ? ib[i] > -500 : ib[i] > 500;\n", "state = (state + (ib[i] & 1)) % 3;\n",
                "switch (state) {\ncase 0 -> state = ib[i] > 0 ? 1 : 0;\ncase 1 -> state = " + condition() + " ? 2 : 1;\ndefault -> {\nstate = 0;\ncount++;\n}\n}\n",
                "if (on) on = false;\nelse if (ib[i] % 3 == 0) on = true;\nelse if (ib[i] > 300) state ^= 1;\n", "state = ib[i] > 0 ? Math.min(state + 1, 3) : Math.max(state - 1, 0);\n",
                "state = ib[state + i / 2] & 3;\n", "if (on) state = ia.get(i) & 1;\non ^= state == (ib[i] & 1);\n",
                "if (state == 2 && ib[i] == 777) throw new IllegalStateException();\nstate = state << 1 & 3 | ib[i] >>> 31;\n");
        String look = choose.oneOf("", type.store("i", "(on ? 4 : 0) + state"), "if (on || state == 1) " + type.store("count++", "i"), "count += on ? ib[i] : state;\n",
                "count += on ? 1 : -state;\nmost = Math.max(most, count);\n");
        return "boolean on = " + choose.oneOf("false", "true", "k > 2") + ";\nint count = 0, most = 0, state = " + choose.oneOf("0", "1", "k & 1") + ";\n"
                + loop("0", choose.oneOf(step + look, look + step)) + "total.set(0, ((most * 31L + count) * 31 + state) * 2 + (on ? 1 : 0));\n";
    }

    private String appends() {
        String one = type.store("count++", term(row));
        String body = choose.oneOf("if " + condition() + " " + one,
                "if " + condition() + " " + type.store("++count", term(row)),
                "if " + condition() + " {\n" + one + "if " + condition() + " " + one + "}\n",
                "if " + condition() + " " + one + "else x.letters[others++] = (char) i;\n",
                "if " + condition() + " {\n" + type.store("2 * count", term(row)) + type.store("2 * count + 1", "i") + "count++;\n}\n",
                serial("l", "0", "ib[i] % 3", type.store("count++", "l + i")),
                "boolean matches = true;\n" + serial("l", "0", "k % 4", "if (ib[(i + l) % ib.length] < -500) {\nmatches = false;\nbreak;\n}\n")
                        + choose.oneOf("if (matches) " + one, "if (matches) {\n" + type.store("count", "i") + "if (ib[i] > 0) continue;\ncount++;\n}\n"),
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
