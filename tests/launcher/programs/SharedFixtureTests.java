import static org.junit.Assert.assertEquals;

import org.junit.BeforeClass;
import org.junit.Test;

/** Both tests pass only if the class is set up again between them. */
public final class SharedFixtureTests {
    private static int uses;

    @BeforeClass
    public static void setUp() {
        uses = 0;
    }

    @Test
    public void first() {
        assertEquals(1, ++uses);
    }

    @Test
    public void second() {
        first();
    }
}
