package kernels;

import static kernels.Checks.refused;

import java.awt.Point;
import java.math.BigInteger;
import java.util.function.IntUnaryOperator;
import kernels.SmallObjects.Cell;

/** What cannot become a kernel is refused with every cause, in the user's terms. */
final class Obstacles {
    private static final Cell SHARED = new Cell(0);
    private static final Class<?> KIND = Cell.class;
    private static final Fork TREE = Fork.ofDepth(10);
    private static final Point CORNER = new Point();
    private static int counter;

    private record Fork(Fork left, Fork right) {
        static Fork ofDepth(int depth) {
            return depth == 0 ? null : new Fork(ofDepth(depth - 1), ofDepth(depth - 1));
        }
    }

    private Obstacles() {}

    static void check() {
        refused("several obstacles", Obstacles::several, "[io] PrintStream.println", "[big-number] BigInteger.valueOf",
                "[static-store]", "Obstacles.counter", "[reference-store]", "[random]", "Obstacles.log(Obstacles.java:",
                "Obstacles.several(Obstacles.java:");
        refused("growing string", Obstacles::growingString, "[string-concat]");
        refused("growing list", Obstacles::growingList, "[growing-data]", "Obstacles.growingList");
        refused("deep inside the JDK", x -> Integer.toString(x).hashCode(), "Integer.toString cannot run in a kernel");
        refused("class from the host", x -> SHARED.getClass() == KIND ? 1 : 0, "[reflection]");
        refused("large tree", Obstacles::descend, "[linked-data]");
        refused("object of the JDK", x -> CORNER.x++, "[jdk-object]", "java.awt.Point");
        refused("lock", Obstacles::locked, "[synchronized]");
        refused("recursion over objects", x -> chain(x).value, "[recursion] Obstacles.chain");
        refused("array between recursions", x -> outer(x & 3), "[recursion]");
        refused("exponential inlining", x -> fan(x, a -> fan(a, b -> fan(b, c -> fan(c, d -> fan(d, e -> fan(e, f -> fan(f, g -> g * g))))))), "[too-large]");
    }

    private static int descend(int x) {
        int way = x;
        for (Fork at = TREE; at != null; way >>= 1) {
            at = (way & 1) == 0 ? at.left : at.right;
        }
        return way;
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

    private static Cell chain(int x) {
        Cell head = new Cell(x);
        head.next = x > 0 ? chain(x - 1) : null;
        return head;
    }

    private static int outer(int x) {
        int[] scratch = new int[100];
        return x == 0 ? 0 : inner(scratch, x) + outer(x - 1);
    }

    private static int inner(int[] scratch, int x) {
        return x == 0 ? scratch[0] : inner(scratch, x - 1) + scratch[x]++;
    }

    private static int fan(int x, IntUnaryOperator f) {
        return f.applyAsInt(f.applyAsInt(f.applyAsInt(f.applyAsInt(x))))
                ^ f.applyAsInt(f.applyAsInt(f.applyAsInt(f.applyAsInt(-x))));
    }
}
