package uk.ac.manchester.tornado.api.runtime;

import java.io.File;
import uk.ac.manchester.tornado.api.TornadoRuntime;
import uk.ac.manchester.tornado.api.internal.Backends;
import uk.ac.manchester.tornado.api.internal.Installation;

/** The way to the runtime and to its settings, which are system properties. */
public class TornadoRuntimeProvider {
    static {
        Installation.loadDefaultSettings();
    }

    public TornadoRuntimeProvider() {}

    public static TornadoRuntime getTornadoRuntime() {
        return Backends.INSTANCE;
    }

    public static boolean isProfilerEnabled() {
        return getTornadoRuntime().isProfilerEnabled();
    }

    public static boolean isPowerMonitoringEnabled() {
        return getTornadoRuntime().isPowerMonitoringEnabled();
    }

    public static void setProperty(String key, String value) {
        System.setProperty(key, value);
    }

    public static String getProperty(String key, String value) {
        return System.getProperty(key, value);
    }

    public static String getProperty(String key) {
        return System.getProperty(key);
    }

    /** Adds the keys of a properties file that are not set yet. */
    public static void loadSettings(String property) {
        Installation.loadSettings(new File(property));
    }
}
