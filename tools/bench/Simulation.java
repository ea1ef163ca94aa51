import static uk.ac.manchester.tornado.api.enums.DataTransferMode.*;

import uk.ac.manchester.tornado.api.*;
import uk.ac.manchester.tornado.api.annotations.*;
import uk.ac.manchester.tornado.api.math.TornadoMath;
import uk.ac.manchester.tornado.api.types.arrays.*;

/** Physics, finance and image kernels. Each element is one helper call, which the check repeats as plain Java. */
final class Simulation {
    private static final int FEATURES = 16, CLUSTERS = 64, RADIUS = 3;

    static float acceleration(FloatArray bodies, int i, int n) {
        float x = bodies.get(4 * i), y = bodies.get(4 * i + 1), z = bodies.get(4 * i + 2);
        float ax = 0, ay = 0, az = 0;
        for (int j = 0; j < n; j++) {
            float dx = bodies.get(4 * j) - x, dy = bodies.get(4 * j + 1) - y, dz = bodies.get(4 * j + 2) - z;
            float inverse = 1f / TornadoMath.sqrt(dx * dx + dy * dy + dz * dz + 0.01f);
            float pull = bodies.get(4 * j + 3) * inverse * inverse * inverse;
            ax += pull * dx;
            ay += pull * dy;
            az += pull * dz;
        }
        return TornadoMath.sqrt(ax * ax + ay * ay + az * az);
    }

    static void attract(FloatArray bodies, FloatArray out) {
        for (@Parallel int i = 0; i < out.getSize(); i++) {
            out.set(i, acceleration(bodies, i, out.getSize()));
        }
    }

    static float magnitude(FloatArray re, FloatArray im, int k) {
        int n = re.getSize();
        float sumRe = 0, sumIm = 0;
        for (int t = 0; t < n; t++) {
            float angle = 2 * TornadoMath.floatPI() * (t * k % n) / n;
            float cos = TornadoMath.cos(angle), sin = TornadoMath.sin(angle);
            sumRe += re.get(t) * cos + im.get(t) * sin;
            sumIm += im.get(t) * cos - re.get(t) * sin;
        }
        return TornadoMath.sqrt(sumRe * sumRe + sumIm * sumIm);
    }

    static void spectrum(FloatArray re, FloatArray im, FloatArray out) {
        for (@Parallel int k = 0; k < out.getSize(); k++) {
            out.set(k, magnitude(re, im, k));
        }
    }

    static float normalCdf(float d) {
        float t = 1f / (1f + 0.2316419f * TornadoMath.abs(d));
        float series = t * (0.31938153f + t * (-0.35656378f + t * (1.7814779f + t * (-1.821256f + t * 1.3302744f))));
        float tail = 0.3989423f * TornadoMath.exp(-0.5f * d * d) * series;
        return d < 0 ? tail : 1f - tail;
    }

    static float callPrice(float u) {
        float spot = 10f + 90f * u, strike = 100f - 80f * u, years = 1f + 9f * u, rate = 0.02f, volatility = 0.3f;
        float spread = volatility * TornadoMath.sqrt(years);
        float d = (TornadoMath.log(spot / strike) + (rate + 0.5f * volatility * volatility) * years) / spread;
        return spot * normalCdf(d) - strike * TornadoMath.exp(-rate * years) * normalCdf(d - spread);
    }

    static void price(FloatArray in, FloatArray out) {
        for (@Parallel int i = 0; i < out.getSize(); i++) {
            out.set(i, callPrice(in.get(i)));
        }
    }

    static int escapeTime(int row, int column, int n) {
        float cx = 2.5f * column / n - 2f, cy = 2.5f * row / n - 1.25f, x = 0, y = 0;
        int step = 0;
        while (step < 1000 && x * x + y * y <= 4f) {
            float next = x * x - y * y + cx;
            y = 2 * x * y + cy;
            x = next;
            step++;
        }
        return step;
    }

    static void render(IntArray out, int n) {
        for (@Parallel int row = 0; row < n; row++) {
            for (@Parallel int column = 0; column < n; column++) {
                out.set(row * n + column, escapeTime(row, column, n));
            }
        }
    }

    static float nearest(FloatArray points, FloatArray centres, int i) {
        float best = Float.MAX_VALUE;
        for (int c = 0; c < CLUSTERS; c++) {
            float distance = 0;
            for (int f = 0; f < FEATURES; f++) {
                float d = points.get(i * FEATURES + f) - centres.get(c * FEATURES + f);
                distance += d * d;
            }
            if (distance < best) {
                best = distance;
            }
        }
        return best;
    }

    static void assign(FloatArray points, FloatArray centres, FloatArray out) {
        for (@Parallel int i = 0; i < out.getSize(); i++) {
            out.set(i, nearest(points, centres, i));
        }
    }

    static float neighbours(FloatArray in, int i, int j, int n) {
        return 0.25f * (in.get((i - 1) * n + j) + in.get((i + 1) * n + j) + in.get(i * n + j - 1) + in.get(i * n + j + 1));
    }

    static void relax(FloatArray in, FloatArray out, int n) {
        for (@Parallel int i = 1; i < n - 1; i++) {
            for (@Parallel int j = 1; j < n - 1; j++) {
                out.set(i * n + j, neighbours(in, i, j, n));
            }
        }
    }

    static float window(FloatArray in, FloatArray weights, int i, int j, int n) {
        float sum = 0;
        for (int di = -RADIUS; di <= RADIUS; di++) {
            for (int dj = -RADIUS; dj <= RADIUS; dj++) {
                int y = Math.min(Math.max(i + di, 0), n - 1), x = Math.min(Math.max(j + dj, 0), n - 1);
                sum += in.get(y * n + x) * weights.get((di + RADIUS) * (2 * RADIUS + 1) + dj + RADIUS);
            }
        }
        return sum;
    }

    static void convolve(FloatArray in, FloatArray weights, FloatArray out, int n) {
        for (@Parallel int i = 0; i < n; i++) {
            for (@Parallel int j = 0; j < n; j++) {
                out.set(i * n + j, window(in, weights, i, j, n));
            }
        }
    }

    static Workload nbody(int n) {
        FloatArray bodies = Workload.random(4 * n, 1), out = new FloatArray(n);
        TaskGraph graph = new TaskGraph("nbody").transferToDevice(FIRST_EXECUTION, bodies)
                .task("t", Simulation::attract, bodies, out).transferToHost(UNDER_DEMAND, out);
        return new Workload(graph, out, Workload.near(n, out::get, i -> acceleration(bodies, i, n), 1e-3))
                .inJava(loops -> loops.each(n, i -> out.set(i, acceleration(bodies, i, n))));
    }

    static Workload dft(int n) {
        FloatArray re = Workload.random(n, 1), im = Workload.random(n, 2), out = new FloatArray(n);
        TaskGraph graph = new TaskGraph("dft").transferToDevice(FIRST_EXECUTION, re, im)
                .task("t", Simulation::spectrum, re, im, out).transferToHost(UNDER_DEMAND, out);
        return new Workload(graph, out, Workload.near(n, out::get, k -> magnitude(re, im, k), 1e-2))
                .inJava(loops -> loops.each(n, k -> out.set(k, magnitude(re, im, k))));
    }

    static Workload blackScholes(int n) {
        FloatArray in = Workload.random(n, 1), out = new FloatArray(n);
        TaskGraph graph = new TaskGraph("options").transferToDevice(FIRST_EXECUTION, in)
                .task("t", Simulation::price, in, out).transferToHost(UNDER_DEMAND, out);
        return new Workload(graph, out, Workload.near(n, out::get, i -> callPrice(in.get(i)), 1e-3))
                .inJava(loops -> loops.each(n, i -> out.set(i, callPrice(in.get(i)))));
    }

    /** Points on the set's border are chaotic, so only those that escape early are compared. */
    static Workload mandelbrot(int n) {
        IntArray out = new IntArray(n * n);
        TaskGraph graph = new TaskGraph("mandelbrot").task("t", Simulation::render, out, n).transferToHost(UNDER_DEMAND, out);
        return new Workload(graph, out, Workload.near(n * n, i -> Math.min(out.get(i), 20),
                i -> Math.min(escapeTime(i / n, i % n, n), 20), 0))
                .inJava(loops -> loops.each(n, n, (i, j) -> out.set(i * n + j, escapeTime(i, j, n))));
    }

    static Workload kmeans(int n) {
        FloatArray points = Workload.random(n * FEATURES, 1), centres = Workload.random(CLUSTERS * FEATURES, 2);
        FloatArray out = new FloatArray(n);
        TaskGraph graph = new TaskGraph("kmeans").transferToDevice(FIRST_EXECUTION, points, centres)
                .task("t", Simulation::assign, points, centres, out).transferToHost(UNDER_DEMAND, out);
        return new Workload(graph, out, Workload.near(n, out::get, i -> nearest(points, centres, i), 1e-4))
                .inJava(loops -> loops.each(n, i -> out.set(i, nearest(points, centres, i))));
    }

    static Workload stencil(int n) {
        FloatArray in = Workload.random(n * n, 1), out = new FloatArray(n * n);
        TaskGraph graph = new TaskGraph("stencil").transferToDevice(FIRST_EXECUTION, in, out)
                .task("t", Simulation::relax, in, out, n).transferToHost(UNDER_DEMAND, out);
        return new Workload(graph, out, Workload.near(n * n, out::get, at -> {
            int i = at / n, j = at % n;
            return i == 0 || j == 0 || i == n - 1 || j == n - 1 ? 0 : neighbours(in, i, j, n);
        }, 1e-5))
                .inJava(loops -> loops.each(n - 2, n - 2, (i, j) -> out.set((i + 1) * n + j + 1, neighbours(in, i + 1, j + 1, n))));
    }

    static Workload blur(int n) {
        FloatArray in = Workload.random(n * n, 1), out = new FloatArray(n * n);
        FloatArray weights = Workload.random((2 * RADIUS + 1) * (2 * RADIUS + 1), 2);
        TaskGraph graph = new TaskGraph("blur").transferToDevice(FIRST_EXECUTION, in, weights)
                .task("t", Simulation::convolve, in, weights, out, n).transferToHost(UNDER_DEMAND, out);
        return new Workload(graph, out, Workload.near(n * n, out::get, i -> window(in, weights, i / n, i % n, n), 1e-4))
                .inJava(loops -> loops.each(n, n, (i, j) -> out.set(i * n + j, window(in, weights, i, j, n))));
    }
}
