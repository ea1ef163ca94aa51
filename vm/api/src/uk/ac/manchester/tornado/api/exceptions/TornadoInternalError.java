package uk.ac.manchester.tornado.api.exceptions;

import java.util.Locale;

/**
 * A state that should be impossible. Messages are format strings. The static methods always throw; their return type
 * lets a caller write {@code throw unimplemented()}.
 */
public class TornadoInternalError extends Error {
    private static final long serialVersionUID = 1L;

    private final StringBuilder context = new StringBuilder();

    public TornadoInternalError(String message, Object... arguments) {
        super(arguments.length == 0 ? message : String.format(Locale.ROOT, message, arguments));
    }

    public TornadoInternalError(Throwable cause) {
        super(cause);
    }

    public static RuntimeException unimplemented() {
        throw new TornadoInternalError("unimplemented");
    }

    public static RuntimeException unimplementedMetal() {
        throw unimplemented("the Metal backend");
    }

    public static RuntimeException unimplemented(String message) {
        throw unimplemented("%s", message);
    }

    public static RuntimeException unimplemented(String message, Object... arguments) {
        throw new TornadoInternalError("unimplemented: " + message, arguments);
    }

    public static RuntimeException shouldNotReachHere() {
        throw new TornadoInternalError("should not reach here");
    }

    public static RuntimeException shouldNotReachHere(String message) {
        throw shouldNotReachHere("%s", message);
    }

    public static RuntimeException shouldNotReachHere(String message, Object... arguments) {
        throw new TornadoInternalError("should not reach here: " + message, arguments);
    }

    public static RuntimeException shouldNotReachHere(Throwable cause) {
        throw new TornadoInternalError(cause);
    }

    public static void guarantee(boolean condition, String message, Object... arguments) {
        if (!condition) {
            throw new TornadoInternalError("failed guarantee: " + message, arguments);
        }
    }

    /** Adds a line to {@link #toString()}. */
    public TornadoInternalError addContext(String line) {
        context.append("\n\tin ").append(line);
        return this;
    }

    public TornadoInternalError addContext(String name, Object value) {
        return addContext(name + ": " + value);
    }

    @Override
    public String toString() {
        return super.toString() + context;
    }
}
