package fuzz;

import java.util.Map;
import java.util.function.Supplier;

/** Loops whose iterations each compute their own elements. */
final class MapShapes extends Shapes {
    MapShapes(Statements statements) {
        super(statements);
    }

    @Override
    Map<String, Supplier<Body>> byName() {
        return Map.of("map", () -> Body.of(map()), "records", () -> Body.of(records()), "chain", this::chain, "nest", () -> Body.of(nest()),
                "stencil", () -> Body.of(stencil()), "window", () -> Body.of(window()), "functions", () -> Body.of(functions()),
                "scratch", () -> Body.of(scratch()), "indices", () -> Body.of(indices()), "counters", () -> Body.of(counters()));
    }

    private String map() {
        String header = choose.oneOf("int i = 0; i < n * m; i++", "int i = 0; i < ib.length; i++", "int i = k; i < n * m; i += 3",
                "int i = 1; i <= n * m - 1; i += k + 1", "int i = n * m - 1; i >= 0; i--", "int i = 0; i + 3 < n * m; i += 4",
                "int i = 0; i < x.rows[n] % ib.length; i++", expressions.risk == Expressions.Risk.BOUNDS ? "int i = 0; i <= ib.length; i++" : "int i = 0; i < n; i++");
        String body = computeInto("i", row.with(type.output("i"), type));
        return "for (@Parallel " + header + ") {\n" + (choose.oneIn(4) ? "if " + expressions.condition(row, 0) + " continue;\n" : "") + body + "}\n";
    }

    /** Loops that count in unusual ways, or near the ends of their type. Each gives {@code i} from 0 up to {@code n} at most. */
    private String counters() {
        String[][] loops = {{"int c = Integer.MAX_VALUE - n; c < Integer.MAX_VALUE; c++", "Integer.MAX_VALUE - 1 - c"},
            {"int c = Integer.MIN_VALUE; c < Integer.MIN_VALUE + n; c += 1 + k % 3", "c - Integer.MIN_VALUE"},
            {"int c = Integer.MIN_VALUE + n; c > Integer.MIN_VALUE; c--", "c - Integer.MIN_VALUE - 1"}, {"int c = -n; c <= -1; c++", "-c - 1"},
            {"int c = 0; c != n; c++", "c"}, {"int c = n; c > k; c -= 2", "c - 1"}, {"int c = 0; n - k > c; c++", "c"}, {"int c = 1; c < n; c <<= 1", "c"},
            {"int c = 0; c * 2 < n; c++", "c"}, {"short c = 0; c < n; c++", "c"}, {"int c = 0; c < n && c < m; c++", "c"}, {"int c = 0; c < n * 0.5f; c++", "c"},
            {"long c = 5_000_000_000L; c < 5_000_000_000L + n; c += 2", "(int) (c - 5_000_000_000L)"}, {"int c = 0, mirror = n - 1; c < n; c++, mirror--", "mirror"},
            {"int c = Math.abs(ib[0] % 3); c < n; c += 1 + (ib[0] & 3)", "c"}};
        String[] loop = loops[choose.below(loops.length)];
        return "for (@Parallel " + loop[0] + ") {\nint i = " + loop[1] + ";\n" + computeInto("i", row.with("(int) c", Type.INT).with(type.output("i"), type)) + "}\n";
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

    /** Element-wise loops, in one task or in a task each. */
    private Body chain() {
        String[] links = new String[2 + choose.below(3)];
        for (int link = 0; link < links.length; link++) {
            Type from = choose.oneIn(2) ? type : expressions.anyType();
            String source = from.output(from != type && choose.oneIn(3) ? "n * m - 1 - i" : "i");
            Type to = choose.oneIn(3) && source.equals(from.output("i")) ? expressions.anyType() : type;
            links[link] = choose.part(parallel("i", "0", choose.oneIn(6) ? "n * m / 2" : "n * m",
                    to.store("i", "(" + to.keyword + ") " + source + " + " + expressions.of(to, row, 1))), "");
        }
        if (choose.oneIn(2)) {
            links[links.length - 1] += parallel("i", "0", "n * m", "total.set(0, total.get(0) + (long) " + type.output("i") + ");\n");
        }
        return choose.oneIn(2) ? Body.of(links) : Body.of(String.join("", links));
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
        String add = "acc += " + expressions.input(type, "y * m + z") + " * " + expressions.input(type, "(a + b + 8) % ib.length") + ";\n";
        String tap = choose.oneIn(2) ? "int y = Math.min(Math.max(i + a, 0), n - 1), z = Math.min(Math.max(j + b, 0), m - 1);\n" + add
                : "int y = i + a, z = j + b;\nif (y >= 0 && y < n && z >= 0 && z < m) " + add;
        return parallel("i", "0", "n", parallel("j", "0", "m", type.keyword + " acc = 0;\n"
                + serial("a", "-" + radius, radius + " + 1", serial("b", "-" + radius, radius + " + 1", tap)) + type.store("i * m + j", "acc")));
    }

    /** Functions whose last bits Java leaves open go to outputs of their own. */
    private String functions() {
        boolean isFloat = choose.oneIn(2);
        Type kind = isFloat ? Type.FLOAT : Type.DOUBLE;
        String argument = choose.oneOf("%s", "%s", "%s * 30", "%s * 1000003", "%s / 4096").formatted(expressions.of(kind, row, 1));
        String call = choose.oneIn(5) ? choose.oneOf("pow", "atan2", "hypot") + "(" + argument + ", " + expressions.of(kind, row, 1) + ")"
                : choose.oneOf("exp", "exp", "log", "log", "sin", "sin", "cos", "cos", "tan", "tanh", "expm1", "log1p", "log10", "asin", "acos",
                        "atan", "sinh", "cosh", "cbrt") + "(" + argument + ")";
        return parallel("i", "0", "n * m", guarded(row, (isFloat ? "x.roughFloats[i] = (float) " : "x.roughDoubles[i] = ") + "Math." + call + ";\n"));
    }

    /** Each iteration fills an array, which was made before the loop or within it, and then reads it. */
    private String scratch() {
        String size = choose.oneOf("4", "7", "33", "(k % 9 + 1)");
        String declaration = "%s[] cells = new %1$s[%s];\n".formatted(type.keyword, size);
        Scope step = row.with("c", Type.INT);
        String body = serial("c", "0", size, "cells[c] = " + term(step) + ";\n")
                + choose.oneOf("", "", "java.util.Arrays.sort(cells);\n", "System.arraycopy(cells, 1, cells, 0, " + size + " - 1);\n")
                + fold("c", "0", size, row, "cells[" + choose.oneOf("c", size + " - 1 - c", expressions.below(size, step, 1)) + "]") + type.store("i", "acc");
        return choose.oneIn(2) ? declaration + parallel("i", "0", "n", body) : parallel("i", "0", "n", declaration + body);
    }

    /** One flat loop that divides its index into a row and a column, which may wrap around the edges. */
    private String indices() {
        Scope around = row.with("r", Type.INT).with("c", Type.INT)
                .at("i", "c * n + r", "(r + 1) % n * m + c", "r * m + (c + m - 1) % m", "(r + n - 1) % n * m + (c + 1) % m", "i / 2", "(i * 4 % 32 + 3) % ib.length");
        String body = "int r = i / m, c = " + choose.oneOf("i % m", "i - r * m") + ";\n" + computeInto(choose.oneOf("i", "i", "c * n + r"), around);
        return choose.oneIn(4) ? "for (@Parallel long wide = 0; wide < (long) n * m; wide++) {\nint i = (int) wide;\n" + body + "}\n"
                : parallel("i", "0", "n * m", body);
    }
}
