package uk.ac.manchester.tornado.api.internal;

import java.lang.invoke.LambdaMetafactory;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.function.Supplier;
import uk.ac.manchester.tornado.api.common.TornadoFunctions.Task;
import uk.ac.manchester.tornado.api.common.TornadoFunctions.Task2;
import uk.ac.manchester.tornado.api.common.TornadoFunctions.Task3;

/** Turns a plain call of a method into a task. Landspout's VM decides which calls, and is the only user. */
final class OffloadedCall {
    private static final Task2<Supplier<?>, long[]> KEEP = OffloadedCall::keep;
    private static final Task3<Supplier<?>, long[], Object> KEEP_ARRAY = OffloadedCall::keepArray;

    static {
        Engine.load();
    }

    private OffloadedCall() {}

    /** A Task, or for a method with a result a Supplier, whose fields are the arguments. The VM makes more like it. */
    static Object capture(MethodHandles.Lookup owner, Method method, Object[] arguments) throws Throwable {
        MethodHandle target = owner.unreflect(method);
        boolean isVoid = method.getReturnType() == void.class;
        MethodType shape = MethodType.methodType(isVoid ? void.class : Object.class);
        return LambdaMetafactory.metafactory(owner, isVoid ? "apply" : "get",
                target.type().changeReturnType(isVoid ? Task.class : Supplier.class), shape, target, shape)
                .getTarget().invokeWithArguments(Arrays.copyOf(arguments, target.type().parameterCount()));
    }

    static void serve(long order, Object call, long[] result, Object room) {
        if (result == null) {
            Engine.serveCall(order, call, new Object[0]);
        } else if (room == null) {
            Engine.serveCall(order, KEEP, new Object[] {call, result});
        } else {
            Engine.serveCall(order, KEEP_ARRAY, new Object[] {call, result, room});
        }
    }

    /** The frontend refuses an array that the task has not made, for which a copy could not stand. */
    private static native void requireNew(Object array);

    /** Runs on the device. It leaves the elements at the start of {@code room}, and their number as the result. */
    private static void keepArray(Supplier<?> call, long[] result, Object room) {
        Object array = call.get();
        requireNew(array);
        int length = Array.getLength(array);
        System.arraycopy(array, 0, room, 0, length);
        result[0] = length;
    }

    /** Runs on the device. It leaves the result as a long or as a double's bits, and then 1 unless that is absent. */
    private static void keep(Supplier<?> call, long[] result) {
        Object value = call.get();
        Object present = value instanceof OptionalInt some ? (some.isPresent() ? (Object) some.getAsInt() : null)
                : value instanceof OptionalLong some ? (some.isPresent() ? (Object) some.getAsLong() : null)
                : value instanceof OptionalDouble some ? (some.isPresent() ? (Object) some.getAsDouble() : null)
                : value;
        result[0] = present instanceof Float || present instanceof Double
                ? Double.doubleToRawLongBits(((Number) present).doubleValue())
                : present instanceof Number whole ? whole.longValue()
                : present instanceof Character letter ? letter.charValue()
                : present instanceof Boolean flag && flag ? 1 : 0;
        result[1] = present != null ? 1 : 0;
    }
}
