import java.util.List;
import java.util.function.Supplier;

/** The exceptions that the VM throws, with their messages and stack traces. */
public final class Failures {
    private static Failures nothing;
    private Failures next;
    private long[][] table = new long[2][];
    private int depth;

    private static String none(String text, int[] numbers) {
        return null;
    }

    public static void nullPointers() {
        Failures some = new Failures();
        int index = 1;
        Out.thrown(() -> nothing.depth++);
        Out.thrown(() -> some.next.next = some);
        Out.thrown(() -> some.table[index][0] = 1);
        Out.thrown(() -> Out.show(some.table[0].length));
        Out.thrown(() -> none("", null).length());
        Out.thrown(() -> Out.show((index > some.depth ? nothing : some).depth));
        Out.thrown(() -> {
            List<String> list = null;
            list.add(0, "x");
        });
        Out.thrown(() -> {
            synchronized (nothing) {
                some.depth = 1;
            }
        });
        Out.thrown(() -> {
            throw null;
        });
        Out.thrown(() -> {
            throw new NullPointerException();
        });
    }

    public static void arraysAndCasts() {
        int[] ints = new int[3];
        Object[] strings = new String[2];
        Object text = "text";
        Out.thrown(() -> ints[3] = 0);
        Out.thrown(() -> Out.show(strings[-1]));
        Out.thrown(() -> strings[0] = 1);
        Out.thrown(() -> Out.show(new byte[ints[0] - 1]));
        Out.thrown(() -> Out.show((Object) new byte[0][ints[0] - 2]));
        Out.thrown(() -> Out.show(1L % ints[0]));
        Out.thrown(() -> Out.show((Integer) text));
        Out.thrown(() -> Out.show(((Failures[]) text).length));
        Out.thrown(() -> Out.show(new long[Integer.MAX_VALUE]));
        Out.thrown(() -> new Failures().clone());
        Out.thrown(() -> text.notify());
    }

    public static void arrayCopies() {
        int[] ints = {1, 2, 3, 4};
        Object[] mixed = {"a", 2};
        String[] strings = new String[2];
        System.arraycopy(ints, 0, ints, 1, 3);
        Out.thrown(() -> System.arraycopy(ints, 2, ints, 0, 3));
        Out.thrown(() -> System.arraycopy(mixed, 0, strings, -1, 1));
        Out.thrown(() -> System.arraycopy(ints, 0, ints, 1, Integer.MAX_VALUE));
        Out.thrown(() -> System.arraycopy(ints, 0, ints, 0, -1));
        Out.thrown(() -> System.arraycopy(ints, 0, strings, 0, 0));
        Out.thrown(() -> System.arraycopy("text", 0, ints, 0, 0));
        Out.thrown(() -> System.arraycopy(null, 0, ints, 0, 0));
        Out.thrown(() -> System.arraycopy(mixed, 0, strings, 0, 2));
        Out.show(ints, strings);
    }

    public static void stackTraces() {
        Supplier<Integer> parse = () -> Integer.parseInt("x");
        new IllegalStateException("outer", Out.catching(parse::get)).printStackTrace(System.out);
        Out.catching(() -> System.arraycopy(null, 0, null, 0, 0)).printStackTrace(System.out);
        Out.show((Object) Thread.currentThread().getStackTrace());
    }

    private synchronized void recurse() {
        depth++;
        recurse();
    }

    public static void stackOverflow() {
        Failures counter = new Failures();
        for (int round = 0; round < 2; round++) {
            Throwable thrown = Out.catching(counter::recurse);
            Out.show(thrown, thrown.getStackTrace().length, counter.depth > 5000, Thread.holdsLock(counter));
        }
    }

    public static void assertions() {
        Out.thrown(() -> {
            assert nothing != null : "assertions are on";
        });
        Out.show(String.class.desiredAssertionStatus());
    }
}
