package uk.ac.manchester.tornado.api.profiler;

import java.util.Map;
import uk.ac.manchester.tornado.api.internal.Engine;

/** Adds a program's own spans to the runtime's trace. Times are those of {@link System#nanoTime}. */
public class ChromeEventTracer {
    public static final String CHROME_EVENT_TRACER_FILENAME_KEY = "tornado.chrome.event.tracer.filename";
    public static final String CHROME_EVENT_TRACER_FILENAME = getChromeEventTracerFileName();
    public static final String CHROME_EVENT_TRACER_ENABLED_KEY = "tornado.chrome.event.tracer.enabled";

    public interface Builder<T> {
        T build();
    }

    public ChromeEventTracer() {}

    public static String getChromeEventTracerFileName() {
        return System.getProperty("tornado.trace", System.getProperty(CHROME_EVENT_TRACER_FILENAME_KEY, "chrome.json"));
    }

    public static boolean isChromeEventTracerEnabled() {
        return Boolean.getBoolean(CHROME_EVENT_TRACER_ENABLED_KEY) || System.getProperty("tornado.trace") != null;
    }

    public static ChromeEventTracer create() {
        return new ChromeEventTracer();
    }

    public static boolean isEnabled() {
        return isChromeEventTracerEnabled();
    }

    public static void enqueueWriteIfEnabled(String tag, long bytes, long startNs, long endNs) {
        span("upload", tag + " (" + bytes + " bytes)", startNs, endNs);
    }

    public static void enqueueReadIfEnabled(String tag, long bytes, long startNs, long endNs) {
        span("download", tag + " (" + bytes + " bytes)", startNs, endNs);
    }

    public static void enqueueNDRangeKernelIfEnabled(String tag, long startNs, long endNs) {
        span("launch", tag, startNs, endNs);
    }

    public static void enqueueTaskIfEnabled(String tag, long startNs, long endNs) {
        span("program", tag, startNs, endNs);
    }

    public static void trace(String tag, Runnable r) {
        trace(tag, () -> {
            r.run();
            return null;
        });
    }

    public static <T> T trace(String tag, Builder<T> b) {
        long start = System.nanoTime();
        try {
            return b.build();
        } finally {
            enqueueTaskIfEnabled(tag, start, System.nanoTime());
        }
    }

    public static void opencltimes(int localId, long queuedNs, long submitNs, long startNs, long endNs, Map<String,
            ?> meta) {
        span("launch", "event " + localId + " " + meta, startNs, endNs);
    }

    private static void span(String category, String name, long startNs, long endNs) {
        if (isEnabled()) {
            Engine.load();
            Engine.trace(category, name, startNs, endNs);
        }
    }
}
