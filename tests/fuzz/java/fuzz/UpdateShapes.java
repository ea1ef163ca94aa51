package fuzz;

import java.util.Map;
import java.util.function.Supplier;

/** Updates through an index in many spellings. Iterations meet, and with @Parallel their order does not change the result. */
final class UpdateShapes extends Shapes {
    UpdateShapes(Statements statements) {
        super(statements);
    }

    @Override
    Map<String, Supplier<Body>> byName() {
        return Map.of("updates", () -> Body.of(updates()), "keyed", () -> Body.of(keyed()));
    }

    /** {@code @} is the index, $ a second one and # a small whole number. */
    private String spelling() {
        return choose.oneOf(
                "lo[@] += #;\nif (picked) lo[@] += 1;\n",
                "if (picked) lo[@] -= #; else lo[@] += 3;\n",
                "long v = lo[@];\nfor (int l = 0; l < k % 4; l++) { v += l + #; lo[@] = v; }\n",
                "long v = picked ? lo[@] + 1 : lo[@] + #;\nlo[@] = v;\n",
                "lo[@] = lo[@] * 3 + 1;\n",
                "lo[@] += #;\nlo[$] -= #;\nlo[@] += 1;\n",
                "long u = lo[@], v = lo[$];\nlo[@] = u + 1;\nlo[$] = v + 1;\n",
                "lo[i] += #;\nlo[@] -= #;\n",
                "long u = lo[@];\nint v = io.get(@);\nlo[@] = u * 5 + 7;\nio.set(@, v * 3 + 1);\n",
                "IntArray target = picked ? io : x.twin;\ntarget.set(@, target.get(@) + #);\n",
                "io.set(@, Math.min((io.get(@) & 0xFFFFF) + #, 1000));\n",
                "if (io.get(@) < 900) io.set(@, io.get(@) + 1);\n",
                "io.set(@, Math.floorMod(io.get(@) % 1009 + #, 1009));\n",
                "if (io.get(@) != 7) { io.set(@, 7); total.set(0, total.get(0) + 1); }\n",
                "if (# < io.get(@)) { io.set(@, #); shorts[0] = 1; }\n",
                "if (# > io.get(@)) { io.set(@, #); lo[@] = i; }\n",
                "if (# + 1 > fo.get(@)) fo.set(@, # + 1);\n",
                "dd[@] = # + 1 <= dd[@] ? # + 1 : dd[@];\n",
                "shorts[@] = (short) Math.min(shorts[@] + #, 500);\n",
                "x.octets[@] |= (byte) (1 << #);\n",
                "if (!x.flags[@]) { x.flags[@] = true; total.set(0, total.get(0) + 1); }\n",
                "if (x.levels.length > 0 && m > 0) x.levels[@ % x.levels.length][$ % m] += #;\n");
    }

    /** Here the order does matter. {@code @} is the key, and w elements of an array may belong to it. */
    private String keyed() {
        String key = choose.oneOf("Math.floorMod(ib[i], bins)", "ib[i] & 3", "Math.abs(ia.get(i))", "ib[i]", "i % 7", "(ib[i] & 3) * 5 + (ia.get(i) & 3)", "(ib[i] & 1) << 31");
        StringBuilder body = new StringBuilder();
        for (int parts = 1 + choose.below(2); parts > 0; parts--) {
            body.append(choose.oneOf("fo.set(@, fo.get(@) + fb[i]);\n", "dd[@] = dd[@] * 0.5 + da[i];\nio.set(@, io.get(@) + 1);\n", "lo[@] = lo[@] * 31 + i;\n",
                    "if (fb[i] > fo.get(@)) {\nfo.set(@, fb[i]);\nio.set(@, i);\n}\n", "shorts[@] = (short) (shorts[@] / 2 + i);\n", "lo[@] = i;\n", "shorts[@] = (short) k;\n",
                    "dd[2 * @] += da[i];\ndd[2 * @ + 1] -= dd[2 * @];\n", "dd[@] += da[i];\ndd[@ + 1] += 0.1;\n", "lo[i] = shorts[@]++;\n",
                    "if (fb[i] > 0) dd[@] += fb[i];\n", "total.set(0, total.get(0) + ib[i]);\nlo[i] = i;\n", "if (ib[i] == 777) throw new IllegalStateException();\n",
                    serial("l", "0", "w", "fo.set(@ * w + l, fo.get(@ * w + l) + fb[i] * l);\n"), parallel("l", "0", "w", "dd[@ * w + l] += da[i] + l;\n"),
                    serial("l", "0", "w", "dd[@ * 2 + l] += da[i];\n"), serial("l", "1", "w", "lo[@ * w + l] += lo[@ * w + l - 1] ^ i;\n"),
                    serial("l", "0", "Math.min(w, m)", "x.levels[@ % x.levels.length][l] = x.levels[@ % x.levels.length][l] * 3 + i;\n"),
                    serial("l", "0", "Math.min(w, m)", "x.table[@ % x.table.length][l] += fb[i];\n")));
        }
        String updates = body.toString().replace("@Parallel", "#").replace("@", choose.oneIn(2) ? "key" : "(" + key + ")").replace("#", "@Parallel");
        return "int w = 1 + k % 5, bins = 1 + ib.length / " + choose.oneOf("8", "999") + ";\n" + serial("i", choose.oneOf("0", "3"), "n * m",
                "int key = " + key + ";\n" + (choose.oneIn(3) ? "if (" + choose.oneOf("key >= 0", "ia.get(i) > 0") + ") {\n" + updates + "}\n" : updates));
    }

    private String updates() {
        String bins = choose.oneOf("Math.min(16, ib.length)", "ib.length", "ib.length");
        String index = "Math.floorMod(" + choose.oneOf("ia.get(i)", "ib[i] * 31 + i / 2", "i * i") + ", " + bins + ")";
        String body = spelling().replace("@", choose.oneIn(2) ? "bin" : index).replace("$", "other").replace("#", "small");
        String locals = "int bin = " + index + ", other = " + expressions.below(bins, row, 0) + ", small = (i + " + expressions.of(Type.INT, row, 1) + ") & 7;\n"
                + "boolean picked = " + expressions.condition(row, 0) + ";\n";
        return parallel("i", "0", "n * m", locals + (choose.oneIn(4) ? "if (ib[i] > 0) {\n" + body + "}\n" : body));
    }
}
