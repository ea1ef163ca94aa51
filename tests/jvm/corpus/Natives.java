import java.nio.ByteBuffer;

/** JNI, against natives.cpp. */
@SuppressWarnings("restricted")
public final class Natives {
    private static long shared = 5;
    private float own = 1.5f;

    static {
        System.loadLibrary("jvm_corpus_natives");
    }

    private static native double sum(boolean z, byte b, char c, short s, int i, long j, float f, double d, int k, int l,
            float g);
    private static native byte narrow(int value);
    private static native byte narrow(long value);
    private native void swapFields();
    private static native String callBack(Object target);
    private static native String reverse(String text);
    private static native int[] scale(int[] values, boolean keep);
    private static native void fail(int how);
    private static native boolean churnReferences(Object kept);
    private static native ByteBuffer wrapOwnMemory();
    private static native void runOnNativeThread(Runnable task);
    private static native int registered();
    private static native void missing();

    private String describe(byte b, float f, long j, Object o) {
        return b + " " + f + " " + j + " " + (o == this);
    }

    public static void values() {
        Natives self = new Natives();
        self.swapFields();
        int[] values = {1, 2};
        Out.show(sum(true, (byte) -2, '\uffff', (short) -4, 5, 1L << 40, 0.5f, 0.25, 7, 8, 9f), narrow(200), narrow(3L),
                shared, self.own, callBack(self), reverse("a\u20ac\0b").chars().toArray(), scale(values, false).clone(),
                scale(values, true), wrapOwnMemory().get(1), registered());
    }

    public static void failures() {
        for (int how = 0; how < 5; how++) {
            int chosen = how;
            Out.thrown(() -> fail(chosen));
        }
        Out.thrown(Natives::missing);
    }

    public static void referencesAndThreads() {
        Out.show(churnReferences(new Object()));
        runOnNativeThread(() -> Out.show(Thread.currentThread().getName(), Thread.currentThread().isDaemon()));
    }
}
