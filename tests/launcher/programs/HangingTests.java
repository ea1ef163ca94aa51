import org.junit.Test;

public final class HangingTests {
    @Test
    public void hangs() throws InterruptedException {
        Thread.currentThread().join();
    }
}
