import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.DoubleSupplier;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import uk.ac.manchester.tornado.api.annotations.Parallel;

/** Ten more programs like those of PlainJava, and with the same usage. */
public final class Everyday {
    static double[] doubles(int size, long seed) {
        return new SplittableRandom(seed).doubles(size).toArray();
    }

    static int escapeTime(double cr, double ci) {
        double zr = 0, zi = 0;
        int steps = 0;
        while (steps < 500 && zr * zr + zi * zi < 4) {
            double next = zr * zr - zi * zi + cr;
            zi = 2 * zr * zi + ci;
            zr = next;
            steps++;
        }
        return steps;
    }

    /** A stream over the rows of a new picture, of which the host then reads every pixel. */
    static DoubleSupplier fractal(int scale) {
        int side = 384 * scale;
        return () -> {
            int[] pixels = new int[side * side];
            IntStream.range(0, side).parallel().forEach(y -> {
                for (int x = 0; x < side; x++) pixels[y * side + x] = escapeTime(3.0 * x / side - 2, 3.0 * y / side - 1.5);
            });
            return Arrays.hashCode(pixels);
        };
    }

    static int nearest(float[] points, int point, float[] centres, int width) {
        int best = 0;
        float least = Float.MAX_VALUE;
        for (int c = 0; c < centres.length / width; c++) {
            float distance = 0;
            for (int d = 0; d < width; d++) {
                float gap = points[point * width + d] - centres[c * width + d];
                distance += gap * gap;
            }
            if (distance < least) {
                least = distance;
                best = c;
            }
        }
        return best;
    }

    /** A stream assigns the points, and the host moves the centres. */
    static DoubleSupplier clusters(int scale) {
        int count = 8000 * scale * scale, width = 8, k = 256;
        float[] points = PlainJava.floats(count * width, 1);
        return () -> {
            float[] centres = Arrays.copyOf(points, k * width);
            for (int round = 0; round < 5; round++) {
                int[] labels = IntStream.range(0, count).parallel().map(p -> nearest(points, p, centres, width)).toArray();
                int[] sizes = new int[k];
                Arrays.fill(centres, 0);
                for (int p = 0; p < count; p++) {
                    sizes[labels[p]]++;
                    for (int d = 0; d < width; d++) centres[labels[p] * width + d] += points[p * width + d];
                }
                for (int i = 0; i < centres.length; i++) centres[i] /= Math.max(1, sizes[i / width]);
            }
            return centres[17];
        };
    }

    /** An object that swaps its two boards. */
    static final class Life {
        private final int side;
        private boolean[] cells, next;

        Life(int side) {
            this.side = side;
            cells = new boolean[side * side];
            next = new boolean[side * side];
            SplittableRandom random = new SplittableRandom(1);
            for (int i = 0; i < cells.length; i++) cells[i] = random.nextInt(3) == 0;
        }

        private int alive(int y, int x) {
            return cells[(y + side) % side * side + (x + side) % side] ? 1 : 0;
        }

        void step() {
            IntStream.range(0, side * side).parallel().forEach(i -> {
                int y = i / side, x = i % side, around = -alive(y, x);
                for (int dy = -1; dy <= 1; dy++)
                    for (int dx = -1; dx <= 1; dx++) around += alive(y + dy, x + dx);
                next[i] = around == 3 || around == 2 && cells[i];
            });
            boolean[] old = cells;
            cells = next;
            next = old;
        }

        long population() {
            return IntStream.range(0, cells.length).parallel().filter(i -> cells[i]).count();
        }
    }

    static DoubleSupplier life(int scale) {
        Life life = new Life(256 * scale);
        return () -> {
            for (int generation = 0; generation < 40; generation++) life.step();
            return life.population();
        };
    }

    static int[] blurred(int[] image, int side, int radius) {
        int[] result = new int[image.length];
        for (@Parallel int y = 0; y < side; y++) {
            for (@Parallel int x = 0; x < side; x++) {
                int red = 0, green = 0, blue = 0, count = 0;
                for (int v = Math.max(0, y - radius); v <= Math.min(side - 1, y + radius); v++) {
                    for (int u = Math.max(0, x - radius); u <= Math.min(side - 1, x + radius); u++) {
                        int pixel = image[v * side + u];
                        red += pixel >> 16 & 255;
                        green += pixel >> 8 & 255;
                        blue += pixel & 255;
                        count++;
                    }
                }
                result[y * side + x] = red / count << 16 | green / count << 8 | blue / count;
            }
        }
        return result;
    }

    /** Each filter returns a new image. */
    static DoubleSupplier blur(int scale) {
        int side = 192 * scale;
        int[] image = new SplittableRandom(1).ints(side * side, 0, 1 << 24).toArray();
        return () -> Arrays.hashCode(blurred(blurred(blurred(image, side, 4), side, 4), side, 4));
    }

    /** Matrices as arrays of rows. */
    static DoubleSupplier rows(int scale) {
        int n = 128 * scale;
        double[][] a = new double[n][], b = new double[n][], c = new double[n][n];
        Arrays.setAll(a, i -> doubles(n, i));
        Arrays.setAll(b, i -> doubles(n, n + i));
        return () -> {
            IntStream.range(0, n).parallel().forEach(i -> {
                for (int j = 0; j < n; j++) {
                    double sum = 0;
                    for (int k = 0; k < n; k++) sum += a[i][k] * b[k][j];
                    c[i][j] = sum;
                }
            });
            return c[n / 2][n / 3];
        };
    }

    static double normal(double x) {
        double t = 1 / (1 + 0.2316419 * Math.abs(x));
        double tail = Math.exp(-x * x / 2) / Math.sqrt(2 * Math.PI)
                * t * (0.31938153 + t * (-0.356563782 + t * (1.781477937 + t * (-1.821255978 + t * 1.330274429))));
        return x < 0 ? tail : 1 - tail;
    }

    static double callPrice(double spot, double strike, double years, double volatility) {
        double spread = volatility * Math.sqrt(years);
        double d = (Math.log(spot / strike) + 0.02 * years) / spread + spread / 2;
        return spot * normal(d) - strike * Math.exp(-0.02 * years) * normal(d - spread);
    }

    /** A book of options is priced under several volatilities. */
    static DoubleSupplier options(int scale) {
        int count = 60_000 * scale * scale;
        double[] strikes = doubles(count, 1), years = doubles(count, 2), prices = new double[count];
        return () -> {
            double worst = 0;
            for (int scenario = 1; scenario <= 10; scenario++) {
                double volatility = 0.05 * scenario;
                Arrays.parallelSetAll(prices, i -> callPrice(100, 50 + 100 * strikes[i], 0.1 + years[i], volatility));
                worst = Math.max(worst, Arrays.stream(prices).parallel().sum());
            }
            return worst;
        };
    }

    static void relaxThrough(int[] distance, int n, int via) {
        for (@Parallel int from = 0; from < n; from++)
            for (@Parallel int to = 0; to < n; to++)
                if (from != via && to != via)
                    distance[from * n + to] = Math.min(distance[from * n + to], distance[from * n + via] + distance[via * n + to]);
    }

    /** Floyd and Warshall: many short calls, each with another argument. */
    static DoubleSupplier routes(int scale) {
        int n = 160 * scale;
        int[] roads = new SplittableRandom(1).ints(n * n, 1, 10_000).toArray();
        return () -> {
            int[] distance = roads.clone();
            for (int via = 0; via < n; via++) relaxThrough(distance, n, via);
            return Arrays.stream(distance).asLongStream().sum();
        };
    }

    static boolean isPrime(long n) {
        for (long divisor = 2; divisor * divisor <= n; divisor++)
            if (n % divisor == 0) return false;
        return true;
    }

    /** No data at all. */
    static DoubleSupplier primes(int scale) {
        long limit = 150_000L * scale * scale;
        return () -> LongStream.rangeClosed(2, limit).parallel().filter(Everyday::isPrime).count();
    }

    /** Logistic regression by gradient descent: a long stream, a short one with long sums, and an update on the host. */
    static DoubleSupplier regression(int scale) {
        int samples = 2000 * scale * scale, features = 128;
        double[] x = doubles(samples * features, 1), labels = doubles(samples, 2), errors = new double[samples];
        return () -> {
            double[] weights = new double[features];
            for (int epoch = 0; epoch < 20; epoch++) {
                IntStream.range(0, samples).parallel().forEach(s -> {
                    double z = 0;
                    for (int f = 0; f < features; f++) z += weights[f] * x[s * features + f];
                    errors[s] = 1 / (1 + Math.exp(-z)) - Math.rint(labels[s]);
                });
                double[] gradient = IntStream.range(0, features).parallel().mapToDouble(f -> {
                    double sum = 0;
                    for (int s = 0; s < samples; s++) sum += errors[s] * x[s * features + f];
                    return sum / samples;
                }).toArray();
                for (int f = 0; f < features; f++) weights[f] -= 0.1 * gradient[f];
            }
            return weights[3];
        };
    }

    record Shop(double latitude, double longitude, int visitors) {}

    /** A list of records, each of which is compared with all the others. */
    static DoubleSupplier shops(int scale) {
        SplittableRandom random = new SplittableRandom(1);
        List<Shop> shops = new ArrayList<>();
        for (int i = 0; i < 4000 * scale; i++) shops.add(new Shop(random.nextDouble(), random.nextDouble(), random.nextInt(500)));
        return () -> shops.parallelStream().mapToLong(shop -> {
            long nearby = 0;
            for (Shop other : shops) {
                double north = shop.latitude() - other.latitude(), east = shop.longitude() - other.longitude();
                if (north * north + east * east < 0.01) nearby += other.visitors();
            }
            return nearby;
        }).max().orElseThrow();
    }

    public static void main(String[] args) {
        Map<String, IntFunction<DoubleSupplier>> jobs = new LinkedHashMap<>();
        jobs.put("fractal", Everyday::fractal);
        jobs.put("clusters", Everyday::clusters);
        jobs.put("life", Everyday::life);
        jobs.put("blur", Everyday::blur);
        jobs.put("rows", Everyday::rows);
        jobs.put("options", Everyday::options);
        jobs.put("routes", Everyday::routes);
        jobs.put("primes", Everyday::primes);
        jobs.put("regression", Everyday::regression);
        jobs.put("shops", Everyday::shops);
        PlainJava.run(jobs, args);
    }
}
