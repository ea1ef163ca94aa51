import static org.junit.Assert.assertEquals;
import static org.junit.Assume.assumeTrue;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.FixMethodOrder;
import org.junit.Ignore;
import org.junit.Test;
import org.junit.runners.MethodSorters;
import uk.ac.manchester.tornado.api.exceptions.TornadoDeviceFP64NotSupported;

/** One test for each way in which a test can end. */
@FixMethodOrder(MethodSorters.NAME_ASCENDING)
public final class MixedTests {
    @Retention(RetentionPolicy.RUNTIME)
    @interface TornadoNotSupported {}

    @Test
    public void assumes() {
        assumeTrue("needs a moon", false);
    }

    @Test
    public void fails() {
        assertEquals("<sum> & \1", 1, 2);
    }

    @Test
    public void halts() {
        Runtime.getRuntime().halt(0);
    }

    @Test
    @Ignore
    public void isIgnored() {
        fails();
    }

    @Test
    @TornadoNotSupported
    public void isMarked() {
        fails();
    }

    @Test
    public void needsDoubles() {
        throw new TornadoDeviceFP64NotSupported("no doubles");
    }

    @Test
    public void runsWithoutBailout() {
        assertEquals("false", System.getProperty("tornado.recover.bailout"));
    }
}
