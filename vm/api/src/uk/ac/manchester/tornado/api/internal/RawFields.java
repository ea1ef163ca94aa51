package uk.ac.manchester.tornado.api.internal;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Arrays;

/**
 * The loops of vm/taskgraph/lists.h over one field of many objects, which the engine names by its offset. Reflection
 * would take several times as long. The engine calls {@link #start} first.
 */
final class RawFields {
    private static MethodHandles.Lookup lookup;
    private static Object unsafe;

    /** Constants, so that a JIT compiles each call to a load or a store. */
    private static final class Access {
        static final MethodHandle GET_REFERENCE = getter("Reference", Object.class);
        static final MethodHandle GET_BYTE = getter("Byte", byte.class);
        static final MethodHandle GET_SHORT = getter("Short", short.class);
        static final MethodHandle GET_INT = getter("Int", int.class);
        static final MethodHandle GET_LONG = getter("Long", long.class);
        static final MethodHandle PUT_BYTE = setter("Byte", byte.class);
        static final MethodHandle PUT_SHORT = setter("Short", short.class);
        static final MethodHandle PUT_INT = setter("Int", int.class);
        static final MethodHandle PUT_LONG = setter("Long", long.class);
    }

    private RawFields() {}

    /** {@code scratch} is the address of {@code count} ints that nobody else uses. */
    static void start(MethodHandles.Lookup trusted, Object theUnsafe, long scratch, int count) {
        lookup = trusted;
        unsafe = theUnsafe;
        Thread thread = new Thread(null, new Rehearsal(scratch, count), "landspout-rehearsal", 0, false);
        thread.setDaemon(true);
        thread.start();
    }

    /** Has the loops linked and compiled while the first kernel is. */
    private record Rehearsal(long scratch, int count) implements Runnable {
        private static final int ROUNDS = 200;
        /** Among the elements of a long[4], whatever the size of its header. */
        private static final long OFFSET = 24;

        @Override
        public void run() {
            Object[] holders = new Object[count];
            Arrays.fill(holders, new long[4]);
            try {
                for (int round = 0; round < ROUNDS; round++) {
                    gather(holders, OFFSET, Integer.BYTES, 0, count, scratch);
                    scatter(holders, OFFSET, Integer.BYTES, 0, count, scratch);
                }
            } catch (Throwable alsoThrownByTheFirstRealUse) {
                // Which reports it.
            }
        }
    }

    private static MethodHandle getter(String name, Class<?> type) {
        return find("get" + name, MethodType.methodType(type, Object.class, long.class));
    }

    private static MethodHandle setter(String name, Class<?> type) {
        return find("put" + name, MethodType.methodType(void.class, Object.class, long.class, type));
    }

    private static MethodHandle find(String name, MethodType type) {
        try {
            return lookup.bind(unsafe, name, type);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("This JDK's Unsafe has no " + name, e);
        }
    }

    private static Object reference(Object holder, long offset) throws Throwable {
        return holder == null ? null : Access.GET_REFERENCE.invokeExact(holder, offset);
    }

    /** With a null object, the offset is an address. */
    private static long get(Object object, long offset, int size) throws Throwable {
        return size == Integer.BYTES ? (int) Access.GET_INT.invokeExact(object, offset)
                : size == Long.BYTES ? (long) Access.GET_LONG.invokeExact(object, offset)
                : size == Short.BYTES ? (short) Access.GET_SHORT.invokeExact(object, offset)
                : (byte) Access.GET_BYTE.invokeExact(object, offset);
    }

    private static void put(Object object, long offset, int size, long value) throws Throwable {
        if (size == Integer.BYTES) {
            Access.PUT_INT.invokeExact(object, offset, (int) value);
        } else if (size == Long.BYTES) {
            Access.PUT_LONG.invokeExact(object, offset, value);
        } else if (size == Short.BYTES) {
            Access.PUT_SHORT.invokeExact(object, offset, (short) value);
        } else {
            Access.PUT_BYTE.invokeExact(object, offset, (byte) value);
        }
    }

    static Object[] references(Object[] holders, long offset) throws Throwable {
        Object[] list = new Object[holders.length];
        for (int i = 0; i < list.length; i++) {
            list[i] = reference(holders[i], offset);
        }
        return list;
    }

    static boolean referTo(Object[] holders, long offset, Object[] list) throws Throwable {
        for (int i = 0; i < list.length; i++) {
            if (reference(holders[i], offset) != list[i]) {
                return false;
            }
        }
        return true;
    }

    static void gather(Object[] holders, long offset, int size, int first, int count, long address) throws Throwable {
        for (int i = 0; i < count; i++) {
            Object holder = holders[first + i];
            put(null, address + (long) i * size, size, holder == null ? 0 : get(holder, offset, size));
        }
    }

    static void scatter(Object[] holders, long offset, int size, int first, int count, long address) throws Throwable {
        for (int i = 0; i < count; i++) {
            Object holder = holders[first + i];
            if (holder != null) {
                put(holder, offset, size, get(null, address + (long) i * size, size));
            }
        }
    }
}
