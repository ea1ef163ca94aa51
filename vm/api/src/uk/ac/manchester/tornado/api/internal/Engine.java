package uk.ac.manchester.tornado.api.internal;

import java.lang.ref.Cleaner;
import java.util.Set;
import uk.ac.manchester.tornado.api.exceptions.TornadoAPIException;

/**
 * The calls into the engine, which vm/bridge implements. Call {@link #load} first.
 *
 * <p>The engine refers to a graph's objects weakly, so whoever holds a graph's handle must also keep those reachable.
 */
public final class Engine {
    /** In place of a graph's index: every graph of the plan. */
    public static final int ALL_GRAPHS = -1;

    private static Cleaner cleaner;

    private Engine() {}

    /** Not a class initializer, so that each failed attempt gives the same {@link TornadoAPIException}. */
    public static synchronized void load() {
        if (cleaner == null) {
            Installation.loadDefaultSettings();
            Installation.loadLibrary();
            cleaner = Cleaner.create();
            checkProperties(System.getProperties().stringPropertyNames().toArray(new String[0]));
            finishAtExit();
        }
    }

    private static void finishAtExit() {
        try {
            Runtime.getRuntime().addShutdownHook(new Thread(null, new Finish(), "landspout-reports", 0, false));
        } catch (IllegalStateException alreadyExiting) {
            // The first plan runs in a shutdown hook, after which nothing can report on it.
        }
    }

    private static final class Finish implements Runnable {
        @Override
        public void run() {
            finish();
        }
    }

    private static native void checkProperties(String[] keys);

    private static native void finish();

    /** Destroys the graph or plan once its owner is unreachable. */
    public static synchronized long own(Object owner, long handle) {
        cleaner.register(owner, new Destroy(handle));
        return handle;
    }

    private record Destroy(long handle) implements Runnable {
        @Override
        public void run() {
            destroy(handle);
        }
    }

    private static native void destroy(long handle);

    /** The engine puts objects of its own into {@code keeper}, which has to live as long as the graph's other objects. */
    public static native long createGraph(String name, Set<Object> keeper);

    /** {@code device} is {@code B:D}, or null for the default. */
    public static native void addTask(long graph, String id, String device, Object code, Object[] arguments);

    /** Turns the task added last into a kernel from a file or a library's function. Accesses are ordinals. */
    public static native void makeExternal(long graph, boolean isLibrary, String source, String entry, int[] accesses,
            int[] atomics, int mathMode);

    /** {@code kind} is an ordinal of {@link Declaration.Kind}. */
    public static native void declare(long graph, int kind, int mode, String producer, Object object);

    /** Gives the declaration added last a snapshot as its producer. */
    public static native void consumeFrom(long graph, long producer);

    public static native long createPlan(long[] graphs);

    public static native void configure(long plan, int graph, String key, String value);

    /** {@code task} is a full name, or null for every task. */
    public static native void setDevice(long plan, int graph, String task, int device);

    public static native int deviceOf(long plan, int graph);

    /** Returns the reason, and stores the device and whether the task is parallel in {@code numbers}. */
    public static native String verdictOn(long plan, String task, int[] numbers);

    /** {@code grids} is null, or has {@link Grids#WORDS} numbers for each task. */
    public static native void execute(long plan, int graph, long[] grids);

    public static native void compile(long plan, int graph, long[] grids);

    /** A null {@code object} stands for all that the graph uploads once. */
    public static native void upload(long plan, int graph, long[] grids, Object object);

    /** A negative {@code bytes} stands for all that the object holds. */
    public static native void download(long plan, int graph, Object object, long offset, long bytes);

    public static native void mapRegion(long plan, Object to, Object from, long offset, int fromGraph, int toGraph);

    /** {@code order} is the address of a CallOrder, which takes the answer. */
    static native void serveCall(long order, Object code, Object[] arguments);

    public static native void freeMemory(long plan);

    public static native long memoryUsage(long plan, int graph);

    public static native long profileValue(long plan, int graph, String key);

    public static native String profileLog(long plan, int graph);

    public static native void clearProfiles(long plan);

    public static native void trace(String category, String name, long startNanos, long endNanos);

    // A back end is known by its kind, and a device by an id. Neither changes when the numbering does.

    static native int backendCount();

    static native int backendAt(int index);

    static native void swapBackend(int index);

    static native String backendName(int kind);

    static native int deviceCount(int kind);

    static native int deviceAt(int kind, int index);

    static native void swapDevice(int kind, int index);

    static native int defaultDevice();

    static native String deviceText(int device, String key);

    static native long deviceNumber(int device, String key);

    static native void trimMemory(int device);
}
