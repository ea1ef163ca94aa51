package kernels;

import static kernels.Checks.refused;

import java.math.BigInteger;
import kernels.SmallObjects.Cell;

/** What cannot become a kernel is refused with every cause, in the user's terms. */
final class Obstacles {
    private static final Cell SHARED = new Cell(0);
    private static int counter;

    private Obstacles() {}

    static void check() {
        refused("several obstacles", Obstacles::several, "[io] PrintStream.println", "[big-number] BigInteger.valueOf",
                "[static-store]", "Obstacles.counter", "[reference-store]", "[random]", "Obstacles.log(Obstacles.java:",
                "Obstacles.several(Obstacles.java:");
        refused("growing string", Obstacles::growingString, "[string-concat]");
        refused("growing list", Obstacles::growingList, "[growing-data]", "Obstacles.growingList");
        refused("deep inside the JDK", x -> Integer.toString(x).hashCode(), "Integer.toString cannot run in a kernel");
        refused("lock", Obstacles::locked, "[synchronized]");
        refused("recursion over objects", x -> tree(x).value, "[recursion] Obstacles.tree");
        refused("exponential inlining", x -> wide(new Cell(x), 22), "[too-large]");
    }

    private static void log(int x) {
        System.out.println(x);
    }

    private static int several(int x) {
        log(x);
        int bits = BigInteger.valueOf(x).bitLength();
        counter = bits;
        SHARED.next = SHARED;
        return counter + (int) Math.random();
    }

    private static int growingString(int x) {
        String text = "";
        for (int i = 0; i < x; i++) {
            text += i;
        }
        return text.length();
    }

    private static int growingList(int x) {
        Cell head = new Cell(0);
        for (int i = 0; i < x; i++) {
            Cell cell = new Cell(i);
            cell.next = head;
            head = cell;
        }
        return head.value;
    }

    private static synchronized int locked(int x) {
        return x;
    }

    private static Cell tree(int x) {
        return x <= 0 ? new Cell(1) : new Cell(tree(x - 1).value + tree(x - 2).value);
    }

    private static int wide(Cell cell, int depth) {
        return depth == 0 ? cell.value *= cell.value : wide(cell, depth - 1) ^ wide(cell, depth - 1);
    }
}
