import static uk.ac.manchester.tornado.api.enums.DataTransferMode.*;

import java.util.SplittableRandom;
import uk.ac.manchester.tornado.api.*;
import uk.ac.manchester.tornado.api.annotations.*;
import uk.ac.manchester.tornado.api.math.TornadoMath;
import uk.ac.manchester.tornado.api.types.arrays.*;

/** Pixels and cells: packed colours, bytes, and pictures that are half again as wide as high. */
final class Images {
    static int toned(int pixel) {
        int red = pixel >> 16 & 0xff, green = pixel >> 8 & 0xff, blue = pixel & 0xff;
        int grey = (77 * red + 150 * green + 29 * blue) >> 8;
        return pixel & 0xff000000 | Math.min(grey + 40, 255) << 16 | Math.min(grey + 20, 255) << 8 | Math.max(grey - 20, 0);
    }

    static void tone(int[] pixels, int[] out) {
        for (@Parallel int i = 0; i < pixels.length; i++) {
            out[i] = toned(pixels[i]);
        }
    }

    static int level(ByteArray image, int y, int x, int width) {
        return image.get(y * width + x) & 0xff;
    }

    static byte edge(ByteArray in, int y, int x, int width, int height) {
        if (x == 0 || y == 0 || x == width - 1 || y == height - 1) {
            return 0;
        }
        int across = level(in, y - 1, x + 1, width) + 2 * level(in, y, x + 1, width) + level(in, y + 1, x + 1, width)
                - level(in, y - 1, x - 1, width) - 2 * level(in, y, x - 1, width) - level(in, y + 1, x - 1, width);
        int down = level(in, y + 1, x - 1, width) + 2 * level(in, y + 1, x, width) + level(in, y + 1, x + 1, width)
                - level(in, y - 1, x - 1, width) - 2 * level(in, y - 1, x, width) - level(in, y - 1, x + 1, width);
        return (byte) ((TornadoMath.abs(across) + TornadoMath.abs(down)) / 16);
    }

    static void findEdges(ByteArray in, ByteArray out, int width, int height) {
        for (@Parallel int y = 0; y < height; y++) {
            for (@Parallel int x = 0; x < width; x++) {
                out.set(y * width + x, edge(in, y, x, width, height));
            }
        }
    }

    static float bilinear(FloatArray in, int width, int height, float y, float x) {
        int top = (int) y, left = (int) x;
        int bottom = TornadoMath.min(top + 1, height - 1), right = TornadoMath.min(left + 1, width - 1);
        float down = y - top, across = x - left;
        float upper = in.get(top * width + left) * (1 - across) + in.get(top * width + right) * across;
        float lower = in.get(bottom * width + left) * (1 - across) + in.get(bottom * width + right) * across;
        return upper * (1 - down) + lower * down;
    }

    static void enlarge(FloatArray in, int width, int height, FloatArray out, int outWidth, int outHeight) {
        for (@Parallel int y = 0; y < outHeight; y++) {
            for (@Parallel int x = 0; x < outWidth; x++) {
                out.set(y * outWidth + x, bilinear(in, width, height, y * 0.625f, x * 0.625f));
            }
        }
    }

    static int nextCell(IntArray cells, int y, int x, int width, int height) {
        int alive = 0;
        for (int dy = -1; dy <= 1; dy++) {
            for (int dx = -1; dx <= 1; dx++) {
                alive += cells.get((y + dy + height) % height * width + (x + dx + width) % width);
            }
        }
        return alive == 3 || (alive == 4 && cells.get(y * width + x) == 1) ? 1 : 0;
    }

    static void evolve(IntArray cells, IntArray out, int width, int height) {
        for (@Parallel int y = 0; y < height; y++) {
            for (@Parallel int x = 0; x < width; x++) {
                out.set(y * width + x, nextCell(cells, y, x, width, height));
            }
        }
    }

    static Workload sepia(int n) {
        int[] pixels = new SplittableRandom(1).ints(n).toArray(), out = new int[n];
        TaskGraph graph = new TaskGraph("sepia").transferToDevice(FIRST_EXECUTION, pixels)
                .task("t", Images::tone, pixels, out).transferToHost(UNDER_DEMAND, out);
        return new Workload(graph, out, Workload.near(n, i -> out[i], i -> toned(pixels[i]), 0))
                .inJava(loops -> loops.each(n, i -> out[i] = toned(pixels[i])));
    }

    static Workload sobel(int height) {
        int width = height * 3 / 2;
        byte[] noise = new byte[width * height];
        new SplittableRandom(1).nextBytes(noise);
        ByteArray in = ByteArray.fromArray(noise), out = new ByteArray(noise.length);
        TaskGraph graph = new TaskGraph("sobel").transferToDevice(FIRST_EXECUTION, in)
                .task("t", Images::findEdges, in, out, width, height).transferToHost(UNDER_DEMAND, out);
        return new Workload(graph, out, Workload.near(noise.length, out::get, i -> edge(in, i / width, i % width, width, height), 0))
                .inJava(loops -> loops.each(height, width, (y, x) -> out.set(y * width + x, edge(in, y, x, width, height))));
    }

    static Workload resize(int height) {
        int width = height * 3 / 2, outWidth = width * 8 / 5, outHeight = height * 8 / 5;
        FloatArray in = Workload.random(width * height, 1), out = new FloatArray(outWidth * outHeight);
        TaskGraph graph = new TaskGraph("resize").transferToDevice(FIRST_EXECUTION, in)
                .task("t", Images::enlarge, in, width, height, out, outWidth, outHeight).transferToHost(UNDER_DEMAND, out);
        return new Workload(graph, out, Workload.near(out.getSize(), out::get,
                i -> bilinear(in, width, height, i / outWidth * 0.625f, i % outWidth * 0.625f), 1e-4))
                .inJava(loops -> loops.each(outHeight, outWidth,
                        (y, x) -> out.set(y * outWidth + x, bilinear(in, width, height, y * 0.625f, x * 0.625f))));
    }

    static Workload life(int height) {
        int width = height * 3 / 2, n = width * height;
        IntArray cells = IntArray.fromArray(new SplittableRandom(1).ints(n, 0, 2).toArray()), out = new IntArray(n);
        TaskGraph graph = new TaskGraph("life").transferToDevice(FIRST_EXECUTION, cells)
                .task("t", Images::evolve, cells, out, width, height).transferToHost(UNDER_DEMAND, out);
        return new Workload(graph, out, Workload.near(n, out::get, i -> nextCell(cells, i / width, i % width, width, height), 0))
                .inJava(loops -> loops.each(height, width, (y, x) -> out.set(y * width + x, nextCell(cells, y, x, width, height))));
    }
}
