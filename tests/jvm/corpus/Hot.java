import java.util.function.IntUnaryOperator;

final class Hot {
    private static final int CALLS = 2000;

    /** Calls the function with small numbers until it is compiled, and then shows what it makes of the others. */
    static void then(IntUnaryOperator function, int... others) {
        long sum = 0;
        for (int i = 0; i < CALLS; i++) {
            sum = sum * 31 + function.applyAsInt(i);
        }
        System.out.println(sum);
        for (int other : others) {
            try {
                System.out.println(function.applyAsInt(other));
            } catch (RuntimeException thrown) {
                show(thrown);
            }
        }
    }

    /** With the frames of our own classes, up to the section. */
    static void show(Throwable thrown) {
        System.out.println(thrown);
        for (StackTraceElement frame : thrown.getStackTrace()) {
            if (frame.getModuleName() == null && !frame.getClassName().equals("Corpus")) {
                System.out.println("    " + frame);
            }
        }
    }
}
