package uk.ac.manchester.tornado.api.utils;

import java.lang.invoke.MethodType;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Small helpers for sizes, times and types. */
public final class TornadoAPIUtils {
    public static final int ONE_KILOBYTE = 1 << 10;
    public static final int ONE_MEGABYTE = 1 << 20;
    public static final int ONE_GIGABYTE = 1 << 30;

    private static final String PREFIXES = "KMGTPE";
    private static final int BYTES_PER_LINE = 16;

    private TornadoAPIUtils() {}

    /** Reads a size such as {@code 512}, {@code 64KB} or {@code 2 gb}, in powers of 1024. */
    public static long parseSize(String size) {
        Matcher parts = Pattern.compile("(\\d+)\\s*([KMGT])?B?").matcher(size.strip().toUpperCase(Locale.ROOT));
        if (!parts.matches()) {
            throw new IllegalArgumentException("'" + size + "' is not a size such as 512, 64KB, 8MB or 2GB");
        }
        int shift = parts.group(2) == null ? 0 : 10 * (PREFIXES.indexOf(parts.group(2)) + 1);
        long count = Long.parseLong(parts.group(1));
        if (count > Long.MAX_VALUE >> shift) {
            throw new IllegalArgumentException("The size '" + size + "' is too large");
        }
        return count << shift;
    }

    /** Gives {@code 1.5 kB} in powers of 1000 if {@code si}, and else {@code 1.5 KiB} in powers of 1024. */
    public static String humanReadableByteCount(long bytes, boolean si) {
        return si ? scaled(bytes, 1000, "").replace('K', 'k') : scaled(bytes, ONE_KILOBYTE, "i");
    }

    public static String formatBytes(long bytes) {
        return scaled(bytes, ONE_KILOBYTE, "");
    }

    public static String formatBytesPerSecond(double bytes) {
        return scaled(bytes, ONE_KILOBYTE, "") + "/s";
    }

    private static String scaled(double bytes, int base, String infix) {
        int steps = 0;
        double count = bytes;
        for (; Math.abs(count) >= base && steps < PREFIXES.length(); steps++) {
            count /= base;
        }
        return steps == 0
                ? String.format(Locale.ROOT, "%.0f B", count)
                : String.format(Locale.ROOT, "%.1f %c%sB", count, PREFIXES.charAt(steps - 1), infix);
    }

    public static String humanReadableFreq(int megahertz) {
        return megahertz < 1000 ? megahertz + " MHz" : String.format(Locale.ROOT, "%.1f GHz", megahertz / 1000.0);
    }

    /** Takes two readings of {@link System#nanoTime()}. */
    public static double elapsedTimeInSeconds(long start, long end) {
        return (end - start) / 1e9;
    }

    public static boolean isBoxedPrimitive(Object object) {
        return object != null && isBoxedPrimitiveClass(object.getClass());
    }

    public static boolean isBoxedPrimitiveClass(Class<?> type) {
        return type != Void.class && toUnboxedPrimitiveClass(type) != type;
    }

    /** Returns any other class unchanged. */
    public static Class<?> toUnboxedPrimitiveClass(Class<?> type) {
        return MethodType.methodType(type).unwrap().returnType();
    }

    /** Tells whether the class is a primitive or the box of one. */
    public static boolean isPrimitive(Class<?> type) {
        return type.isPrimitive() || isBoxedPrimitiveClass(type);
    }

    public static boolean isPrimitiveArray(Class<?> type) {
        return type.isArray() && type.getComponentType().isPrimitive();
    }

    /** Lists the elements of an array of any type and depth. */
    public static String formatArray(Object array) {
        String wrapped = Arrays.deepToString(new Object[] {array});
        return wrapped.substring(1, wrapped.length() - 1);
    }

    public static void printBuffer(ByteBuffer buffer) {
        printBuffer(buffer, 0, buffer.limit());
    }

    /** Prints bytes in hexadecimal, and leaves the position alone. */
    public static void printBuffer(ByteBuffer buffer, int start, int length) {
        for (int done = 0; done < length; done += BYTES_PER_LINE) {
            byte[] line = new byte[Math.min(BYTES_PER_LINE, length - done)];
            buffer.get(start + done, line);
            System.out.printf(Locale.ROOT, "%08x: %s%n", start + done, HexFormat.ofDelimiter(" ").formatHex(line));
        }
    }
}
