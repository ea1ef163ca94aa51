import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;

/** Calls of the C library through java.lang.foreign.Linker, and back. */
@SuppressWarnings("restricted")
public final class Foreign {
    private static final Linker LINKER = Linker.nativeLinker();

    private static MethodHandle function(String name, FunctionDescriptor type, Linker.Option... options) {
        return LINKER.downcallHandle(LINKER.defaultLookup().findOrThrow(name), type, options);
    }

    private static int compare(MemorySegment a, MemorySegment b) {
        return Integer.compare(a.get(JAVA_INT, 0), b.get(JAVA_INT, 0));
    }

    public static void downcalls() throws Throwable {
        try (Arena arena = Arena.ofConfined()) {
            var strlen = FunctionDescriptor.of(JAVA_LONG, ADDRESS);
            var divide = FunctionDescriptor.of(MemoryLayout.structLayout(JAVA_LONG, JAVA_LONG), JAVA_LONG, JAVA_LONG);
            Out.show(function("strlen", strlen).invoke(arena.allocateFrom("hello")),
                    function("strlen", strlen, Linker.Option.critical(true))
                            .invoke(MemorySegment.ofArray(new byte[] {1, 2, 0})),
                    function("ldexpf", FunctionDescriptor.of(JAVA_FLOAT, JAVA_FLOAT, JAVA_INT)).invoke(1.5f, 3),
                    ((MemorySegment) function("ldiv", divide).invoke(arena, 17L, 5L)).toArray(JAVA_LONG));
        }
    }

    public static void variadicWithStackArguments() throws Throwable {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment text = arena.allocate(100);
            var type = FunctionDescriptor.of(JAVA_INT, ADDRESS, ADDRESS, JAVA_DOUBLE, JAVA_INT, JAVA_INT, JAVA_INT,
                    JAVA_INT, JAVA_INT, JAVA_LONG);
            function("sprintf", type, Linker.Option.firstVariadicArg(2))
                    .invoke(text, arena.allocateFrom("%.0f %d %d %d %d %d %ld"), 9.0, 1, 2, 3, 4, -5, 1L << 40);
            Out.show(text.getString(0));
        }
    }

    public static void errno() throws Throwable {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment state = arena.allocate(Linker.Option.captureStateLayout());
            MethodHandle close = function("close", FunctionDescriptor.of(JAVA_INT, JAVA_INT),
                    Linker.Option.captureCallState("errno"));
            Out.show(close.invoke(state, -1), state.get(JAVA_INT, 0));
        }
    }

    public static void upcallOnThreadThatThenEnds() throws Throwable {
        try (Arena arena = Arena.ofShared()) {
            var body = FunctionDescriptor.of(JAVA_LONG, JAVA_LONG);
            MethodHandle negate = MethodHandles.lookup().findStatic(Math.class, "negateExact", body.toMethodType());
            MemorySegment word = arena.allocate(JAVA_LONG);
            function("pthread_create", FunctionDescriptor.of(JAVA_INT, ADDRESS, ADDRESS, ADDRESS, JAVA_LONG))
                    .invoke(word, MemorySegment.NULL, LINKER.upcallStub(negate, body, arena), 5L);
            function("pthread_join", FunctionDescriptor.of(JAVA_INT, JAVA_LONG, ADDRESS))
                    .invoke(word.get(JAVA_LONG, 0), word);
            System.gc();
            Out.show(word.get(JAVA_LONG, 0));
        }
    }

    public static void upcalls() throws Throwable {
        try (Arena arena = Arena.ofConfined()) {
            var type = FunctionDescriptor.of(JAVA_INT, ADDRESS.withTargetLayout(JAVA_INT),
                    ADDRESS.withTargetLayout(JAVA_INT));
            MethodHandle compare = MethodHandles.lookup().findStatic(Foreign.class, "compare", type.toMethodType());
            MemorySegment numbers = arena.allocateFrom(JAVA_INT, 3, -1, 2, 0);
            function("qsort", FunctionDescriptor.ofVoid(ADDRESS, JAVA_LONG, JAVA_LONG, ADDRESS))
                    .invoke(numbers, 4L, 4L, LINKER.upcallStub(compare, type, arena));
            Out.show(numbers.toArray(JAVA_INT));

            var pair = MemoryLayout.structLayout(JAVA_DOUBLE, JAVA_LONG);
            var echo = FunctionDescriptor.of(pair, pair);
            MemorySegment stub = LINKER.upcallStub(MethodHandles.identity(MemorySegment.class), echo, arena);
            Out.show(((MemorySegment) LINKER.downcallHandle(stub, echo)
                    .invoke(arena, arena.allocateFrom(JAVA_LONG, 6, 7))).toArray(JAVA_LONG));
        }
    }
}
