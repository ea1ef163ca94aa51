package uk.ac.manchester.tornado.api.internal;

import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.lang.reflect.Constructor;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.List;
import uk.ac.manchester.tornado.api.exceptions.TornadoInternalError;

/** What the engine asks of Java where JNI alone would take many calls. */
final class Upcalls {
    private Upcalls() {}

    static Class<?> findClass(Class<?> referrer, String name) throws ClassNotFoundException {
        return Class.forName(name, false, referrer.getClassLoader());
    }

    static void initialize(Class<?> type) throws ClassNotFoundException {
        if (!type.isHidden()) {
            Class.forName(type.getName(), true, type.getClassLoader());
        }
    }

    /** One of the files that the class's loader has under its name, or null after the last. */
    static byte[] classBytes(Class<?> type, int candidate, int most) throws IOException {
        String name = type.getName().replace('.', '/') + ".class";
        if (candidate == 0) {
            try (InputStream in = type.getResourceAsStream("/" + name)) {
                return in == null ? new byte[0] : in.readNBytes(most);
            }
        }
        ClassLoader loader = type.getClassLoader();
        List<URL> files = loader == null ? List.of() : Collections.list(loader.getResources(name));
        try (InputStream in = candidate > files.size() ? null : files.get(candidate - 1).openStream()) {
            return in == null ? null : in.readNBytes(most);
        }
    }

    static byte[] utf8(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }

    static void print(String text, boolean isError) {
        PrintStream stream = isError ? System.err : System.out;
        stream.print(text);
        stream.flush();
    }

    /** Puts the frames of the kernel that met the exception on top of the caller's. */
    static void addFrames(Throwable thrown, StackTraceElement[] kernelFrames) {
        StackTraceElement[] here = new Throwable().getStackTrace();
        StackTraceElement[] all = new StackTraceElement[kernelFrames.length + Math.max(0, here.length - 1)];
        System.arraycopy(kernelFrames, 0, all, 0, kernelFrames.length);
        System.arraycopy(here, Math.min(1, here.length), all, kernelFrames.length, all.length - kernelFrames.length);
        thrown.setStackTrace(all);
    }

    static Throwable newThrowable(Class<?> type, String message) {
        if (type == TornadoInternalError.class) {
            return new TornadoInternalError("%s", message);
        }
        Class<?>[][] shapes = message == null ? new Class<?>[][] {{}, {String.class}}
                : new Class<?>[][] {{type == AssertionError.class ? Object.class : String.class}, {}};
        RuntimeException substitute = new RuntimeException(type.getName() + ": " + message);
        for (Class<?>[] shape : shapes) {
            try {
                Constructor<?> constructor = type.getDeclaredConstructor(shape);
                constructor.trySetAccessible();
                return (Throwable) (shape.length == 0 ? constructor.newInstance() : constructor.newInstance(message));
            } catch (ReflectiveOperationException e) {
                substitute.addSuppressed(e);
            }
        }
        return substitute;
    }
}
