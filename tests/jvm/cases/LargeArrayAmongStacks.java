// Words that suddenly point into many stacks do not keep the collector from finding room for a large array.
// options: -Xmx1g
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

public class LargeArrayAmongStacks {
    public static void main(String[] args) throws Exception {
        List<Object> kept = new ArrayList<>();
        for (int count : new int[] {10, 1500}) {
            CountDownLatch arrived = new CountDownLatch(count);
            for (int i = 0; i < count; i++) {
                Thread.ofPlatform().daemon().start(() -> {
                    arrived.countDown();
                    LockSupport.park();
                });
            }
            arrived.await();
            kept.add(new byte[40 << 20]);
            System.gc();
        }
        for (int i = 0; i < 24; i++) {
            kept.add(new Object[1 << 18]);
        }
        System.out.println("ok");
    }
}
