import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.function.LongUnaryOperator;

/** java.lang.invoke. */
public final class Invocation {
    private static final MethodHandles.Lookup LOOKUP = MethodHandles.lookup();
    private static double total;
    private volatile long counter;
    private byte small;

    private static String mix(long a, double b, int c, Object d) {
        return a + "/" + b + "/" + c + "/" + d;
    }

    public static void lambdas() {
        long wide = 1L << 40;
        float narrow = 0.5f;
        LongUnaryOperator capturing = value -> value + wide + (long) (narrow * 4);
        BiFunction<String, Integer, Character> unbound = String::charAt;
        IntFunction<int[]> creator = int[]::new;
        Out.show(capturing.applyAsLong(1), unbound.apply("abc", 1), creator.apply(2), capturing.getClass().isHidden(),
                capturing.getClass().getNestHost(), "" + wide + narrow + 'c' + null + true);
    }

    public static void directHandles() throws Throwable {
        MethodHandle mix = LOOKUP.findStatic(Invocation.class, "mix", methodType(String.class, long.class, double.class,
                int.class, Object.class));
        MethodHandle size = LOOKUP.findVirtual(List.class, "size", methodType(int.class));
        MethodHandle create = LOOKUP.findConstructor(ArrayList.class, methodType(void.class));
        MethodHandle stream = LOOKUP.findVirtual(ArrayList.class, "stream", methodType(java.util.stream.Stream.class));
        Out.show((String) mix.invokeExact(1L, 2.0, 3, (Object) "4"), mix.invokeWithArguments(1, 2, 3, 4),
                size.invoke(List.of(1, 2)), stream.invoke(create.invoke()) != null, LOOKUP.revealDirect(stream));
        Out.thrown(() -> size.invoke(null));
        Out.thrown(() -> size.invokeExact("wrong"));
        Out.thrownType(() -> LOOKUP.findStatic(Invocation.class, "missing", methodType(void.class)));
        Out.thrownType(() -> LOOKUP.findVirtual(Invocation.class, "lambdas", methodType(void.class)));
        Out.thrownType(() -> LOOKUP.findGetter(String.class, "value", byte[].class));
    }

    public static void combinators() throws Throwable {
        MethodHandle sum = LOOKUP.findStatic(Integer.class, "sum", methodType(int.class, int.class, int.class));
        MethodHandle loop = MethodHandles.countedLoop(MethodHandles.constant(int.class, 300),
                MethodHandles.zero(int.class), sum);
        MethodHandle parse = LOOKUP.findStatic(Integer.class, "parseInt", methodType(int.class, String.class));
        MethodHandle fallback = MethodHandles.dropArguments(MethodHandles.constant(int.class, -1), 0, Exception.class);
        MutableCallSite site = new MutableCallSite(loop);
        MethodHandle invoker = site.dynamicInvoker();
        Out.show(invoker.invoke(), MethodHandles.catchException(parse, Exception.class, fallback).invoke("x"));
        site.setTarget(MethodHandles.insertArguments(sum, 0, 20, 22));
        Out.show(invoker.invoke());
    }

    public static void variableHandles() throws Throwable {
        Invocation self = new Invocation();
        VarHandle counter = LOOKUP.findVarHandle(Invocation.class, "counter", long.class);
        VarHandle small = LOOKUP.findVarHandle(Invocation.class, "small", byte.class);
        VarHandle sum = LOOKUP.findStaticVarHandle(Invocation.class, "total", double.class);
        byte[] bytes = new byte[7];
        MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN).set(bytes, 1, 0x01020304);
        Out.show(counter.getAndAdd(self, 5L), counter.compareAndSet(self, 5L, 9L), self.counter,
                small.compareAndExchange(self, (byte) 0, (byte) -3), self.small, sum.getAndAdd(1.5), total, bytes);
    }
}
