package uk.ac.manchester.tornado.api.exceptions;

import java.util.Locale;
import java.util.regex.Pattern;

/** Printing from inside a task. */
public class Debug {
    public Debug() {}

    /**
     * Prints the thread's three global ids and then the text. The format is a constant in C's style, and the arguments
     * are primitives. The compiler replaces the call; this body serves a task that runs as plain Java, in one thread.
     */
    public static void printf(String format, Object... arguments) {
        System.out.print("tornado[  0,  0,  0]> " + String.format(Locale.ROOT, toJavaFormat(format), arguments));
    }

    /** Drops C's length modifiers, and spells its other integer conversions as {@code %d}. */
    private static String toJavaFormat(String format) {
        return Pattern.compile("(%[-+ #0-9.]*)[hlz]*([a-zA-Z%])")
                .matcher(format)
                .replaceAll(match -> "iu".contains(match.group(2)) ? "$1d" : "$1$2");
    }
}
