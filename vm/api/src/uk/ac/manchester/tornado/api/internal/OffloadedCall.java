package uk.ac.manchester.tornado.api.internal;

import java.lang.invoke.LambdaMetafactory;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.IntSummaryStatistics;
import java.util.LongSummaryStatistics;
import java.util.Optional;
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
    private static final Task2<Supplier<?>, long[]> KEEP_BOX = OffloadedCall::keepBox;
    private static final Task3<Supplier<?>, long[], Object> KEEP_ARRAY = OffloadedCall::keepArray;
    private static final int EMPTY = 1;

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

    static void serve(long order, Object call, long[] result, Object room, boolean isGeneric) {
        if (result == null) {
            Engine.serveCall(order, call, new Object[0]);
        } else if (room == null) {
            Engine.serveCall(order, isGeneric ? KEEP_BOX : KEEP, new Object[] {call, result});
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

    /** The frontend refuses any object but a boxed primitive. */
    private static native void requireBox(Object value);

    /** Runs on the device. It leaves the words that vm/jvm/offload/call_result.cpp reads. */
    private static void keep(Supplier<?> call, long[] result) {
        Object value = call.get();
        if (value instanceof OptionalInt some) {
            keepNumber(some.isPresent() ? (Object) some.getAsInt() : null, result);
        } else if (value instanceof OptionalLong some) {
            keepNumber(some.isPresent() ? (Object) some.getAsLong() : null, result);
        } else if (value instanceof OptionalDouble some) {
            keepNumber(some.isPresent() ? (Object) some.getAsDouble() : null, result);
        } else if (value instanceof Optional<?> some) {
            keepNumber(some.orElse(null), result);
        } else if (value instanceof IntSummaryStatistics all) {
            keepStatistics(all.getSum(), all.getCount(), all.getMin(), all.getMax(), result);
        } else if (value instanceof LongSummaryStatistics all) {
            keepStatistics(all.getSum(), all.getCount(), all.getMin(), all.getMax(), result);
        } else if (value instanceof DoubleSummaryStatistics all) {
            keepStatistics(bits(all.getSum()), all.getCount(), bits(all.getMin()), bits(all.getMax()), result);
        } else if (value != null) {
            keepNumber(value, result);
        }
    }

    /** The same for a method that may return any object. */
    private static void keepBox(Supplier<?> call, long[] result) {
        Object value = call.get();
        if (value != null) {
            keepNumber(value, result);
        }
    }

    private static long bits(double value) {
        return Double.doubleToRawLongBits(value);
    }

    private static void keepStatistics(long sum, long count, long least, long most, long[] result) {
        keepNumber(sum, result);
        result[2] = count;
        result[3] = least;
        result[4] = most;
    }

    private static void keepNumber(Object value, long[] result) {
        requireBox(value);
        int kind = value instanceof Integer ? 'I' : value instanceof Long ? 'J' : value instanceof Double ? 'D'
                : value instanceof Float ? 'F' : value instanceof Short ? 'S' : value instanceof Byte ? 'B'
                : value instanceof Character ? 'C' : value instanceof Boolean ? 'Z' : EMPTY;
        if (value instanceof Float || value instanceof Double) {
            result[0] = bits(((Number) value).doubleValue());
        } else if (value instanceof Integer || value instanceof Long || value instanceof Short || value instanceof Byte) {
            result[0] = ((Number) value).longValue();
        } else if (value instanceof Character letter) {
            result[0] = letter.charValue();
        } else if (value instanceof Boolean flag) {
            result[0] = flag ? 1 : 0;
        }
        result[1] = kind;
    }
}
