package uk.ac.manchester.tornado.api.types.arrays;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/**
 * Zero-filled memory outside the heap that is freed once no segment refers to it.
 *
 * <p>An automatic arena does just that, but counts against MaxDirectMemorySize, by default a quarter of the machine.
 * So large blocks come from a shared arena, which an automatic one closes. Closing stops every thread for a moment,
 * which is too slow for small blocks.
 */
final class NativeMemory {
    static final int ALIGNMENT = 64;

    private static final long LARGE_BLOCK_BYTES = 64L << 10;
    private static final long LEAST_BYTES_BETWEEN_COLLECTIONS = 256L << 20;
    private static final long RELEASE_PATIENCE_NANOS = 5_000_000;

    private static final AtomicLong bytesInLargeBlocks = new AtomicLong();
    private static final AtomicLong bytesSinceCollection = new AtomicLong();

    private NativeMemory() {}

    @SuppressWarnings("restricted")
    static MemorySegment allocate(long bytes) {
        if (bytesSinceCollection.get() >= LEAST_BYTES_BETWEEN_COLLECTIONS) {
            collectIfDue();
        }
        bytesSinceCollection.addAndGet(bytes);
        if (bytes < LARGE_BLOCK_BYTES) {
            return Arena.ofAuto().allocate(bytes, ALIGNMENT);
        }
        Arena owner = Arena.ofShared();
        MemorySegment block = owner.allocate(bytes, ALIGNMENT);
        bytesInLargeBlocks.addAndGet(bytes);
        return block.reinterpret(Arena.ofAuto(), new Release(owner));
    }

    /**
     * The collector does not feel the weight of these blocks, so it is called whenever the program has allocated as
     * much as it held before. That bounds both the garbage and the time spent per allocated byte.
     */
    private static synchronized void collectIfDue() {
        long recent = bytesSinceCollection.get();
        Runtime runtime = Runtime.getRuntime();
        long held = Math.max(bytesInLargeBlocks.get() - recent, runtime.totalMemory() - runtime.freeMemory());
        if (recent < Math.max(held, LEAST_BYTES_BETWEEN_COLLECTIONS)) {
            return;
        }
        System.gc();
        // One thread releases what many may allocate, so they wait here as long as it makes progress.
        long before;
        do {
            before = bytesInLargeBlocks.get();
            LockSupport.parkNanos(RELEASE_PATIENCE_NANOS);
        } while (bytesInLargeBlocks.get() < before);
        bytesSinceCollection.set(0);
    }

    /** Not a lambda, since the first lambda of a process takes milliseconds to link. */
    private record Release(Arena owner) implements Consumer<MemorySegment> {
        @Override
        public void accept(MemorySegment block) {
            owner.close();
            bytesInLargeBlocks.addAndGet(-block.byteSize());
        }
    }
}
