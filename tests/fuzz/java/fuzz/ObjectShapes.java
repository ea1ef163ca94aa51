package fuzz;

import java.util.Map;
import java.util.function.Supplier;

/** Loops over the data that {@link Holder} reaches: nested arrays, objects, fields and the API's collections. */
final class ObjectShapes extends Shapes {
    ObjectShapes(Statements statements) {
        super(statements);
    }

    @Override
    Map<String, Supplier<Body>> byName() {
        return Map.of("jagged", () -> Body.of(jagged()), "bodies", () -> Body.of(bodies()), "collections", () -> Body.of(collections()),
                "narrow", () -> Body.of(narrow()), "fields", this::fields);
    }

    private String jagged() {
        if (choose.oneIn(3)) {
            String rows = choose.oneOf("x.table", "x.table", "x.jagged");
            String term = "(%s) (x.table[i][l] * %s[l][j])".formatted(type.keyword, rows);
            return parallel("i", "0", "x.table.length", parallel("j", "0", choose.oneOf("m", "x.table[i].length"),
                    fold("l", "0", "Math.min(m, x.table.length)", cell, term) + type.store("i * m + j", "acc")));
        }
        Scope scope = cell.with("x.jagged[i][j]", Type.FLOAT).with("x.table[i][j]", Type.FLOAT).with("x.table[0][j]", Type.FLOAT).at("j", "i");
        String length = expressions.risk == Expressions.Risk.BOUNDS ? "x.jagged[0].length" : "x.jagged[i].length";
        String store = statements.compute(scope, inner -> "x.jagged[i][j] = " + statements.result(Type.FLOAT, inner) + ";\n");
        return parallel("i", "0", "x.jagged.length", choose.oneOf(parallel("j", "0", length, store), serial("j", "0", length, store),
                fold("j", "0", length, row, term(scope)) + type.store("i", "acc")));
    }

    private String bodies() {
        Scope scope = row.with("body.speed", Type.FLOAT).with("body.count", Type.INT).with("x.bodies[x.bodies.length - 1 - i].mass", Type.DOUBLE)
                .with("x.rules[i % x.rules.length].apply(i)", Type.INT);
        String update = statements.compute(scope, inner -> guarded(inner, "body.speed += " + statements.result(Type.FLOAT, inner) + ";\n")
                + guarded(inner, "body.count = " + expressions.of(Type.INT, inner, 1) + ";\n") + type.store("i", term(inner)));
        return parallel("i", "0", "x.bodies.length", "Holder.Particle body = x.bodies[i];\n" + update);
    }

    private String collections() {
        if (choose.oneIn(2)) {
            Scope scope = cell.with("x.matrix.get(i, j)", Type.FLOAT).at("i * m + j", "j * n + i");
            return parallel("i", "0", "n", parallel("j", "0", "m", "x.matrix.set(i, j, " + expressions.of(Type.FLOAT, scope, 2) + ");\n"));
        }
        Scope scope = row.with("v.getX()", Type.FLOAT).with("v.get(i & 3)", Type.FLOAT).at("4 * i", "4 * i + 3", "i");
        String term = expressions.of(Type.FLOAT, scope, 1);
        String change = choose.oneOf("v = Float4.mult(v, %s);\n", "v.setZ(%s);\n", "v.set(k & 3, %s);\n", "v = Float4.add(v, new Float4(1, %s, s, v.getW()));\n");
        return parallel("i", "0", "n", "Float4 v = x.vectors.get(i), old = v;\n" + guarded(scope, change.formatted(term))
                + guarded(scope, "x.vectors.set(i, v);\n") + "fo.set(i, Float4.dot(v, old));\n");
    }

    /** Elements of fewer than four bytes, which neighbouring iterations write side by side. */
    private String narrow() {
        Scope scope = row.with("(int) x.letters[i]", Type.INT).with("(x.flags[i] ? 3 : 1)", Type.INT).with("x.halves.get(i).getFloat32()", Type.FLOAT);
        String number = expressions.of(Type.INT, scope, 2);
        StringBuilder stores = new StringBuilder();
        for (int count = 1 + choose.below(3); count > 0; count--) {
            stores.append(choose.part(guarded(scope, choose.oneOf("x.letters[i] += " + number + ";\n", "shorts[i] = (short) " + number + ";\n",
                    "x.flags[i] = " + expressions.condition(scope, 1) + ";\n", "x.octets[i] >>>= " + number + ";\n",
                    "x.halves.set(i, new HalfFloat(" + expressions.of(Type.FLOAT, scope, 1) + "));\n")), ""));
        }
        return parallel("i", choose.oneOf("0", "0", "1"), "n * m", stores + type.store("i", term(scope)));
    }

    /** A field that one task writes and the next uses, as a value or as a bound. */
    private Body fields() {
        Scope scope = row.with("x.tally", Type.INT).with("x.scale", Type.FLOAT);
        String first = "x.scale += " + expressions.of(Type.FLOAT, top, 1) + ";\n"
                + parallel("i", "0", "n", guarded(row, "x.tally " + choose.oneOf("+=", "^=") + " " + expressions.of(Type.INT, row, 1) + ";\n"));
        String second = parallel("i", "0", choose.oneOf("n", "Math.floorMod(x.tally, ib.length)"), computeInto("i", scope));
        return choose.oneIn(2) ? Body.of(first, second) : Body.of(first + second);
    }
}
