package fuzz;

import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** Tasks with a {@code KernelContext}. Each is written twice: for one work-item, and as plain Java for all of them. */
final class GridShapes extends Shapes {
    private static final String IDS = "int i = groupX * width + laneX, j = groupY * height + laneY, lane = laneY * width + laneX;\n";

    /** Code for one work-item, and for a whole group. Work-items keep only {@code own} from one phase to the next. */
    private record Code(String item, String group) {
        Code then(Code next) {
            return new Code(item + next.item, group + next.group);
        }

        Code within(UnaryOperator<String> control) {
            return new Code(control.apply(item), control.apply(group));
        }
    }

    private final Scope item = top.with("i", Type.INT).with("lane", Type.INT).with("own", type).at("i % ib.length", "lane % ib.length");

    GridShapes(Statements statements) {
        super(statements);
    }

    @Override
    Map<String, Supplier<Body>> byName() {
        return Map.of("groups", this::groups, "items", this::items, "tree", this::tree, "tiles", this::tiles, "strides", this::strides, "warps", this::warps);
    }

    private Code step(String code) {
        return new Code("{\n" + code + "}\n",
                serial("laneY", "0", "height", serial("laneX", "0", "width", IDS + type.keyword + " own = owns[lane];\n" + code + "owns[lane] = own;\n")));
    }

    private Code phase(String code) {
        return step(code).then(new Code("context.localBarrier();\n", ""));
    }

    private Code tile(String name, int size) {
        String kind = type.keyword;
        return new Code("%s[] %s = context.allocate%sLocalArray(%d);\n".formatted(kind, name, Character.toUpperCase(kind.charAt(0)) + kind.substring(1), size),
                "%s[] %s = new %1$s[%d];\n".formatted(kind, name, size));
    }

    private Body launch(int width, int height, String groupsX, String groupsY, Code code) {
        String sizes = choose.oneIn(2) ? "int width = %d, height = %d;\n".formatted(width, height)
                : "int width = context.localGroupSizeX, height = context.localGroupSizeY;\n";
        String ids = "int laneX = context.localIdx, laneY = context.localIdy, groupX = context.groupIdx, groupY = context.groupIdy;\n"
                + (choose.oneIn(2) ? IDS : "int i = context.globalIdx, j = context.globalIdy, lane = laneY * width + laneX;\n");
        String group = "%s[] owns = new %1$s[width * height];\njava.util.Arrays.fill(owns, 1);\n".formatted(type.keyword) + code.group;
        return new Body(List.of(sizes + ids + type.keyword + " own = 1;\n" + code.item),
                "int width = %d, height = %d;\n".formatted(width, height) + serial("groupY", "0", groupsY, serial("groupX", "0", groupsX, group)),
                "Helpers.grid(%d, %d, %s, %s)".formatted(width, height, groupsX, groupsY));
    }

    private static String groupsFor(String count, int size) {
        return "Math.max(1, (%s + %d) / %d)".formatted(count, size - 1, size);
    }

    private Code storeOwn() {
        return step("if (i < ib.length) " + type.store("i", "own"));
    }

    /** Rounds in which each work-item writes its cell of a local array, and after a barrier reads others. */
    private Body groups() {
        int size = choose.oneOf(List.of(1, 4, 32, 48, 64, 256));
        Scope scope = item.with("round", Type.INT);
        String write = statements.compute(scope, inner -> "tile[lane] = " + statements.result(type, inner) + ";\n");
        String read = "own += tile[" + choose.oneOf("(lane + round + 1) % " + size, size - 1 + " - lane", "0", expressions.below("" + size, scope, 1)) + "];\n";
        String rounds = choose.oneOf("1", "3", "k % 4", "groupX % 3", "ib[groupX % ib.length] & 3");
        Code round = phase(write).then(phase(guarded(scope, read)));
        return launch(size, 1, "n % 9 + 1", "1", tile("tile", size).then(round.within(code -> serial("round", "0", "(" + rounds + ")", code))).then(storeOwn()));
    }

    /** Work-items that never meet, in a grid that is rounded up. */
    private Body items() {
        int width = choose.oneOf(List.of(1, 8, 16, 32)), height = choose.oneOf(List.of(1, 1, 4, 16));
        Scope scope = cell.with("lane", Type.INT).with("groupX", Type.INT).at("i * m + j", "j * n + i", "j");
        String product = fold("l", "0", "k", cell, expressions.input(type, "i * k + l") + " * " + expressions.input(type, "l * m + j")) + type.store("i * m + j", "acc");
        String body = choose.oneOf(computeInto(choose.oneOf("i * m + j", "j * n + i"), scope), computeInto("j * n + i", cell.at("j * n + i")), product);
        String add = "context.atomicAdd(io, (%s & 7) %% ib.length, j);\n".formatted(expressions.of(Type.INT, scope, 1));
        Code code = step("if (i < n && j < m) {\n" + (type != Type.INT && choose.oneIn(4) ? add : "") + body + "}\n");
        return launch(width, height, groupsFor("n", width), groupsFor("m", height), code);
    }

    /** A group's sum by halving. */
    private Body tree() {
        int size = choose.oneOf(List.of(2, 32, 64, 128, 256));
        Code load = phase("tile[lane] = i < n * m ? " + term(row) + " : 0;\n");
        String combine = choose.oneOf("tile[lane] += tile[lane + gap];\n", "tile[lane] = Math.max(tile[lane], tile[lane + gap]);\n");
        Code rounds = choose.oneIn(2) ? phase("if (lane < gap) " + combine).within(code -> "for (int gap = width / 2; gap > 0; gap >>= 1) {\n" + code + "}\n")
                : phase("if (lane % (2 * gap) == 0) " + combine).within(code -> "for (int gap = 1; gap < width; gap *= 2) {\n" + code + "}\n");
        Code end = choose.oneIn(2) ? step("if (lane == 0) " + type.store("groupX", "tile[0]")) : step("own = tile[0] - lane;\n").then(storeOwn());
        return launch(size, 1, groupsFor("n * m", size), "1", tile("tile", size).then(load).then(rounds).then(end));
    }

    /** A matrix product through square tiles. */
    private Body tiles() {
        int size = choose.oneOf(List.of(2, 8, 16));
        Code load = phase("left[lane] = j < n && base + laneX < k ? " + expressions.input(type, "j * k + base + laneX") + " : 0;\n"
                + "right[lane] = i < m && base + laneY < k ? " + expressions.input(type, "(base + laneY) * m + i") + " : 0;\n");
        Code multiply = phase(serial("l", "0", "width", choose.oneOf("own += %s * %s;\n", "own = own / 2 + (%s - %s);\n")
                .formatted("left[laneY * width + l]", "right[l * width + laneX]")));
        Code steps = load.then(multiply).within(code -> "for (int base = 0; base < k; base += width) {\n" + code + "}\n");
        Code end = step("if (j < n && i < m) " + type.store("j * m + i", "own + " + term(cell.at("j * m + i"))));
        return launch(size, size, groupsFor("m", size), groupsFor("n", size), tile("left", size * size).then(tile("right", size * size)).then(steps).then(end));
    }

    /** A group for each row, whose work-items share its elements. */
    private Body strides() {
        int size = choose.oneOf(List.of(4, 32, 64));
        String start = choose.oneOf("groupX * m", "groupX * m", "Math.min(x.rows[groupX], ib.length - m" + (expressions.risk == Expressions.Risk.BOUNDS ? " + 1)" : ")"));
        Scope element = item.with("l", Type.INT).at("start + l", "l");
        Code walk = phase("int start = " + start + ";\nfor (int l = lane; l < m; l += width) own += " + expressions.input(type, "start + l") + " * " + term(element)
                + ";\ntile[lane] = own;\n");
        Code end = step("if (lane == 0) {\n" + serial("l", "1", "width", "own -= tile[l];\n") + type.store("groupX", "own") + "}\n");
        return launch(size, 1, "Math.max(n, 1)", "1", tile("tile", size).then(walk.then(end).within(code -> "if (groupX < n) {\n" + code + "}\n")));
    }

    private Body warps() {
        int size = choose.oneOf(List.of(32, 64, 128)), distance = choose.oneOf(List.of(1, 5, 16));
        String value = wholeFloat(item), sum = "Helpers.sum(values, lane / 32 * 32, 32)";
        String[][] calls = {{"simdSum(" + value + ")", sum}, {"simdBroadcastFirst(" + value + ")", "values[lane / 32 * 32]"},
            {"simdShuffleDown(" + value + ", " + distance + ")", "values[lane % 32 + " + distance + " < 32 ? lane + " + distance + " : lane]"}};
        String[] call = calls[choose.below(calls.length)];
        Code exchange = new Code("own += context." + call[0] + ";\n",
                "float[] values = new float[width];\n" + step("values[lane] = " + value + ";\n").group + step("own += " + call[1] + ";\n").group);
        String rounds = choose.oneOf("1", "k % 3", "groupX % 3");
        return launch(size, 1, "n % 5 + 1", "1", exchange.within(code -> serial("round", "0", rounds, code)).then(storeOwn()));
    }
}
