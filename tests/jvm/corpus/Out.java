import java.util.Arrays;

final class Out {
    interface Action {
        void run() throws Throwable;
    }

    interface Computation {
        Object get() throws Throwable;
    }

    static void show(Object... values) {
        System.out.println(Arrays.deepToString(values));
    }

    /** Shows what the action throws. */
    static void thrown(Action action) {
        Throwable thrown = catching(action);
        show(thrown, thrown == null ? null : thrown.getCause());
    }

    /** For exceptions whose wording is each VM's own. */
    static void thrownType(Action action) {
        Throwable thrown = catching(action);
        show(thrown == null ? "nothing" : thrown.getClass());
    }

    static void outcome(Computation computation) {
        Throwable thrown = catching(() -> show(computation.get()));
        if (thrown != null) {
            show(thrown);
        }
    }

    static Throwable catching(Action action) {
        try {
            action.run();
            return null;
        } catch (Throwable thrown) {
            return thrown;
        }
    }
}
