import java.awt.image.BufferedImage;
import java.io.File;
import java.util.Arrays;
import javax.imageio.ImageIO;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.enums.DataTransferMode;

/** Draws mandelbrot.png, and times one method on the device and as plain Java. */
public final class Mandelbrot {
    private static final int WIDTH = 1600;
    private static final int HEIGHT = 1200;
    private static final int MAX_STEPS = 500;

    static int escapeTime(float real, float imaginary) {
        float x = 0;
        float y = 0;
        int steps = 0;
        while (steps < MAX_STEPS && x * x + y * y <= 4) {
            float next = x * x - y * y + real;
            y = 2 * x * y + imaginary;
            x = next;
            steps++;
        }
        return steps;
    }

    static int colour(int steps) {
        float t = (float) Math.sqrt(steps / (float) MAX_STEPS);
        float u = 1 - t;
        return (int) (2300 * u * t * t * t) << 16 | (int) (3800 * u * u * t * t) << 8 | (int) (2200 * u * u * u * t);
    }

    static void draw(int[] pixels) {
        for (@Parallel int row = 0; row < HEIGHT; row++) {
            for (@Parallel int column = 0; column < WIDTH; column++) {
                pixels[row * WIDTH + column] = colour(escapeTime(3.2f * column / WIDTH - 2.2f, 2.4f * row / HEIGHT - 1.2f));
            }
        }
    }

    public static void main(String[] args) throws Exception {
        int[] pixels = new int[WIDTH * HEIGHT];
        int[] expected = new int[WIDTH * HEIGHT];
        TaskGraph graph = new TaskGraph("mandelbrot")
                .task("draw", Mandelbrot::draw, pixels)
                .transferToHost(DataTransferMode.EVERY_EXECUTION, pixels);
        try (TornadoExecutionPlan plan = new TornadoExecutionPlan(graph.snapshot())) {
            double deviceMs = bestMillis(plan::execute);
            double javaMs = bestMillis(() -> draw(expected));
            System.out.printf("Device:     %s%n", plan.getDevice(0).getPhysicalDevice().getDeviceName());
            System.out.printf("Offloaded:  %.1f ms%nPlain Java: %.1f ms%nSpeed-up:   %.1fx%n", deviceMs, javaMs, javaMs / deviceMs);
        }
        if (!Arrays.equals(pixels, expected)) {
            throw new AssertionError("the device's picture differs from Java's");
        }

        BufferedImage image = new BufferedImage(WIDTH, HEIGHT, BufferedImage.TYPE_INT_RGB);
        image.setRGB(0, 0, WIDTH, HEIGHT, pixels, 0, WIDTH);
        ImageIO.write(image, "png", new File("mandelbrot.png"));
        System.out.println("Wrote mandelbrot.png; every pixel equals Java's");
    }

    /** The first run compiles, on the device and in the JVM alike. */
    private static double bestMillis(Runnable work) {
        long best = Long.MAX_VALUE;
        for (int run = 0; run < 3; run++) {
            long start = System.nanoTime();
            work.run();
            best = Math.min(best, System.nanoTime() - start);
        }
        return best / 1e6;
    }
}
