import java.io.Serializable;
import java.util.AbstractList;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.RandomAccess;
import java.util.TreeMap;
import java.util.Vector;
import java.util.concurrent.ConcurrentSkipListMap;

/** Short methods whose callers have taken them in, and which then meet something new. */
public final class Inlining {
    private static int counter;
    private static final int[] TABLE = new int[4000];

    private record Pair(long first, Object second) {}

    private static class Animal {
        int legs() {
            return 4;
        }
    }

    private static int countThenRead(int index) {
        counter++;
        return TABLE[index];
    }

    private static int halveThenDivide(int number, int divisor) {
        number /= 2;
        return number / divisor;
    }

    private static long pick(long wide, Object object, double real) {
        return object == null ? -wide : real < 0 ? (long) real : wide % 7;
    }

    private static int compare(float a, double b) {
        return (a < 1 ? 1 : 0) + (a > 1 ? 2 : 0) + (b <= 1 ? 4 : 0) + (b >= 1 ? 8 : 0) + (int) (a % 3);
    }

    private static int sparse(int key) {
        return switch (key) {
            case Integer.MIN_VALUE, -70 -> 1;
            case 0, 9, 100, 5000 -> 2;
            case Integer.MAX_VALUE -> 3;
            default -> 4;
        };
    }

    private static int dense(int key) {
        return switch (key) {
            case -2, 0, 3 -> 5;
            case -1, 1, 4 -> 6;
            default -> 7;
        };
    }

    public static void effectsHappenOnce() {
        Hot.then(i -> countThenRead(i), -1, 4000, 1);
        Out.show(counter);
    }

    public static void argumentsSurviveAFailure() {
        Hot.then(i -> halveThenDivide(i + 1000, i + 5), -5, -6, -7);
        Hot.then(i -> Integer.MIN_VALUE / (i + 1) + (int) (Long.MIN_VALUE % (i + 1L)), -2, -1, -2, -2);
    }

    public static void newPaths() {
        Hot.then(i -> (int) pick(i * 3L, i == -1 ? null : "", i + 0.5), -1, -9, -1, -9);
        Hot.then(i -> compare(i % 5 == 4 ? Float.NaN : i % 5, i % 7 == 6 ? Double.NaN : i % 7), -3);
        Hot.then(i -> sparse(i) * 10 + dense(i % 9), Integer.MIN_VALUE, -70, -2, -1, -3, 5000, Integer.MAX_VALUE);
    }

    public static void allocation() {
        Hot.then(i -> (int) new Pair(i, new long[i % 40]).first() + new byte[i].length, -1, -41);
        Object[][] arrays = {new Object[1], new Comparable<?>[1], new Number[1], new Runnable[1], new Object[1][]};
        Hot.then(i -> (arrays[i < 0 ? -i : i % 3][0] = i).hashCode(), -3, -4, -2);
    }

    public static void oneMethodOfManyClasses() {
        Animal[] animals = {new Animal(), new Animal() {}, new Animal() {}, new Animal() {}, null, new Animal() {
            @Override
            int legs() {
                return 2;
            }
        }};
        Hot.then(i -> animals[i < 0 ? -i : i % 4].legs(), -4, -5, -5, -1);
    }

    public static void manyInterfaces() {
        Object[] objects = {new ArrayList<>(List.of(1)), new LinkedList<>(), new Vector<>(), new ArrayDeque<>(),
            List.of(1, 2), new TreeMap<>(), new ConcurrentSkipListMap<>(), "", new int[0], new String[0][], null};
        Hot.then(i -> {
            Object object = objects[i % objects.length];
            return (object instanceof Collection<?> some ? some.size() : 3) + (object instanceof RandomAccess ? 4 : 0)
                    + (object instanceof Map ? 8 : 0) + (object instanceof Serializable ? 16 : 0)
                    + (object instanceof AbstractList ? 32 : 0) + (object instanceof Cloneable[] ? 64 : 0);
        });
        Hot.then(i -> ((Collection<?>) objects[i < 0 ? -i : i % 5]).size(), -5, -10, -8);
    }
}
