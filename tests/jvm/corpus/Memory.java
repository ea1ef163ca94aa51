import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.ref.Cleaner;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import uk.ac.manchester.tornado.api.types.arrays.ByteArray;
import uk.ac.manchester.tornado.api.types.arrays.DoubleArray;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;

/** References and memory outside the heap. A conservative collector may keep any one object, so these ask for most. */
public final class Memory {
    public static void references() throws InterruptedException {
        var queue = new ReferenceQueue<Object>();
        var cleaned = new Semaphore(0);
        Cleaner cleaner = Cleaner.create();
        List<Reference<Object>> references = new ArrayList<>();
        Object kept = new Object();
        for (int i = 0; i < 100; i++) {
            references.add(new WeakReference<>(new Object(), queue));
            references.add(new PhantomReference<>(new int[1000], queue));
            cleaner.register(new Object(), cleaned::release);
        }
        var weak = new WeakReference<>(kept);
        var soft = new SoftReference<>(new Object());
        System.gc();
        int queued = 0;
        while (queued < 150 && references.contains(queue.remove(20_000))) {
            queued++;
        }
        Out.show(queued, cleaned.tryAcquire(75, 20, TimeUnit.SECONDS), weak.get() == kept, soft.get() != null);
    }

    public static void segments() {
        MemorySegment segment;
        try (Arena arena = Arena.ofConfined()) {
            segment = arena.allocateFrom(ValueLayout.JAVA_INT, 1, 2, 3);
            segment.asSlice(4).fill((byte) 1);
            Out.show(segment.toArray(ValueLayout.JAVA_INT), segment.asByteBuffer().getShort(0));
        }
        Out.thrown(() -> segment.get(ValueLayout.JAVA_INT, 0));
    }

    public static void sharedArenaClosedUnderReader() throws InterruptedException {
        Arena arena = Arena.ofShared();
        MemorySegment segment = arena.allocate(64 << 20);
        var reading = new CountDownLatch(1);
        Thread reader = Thread.ofPlatform().start(() -> Out.thrownType(() -> {
            while (segment.get(ValueLayout.JAVA_LONG, 32 << 20) == 0) {
                reading.countDown();
            }
        }));
        reading.await();
        arena.close();
        reader.join();
    }

    public static void nativeArrays() {
        FloatArray floats = FloatArray.fromElements(1, 2, 3);
        floats.set(1, floats.get(2) * 1.5f);
        ByteArray bytes = new ByteArray(2);
        bytes.set(1, (byte) -7);
        DoubleArray doubles = new DoubleArray(1);
        doubles.set(0, Math.PI);
        Out.show(floats.toHeapArray(), (int) bytes.get(1), doubles.get(0));
        Out.thrown(() -> floats.get(3));
        Out.thrown(() -> bytes.set(-1, (byte) 0));
    }
}
