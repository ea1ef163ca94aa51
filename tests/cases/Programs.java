import static org.junit.Assert.assertEquals;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.Locale;
import uk.ac.manchester.tornado.api.TornadoRuntime;
import uk.ac.manchester.tornado.api.runtime.TornadoRuntimeProvider;

/** Runs self-checking programs one after another in one JVM. */
final class Programs {
    interface Main {
        void run(String[] args) throws Exception;
    }

    private Programs() {}

    /** A program passes if its last line is "ok". What it changes for the whole process is put back. */
    static void check(Main program) throws Exception {
        TornadoRuntime runtime = TornadoRuntimeProvider.getTornadoRuntime();
        String device = runtime.getBackend(0).getDevice(0).getDescription();
        Locale locale = Locale.getDefault();
        PrintStream console = System.out;
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        System.setOut(new PrintStream(output, true));
        try {
            program.run(new String[0]);
        } finally {
            System.setOut(console);
            Locale.setDefault(locale);
            restoreDefaultBackend(runtime, device);
        }
        assertEquals("ok", output.toString().lines().reduce("", (earlier, later) -> later));
    }

    private static void restoreDefaultBackend(TornadoRuntime runtime, String device) {
        for (int backend = 1; backend < runtime.getNumBackends(); backend++) {
            if (runtime.getBackend(backend).getDevice(0).getDescription().equals(device)) {
                runtime.setDefaultBackend(backend);
            }
        }
    }
}
