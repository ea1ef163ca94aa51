package kernels;

import static kernels.Checks.same;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import kernels.SmallObjects.Box;
import kernels.SmallObjects.Cell;
import kernels.SmallObjects.Shape;
import kernels.SmallObjects.Square;
import uk.ac.manchester.tornado.api.annotations.Parallel;

/** Objects of the host that a task reaches through its arguments or through static fields. */
final class HostData {
    private static final int[][] TABLE = {{1, 2, 3}, {}, null, {4}};
    private static int offset = 17;

    private HostData() {}

    record Pair(Cell first, Cell second) {}

    static void check() {
        same("static fields", x -> TABLE[x & 3] == null || TABLE[x & 3].length == 0 ? offset : TABLE[x & 3][0]);
        same("array of mixed classes", () -> new Shape[] {new Square(3), null, new Box(2, 5), new Square(4)},
                HostData::areas);
        same("one object on two paths", HostData::sharedPair, HostData::writeThenRead);
        same("fields of rows", HostData::cells, HostData::updateRows);
        same("linked list", () -> cells()[0], HostData::walkList);
        same("array list", () -> new ArrayList<>(List.of(5, 600, 7)), HostData::sumList);
        same("string", () -> "Landspout \u00e9\u4e16", HostData::letters);
        same("shared counter", () -> new AtomicInteger(3), HostData::count);
    }

    private static void areas(Shape[] shapes, int[] values) {
        for (@Parallel int i = 0; i < values.length; i++) {
            Shape shape = shapes[values[i] & 3];
            values[i] = shape == null ? -1 : shape.doubled() + (shape == shapes[i & 3] ? 100 : 0);
        }
    }

    private static Pair sharedPair() {
        Cell cell = new Cell(4);
        return new Pair(cell, cell);
    }

    private static void writeThenRead(Pair pair, int[] values) {
        values[0] = pair.second().value;
        pair.first().value += 10;
        values[1] = pair.second().value;
        values[2] = pair.first() == pair.second() ? 1 : 0;
    }

    private static Cell[] cells() {
        Cell[] cells = new Cell[30];
        for (int i = cells.length - 1; i >= 0; i--) {
            cells[i] = new Cell(i * i);
            cells[i].next = i + 1 < cells.length ? cells[i + 1] : null;
        }
        return cells;
    }

    private static void updateRows(Cell[] cells, int[] values) {
        for (@Parallel int i = 0; i < cells.length; i++) {
            cells[i].value += values[i];
        }
        for (@Parallel int i = 0; i < cells.length; i++) {
            values[i] = cells[i].value;
        }
    }

    private static void walkList(Cell head, int[] values) {
        for (@Parallel int i = 0; i < values.length; i++) {
            for (Cell cell = head; cell != null; cell = cell.next) {
                values[i] += cell.value;
            }
        }
    }

    private static void sumList(List<Integer> list, int[] values) {
        for (@Parallel int i = 0; i < values.length; i++) {
            for (int item : list) {
                values[i] = values[i] * 3 + item;
            }
        }
    }

    private static void letters(String text, int[] values) {
        for (@Parallel int i = 0; i < values.length; i++) {
            values[i] = text.charAt(i % text.length()) + "0123{}".charAt(i % 6);
        }
    }

    private static void count(AtomicInteger given, int[] values) {
        AtomicInteger own = new AtomicInteger(100);
        for (@Parallel int i = 0; i < values.length; i++) {
            given.addAndGet(values[i] & 7);
            own.accumulateAndGet(values[i] % 1000, Math::max);
        }
        values[0] = given.get();
        values[1] = own.getAndSet(0);
    }
}
