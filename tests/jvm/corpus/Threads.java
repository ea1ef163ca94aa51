import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/** Threads, monitors, parking and interrupts. */
public final class Threads {
    private static final ScopedValue<String> SCOPED = ScopedValue.newInstance();
    private static long underMonitor;
    private static long underLock;

    private static synchronized void increment() {
        underMonitor++;
    }

    public static void contention() {
        var atomic = new AtomicLong();
        var lock = new ReentrantLock();
        var counts = new ConcurrentHashMap<Integer, Integer>();
        try (ExecutorService pool = Executors.newFixedThreadPool(4)) {
            for (int task = 0; task < 4; task++) {
                pool.execute(() -> {
                    for (int i = 0; i < 10_000; i++) {
                        increment();
                        atomic.incrementAndGet();
                        counts.merge(i % 3, 1, Integer::sum);
                        lock.lock();
                        underLock++;
                        lock.unlock();
                    }
                });
            }
        }
        Out.show(underMonitor, underLock, atomic, counts);
    }

    public static void waitAndNotify() throws InterruptedException {
        Queue<Integer> box = new ArrayDeque<>();
        Thread producer = Thread.ofPlatform().start(() -> Out.catching(() -> {
            for (int i = 1; i <= 500; i++) {
                synchronized (box) {
                    while (!box.isEmpty()) {
                        box.wait();
                    }
                    box.add(i);
                    box.notifyAll();
                }
            }
        }));
        int sum = 0;
        for (int i = 0; i < 500; i++) {
            synchronized (box) {
                synchronized (box) {
                    while (box.isEmpty()) {
                        box.wait(10_000);
                    }
                }
                sum += box.remove();
                box.notify();
            }
        }
        producer.join();
        Out.show(sum, producer.getState(), Thread.holdsLock(box));
    }

    private static void interruptOnceIn(Thread.State state, Out.Action blocking) throws InterruptedException {
        Thread thread = Thread.ofPlatform().start(() -> {
            Out.thrown(blocking);
            Out.show(Thread.interrupted());
        });
        while (thread.getState() != state) {
            Thread.yield();
        }
        Out.show(thread.getStackTrace()[0].getMethodName());
        thread.interrupt();
        thread.join();
    }

    public static void interrupts() throws InterruptedException {
        Object monitor = new Object();
        interruptOnceIn(Thread.State.TIMED_WAITING, () -> Thread.sleep(Long.MAX_VALUE));
        interruptOnceIn(Thread.State.WAITING, () -> {
            synchronized (monitor) {
                monitor.wait();
            }
        });
        interruptOnceIn(Thread.State.WAITING, () -> {
            while (!Thread.currentThread().isInterrupted()) {
                LockSupport.park();
            }
        });
    }

    public static void timeouts() throws Exception {
        LockSupport.parkUntil(System.currentTimeMillis() + 2);
        Out.thrownType(() -> new CompletableFuture<>().get(2, TimeUnit.MILLISECONDS));
        Out.show(CompletableFuture.supplyAsync(() -> 6).thenApplyAsync(value -> value * 7).get());
    }

    public static void uncaughtExceptions() throws InterruptedException {
        Thread.ofPlatform().name("failing").start(() -> Integer.parseInt("")).join();
        Thread main = Thread.currentThread();
        Out.show(main.getName(), main.getThreadGroup(), main.getPriority(), Thread.getAllStackTraces()
                .containsKey(main));
    }

    public static void virtualThreads() {
        var sum = new AtomicLong();
        try (ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < 200; i++) {
                executor.submit(() -> {
                    Thread.sleep(1);
                    return sum.addAndGet(Thread.currentThread().isVirtual() ? 1 : 0);
                });
            }
        }
        Out.show(sum, ScopedValue.where(SCOPED, "bound").call(SCOPED::get), SCOPED.isBound());
    }
}
