import org.junit.BeforeClass;
import org.junit.Test;

public final class BrokenSetUpTests {
    @BeforeClass
    public static void setUp() {
        throw new IllegalStateException("no fixture");
    }

    @Test
    public void neverRuns() {
        throw new AssertionError("ran without its fixture");
    }
}
