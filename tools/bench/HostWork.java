import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;

/** Plain Java of the kinds that surround a task. Runs the named piece once, cold, and prints its checksum. */
public final class HostWork {
    static final List<String> NAMES = List.of("hello", "fill", "matmul", "native-matmul", "stencil", "sieve", "nbody",
            "recursion", "hash-map", "strings", "trees", "streams");

    private record Tree(Tree left, Tree right) {
        static Tree of(int depth) {
            return depth == 0 ? new Tree(null, null) : new Tree(of(depth - 1), of(depth - 1));
        }

        int size() {
            return left == null ? 1 : 1 + left.size() + right.size();
        }
    }

    private record Vector(double x, double y, double z) {
        Vector plus(Vector other, double scale) {
            return new Vector(x + other.x * scale, y + other.y * scale, z + other.z * scale);
        }

        double squaredLength() {
            return x * x + y * y + z * z;
        }
    }

    public static void main(String[] args) {
        System.out.println(switch (args[0]) {
            case "hello" -> 0;
            case "fill" -> fillAndCheck(1 << 24, 4);
            case "matmul" -> multiply(800);
            case "native-matmul" -> multiplyNative(700);
            case "stencil" -> smooth(1000, 600);
            case "sieve" -> sieve(20_000_000, 6);
            case "nbody" -> attract(1000, 150);
            case "recursion" -> fibonacci(42);
            case "hash-map" -> count(20_000_000, 200_000);
            case "strings" -> joinAndSplit(2_000_000);
            case "trees" -> growTrees(16, 400);
            case "streams" -> group(100_000, 30);
            default -> throw new IllegalArgumentException("choose one of " + NAMES);
        });
    }

    private static FloatArray randomArray(int size, Random random) {
        FloatArray array = new FloatArray(size);
        for (int i = 0; i < size; i++) {
            array.set(i, random.nextFloat());
        }
        return array;
    }

    private static long fillAndCheck(int size, int rounds) {
        long close = 0;
        Random random = new Random(1);
        for (int round = 0; round < rounds; round += 2) {
            FloatArray a = randomArray(size, random);
            FloatArray b = randomArray(size, random);
            for (int i = 0; i < size; i++) {
                if (Math.abs(a.get(i) - b.get(i)) < 0.01f) {
                    close++;
                }
            }
        }
        return close;
    }

    private static long multiply(int n) {
        float[] a = randomArray(n * n, new Random(1)).toHeapArray();
        float[] b = a.clone();
        float[] c = new float[n * n];
        for (int i = 0; i < n; i++) {
            for (int j = 0; j < n; j++) {
                float sum = 0;
                for (int k = 0; k < n; k++) {
                    sum += a[i * n + k] * b[k * n + j];
                }
                c[i * n + j] = sum;
            }
        }
        return Arrays.hashCode(c);
    }

    private static long multiplyNative(int n) {
        FloatArray a = randomArray(n * n, new Random(1));
        FloatArray b = randomArray(n * n, new Random(2));
        FloatArray c = new FloatArray(n * n);
        for (int i = 0; i < n; i++) {
            for (int k = 0; k < n; k++) {
                for (int j = 0; j < n; j++) {
                    c.set(i * n + j, c.get(i * n + j) + a.get(i * n + k) * b.get(k * n + j));
                }
            }
        }
        return Arrays.hashCode(c.toHeapArray());
    }

    private static long smooth(int n, int steps) {
        double[][] from = new double[n][n];
        double[][] to = new double[n][n];
        for (int i = 0; i < n; i++) {
            for (int j = 0; j < n; j++) {
                from[i][j] = to[i][j] = 1 + (i * j) % 7;
            }
        }
        for (int step = 0; step < steps; step++) {
            for (int i = 1; i < n - 1; i++) {
                for (int j = 1; j < n - 1; j++) {
                    to[i][j] = 0.25 * (from[i - 1][j] + from[i + 1][j] + from[i][j - 1] + from[i][j + 1]);
                }
            }
            double[][] older = from;
            from = to;
            to = older;
        }
        return Arrays.deepHashCode(from);
    }

    private static long sieve(int limit, int rounds) {
        long primes = 0;
        for (int round = 0; round < rounds; round++) {
            boolean[] isComposite = new boolean[limit];
            for (int i = 2; i < limit; i++) {
                if (!isComposite[i]) {
                    primes++;
                    for (int multiple = 2 * i; multiple < limit; multiple += i) {
                        isComposite[multiple] = true;
                    }
                }
            }
        }
        return primes;
    }

    private static long attract(int count, int steps) {
        Vector[] bodies = new Vector[count];
        for (int i = 0; i < count; i++) {
            bodies[i] = new Vector(i % 10, i / 10 % 10, i / 100);
        }
        for (int step = 0; step < steps; step++) {
            for (int i = 0; i < count; i++) {
                Vector pull = new Vector(0, 0, 0);
                for (Vector other : bodies) {
                    Vector distance = other.plus(bodies[i], -1);
                    double squared = distance.squaredLength() + 0.01;
                    pull = pull.plus(distance, 1 / (squared * Math.sqrt(squared)));
                }
                bodies[i] = bodies[i].plus(pull, 1e-4);
            }
        }
        return Double.doubleToLongBits(bodies[0].squaredLength());
    }

    private static long fibonacci(int n) {
        return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
    }

    private static long count(int draws, int keys) {
        Map<Integer, Integer> counts = new HashMap<>();
        long removed = 0;
        for (int i = 0; i < draws; i++) {
            int key = (i * 0x9E3779B9 >>> 1) % keys;
            if (counts.merge(key, 1, Integer::sum) == 10) {
                removed += counts.remove(key);
            }
        }
        return removed + counts.size();
    }

    private static long joinAndSplit(int lines) {
        Map<String, Integer> lengths = new HashMap<>();
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < lines; i++) {
            String line = "item " + i % 5000 + "," + i * 7L + "," + (i % 2 == 0);
            String[] fields = line.split(",");
            lengths.put(fields[0], lengths.getOrDefault(fields[0], 0) + (int) Long.parseLong(fields[1]));
            text.setLength(text.length() % 1000);
            text.append(fields[2].replace('e', 'E')).append(i);
        }
        return lengths.hashCode() + text.toString().hashCode();
    }

    private static long growTrees(int depth, int count) {
        long nodes = 0;
        for (int i = 0; i < count; i++) {
            nodes += Tree.of(depth).size();
        }
        return nodes;
    }

    private static long group(int size, int rounds) {
        long sum = 0;
        for (int round = 1; round <= rounds; round++) {
            int factor = round;
            sum += IntStream.range(0, size).mapToObj(i -> "k" + i * factor * 7919 % 100_003).filter(key -> key.length() > 3)
                    .sorted(Comparator.comparing(String::length).thenComparing(Comparator.naturalOrder()))
                    .collect(Collectors.groupingBy(key -> key.substring(0, 3), Collectors.counting())).hashCode();
        }
        return sum;
    }
}
