import java.util.concurrent.CountDownLatch;

/** When, in which order and on which thread classes are initialized. */
public final class Initialization {
    private static final CountDownLatch STARTED = new CountDownLatch(1);

    private static int note(String name) {
        Out.show(name);
        return name.length();
    }

    interface Plain {
        int VALUE = note("Plain");
    }

    interface WithBody {
        int VALUE = note("WithBody");

        default void body() {}
    }

    static class Parent {
        static int inherited = note("Parent");
    }

    static final class Child extends Parent implements Plain, WithBody {
        static final String CONSTANT = "constant";
        static int early = late() + note("Child");
        static int late = 5;

        static int late() {
            return late;
        }
    }

    static final class Broken {
        static int value = 1 / note("");
    }

    static final class Slow {
        static int value;

        static {
            STARTED.countDown();
            for (int i = 0; i < 100_000; i++) {
                value++;
            }
        }
    }

    public static void order() {
        Out.show(Child.CONSTANT, Child.class, new Child[0], Child.inherited);
        Out.show(Child.early, Child.late());
    }

    public static void failure() {
        Out.thrown(() -> Broken.value++);
        Out.thrown(() -> Broken.value++);
    }

    public static void otherThreadsWait() throws InterruptedException {
        Thread first = Thread.ofPlatform().start(Slow::new);
        STARTED.await();
        Out.show(Slow.value);
        first.join();
    }
}
