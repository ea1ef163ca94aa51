import java.lang.management.ManagementFactory;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.text.NumberFormat;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The class library, as programs use it. */
public final class Library {
    public static void collections() {
        Random random = new Random(42);
        Map<Integer, List<String>> groups = new HashMap<>();
        for (int i = 0; i < 5000; i++) {
            groups.computeIfAbsent(random.nextInt(300), key -> new ArrayList<>()).add("v" + i);
        }
        double[] sorted = random.doubles(2000).sorted().toArray();
        Out.show(groups.hashCode(), new TreeMap<>(groups).firstEntry(), Arrays.hashCode(sorted),
                EnumSet.range(TimeUnit.SECONDS, TimeUnit.DAYS), Arrays.mismatch(sorted, Arrays.copyOf(sorted, 1999)),
                Arrays.compare(new int[] {1, 2, 3, 4, 5}, new int[] {1, 2, 3, 4, 6}));
    }

    public static void parallelStreams() {
        Map<Integer, Long> counts = IntStream.range(0, 20_000).parallel().boxed()
                .collect(Collectors.groupingBy(Integer::bitCount, TreeMap::new, Collectors.counting()));
        Out.show(counts);
    }

    public static void text() {
        String mixed = "a\0\u00e9\u20ac\ud83d\ude00";
        Out.show(mixed.length(), mixed.getBytes(StandardCharsets.UTF_8), mixed == new String(mixed).intern(),
                Pattern.compile("(\\w+)@(\\w+)").matcher("me@here, you@there").replaceAll("$2:$1"),
                String.format(Locale.ROOT, "%,10.3f|%-6s|%x|%e", 12345.6789, "ab", -1L, 1e-7),
                NumberFormat.getInstance(Locale.GERMANY).format(1234567.89));
    }

    public static void time() {
        var moment = Instant.parse("2024-03-31T00:30:00Z").atZone(ZoneId.of("Europe/Berlin")).plus(Duration.ofHours(1));
        Out.show(moment.format(DateTimeFormatter.ISO_ZONED_DATE_TIME),
                Math.abs(Instant.now().toEpochMilli() - System.currentTimeMillis()) < 60_000);
    }

    public static void bigNumbers() throws Exception {
        BigInteger power = BigInteger.valueOf(3).pow(500);
        Out.show(power.modPow(power, BigInteger.TWO.pow(127).subtract(BigInteger.ONE)), power.sqrt().bitLength(),
                BigDecimal.TWO.sqrt(new MathContext(40)),
                HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(power.toByteArray())));
    }

    public static void management() {
        var runtime = ManagementFactory.getRuntimeMXBean();
        var threads = ManagementFactory.getThreadMXBean();
        Out.show(runtime.getInputArguments().contains("-ea"), runtime.getPid() == ProcessHandle.current().pid(),
                runtime.getUptime() > 0, ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() > 0,
                threads.getThreadCount() - threads.getDaemonThreadCount(), threads.getCurrentThreadCpuTime() > 0,
                ManagementFactory.getPlatformMBeanServer().getDefaultDomain(), System.getProperty("from.environment"));
    }

    sealed interface Shape permits Circle, Pair {}

    record Circle(double radius) implements Shape {}

    record Pair(Shape left, Shape right) implements Shape {}

    public static void recordsAndPatterns() {
        for (Shape shape : List.of(new Circle(1), new Circle(3), new Pair(new Circle(2), null))) {
            Out.show(shape, shape.hashCode(), shape.equals(new Circle(1)), switch (shape) {
                case Circle(double radius) when radius > 2 -> "large";
                case Circle _ -> "small";
                case Pair(Shape left, Shape _) -> "with " + left;
            });
        }
    }
}
