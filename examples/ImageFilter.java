import java.awt.image.BufferedImage;
import java.io.File;
import javax.imageio.ImageIO;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.enums.DataTransferMode;

/**
 * Turns a picture into a pencil sketch with three tasks; the pictures between them never leave the device.
 * Usage: {@code tornado ImageFilter.java in.png out.png}
 */
public final class ImageFilter {
    /** A grey picture whose border pixels continue outwards. */
    record Plane(float[] values, int width, int height) {
        Plane(int width, int height) {
            this(new float[width * height], width, height);
        }

        float at(int x, int y) {
            return values[Math.clamp(y, 0, height - 1) * width + Math.clamp(x, 0, width - 1)];
        }
    }

    static void toGrey(int[] pixels, Plane grey) {
        for (@Parallel int i = 0; i < pixels.length; i++) {
            grey.values[i] = 0.299f * (pixels[i] >> 16 & 0xff) + 0.587f * (pixels[i] >> 8 & 0xff) + 0.114f * (pixels[i] & 0xff);
        }
    }

    static void blur(Plane in, Plane out) {
        for (@Parallel int y = 0; y < in.height; y++) {
            for (@Parallel int x = 0; x < in.width; x++) {
                float sum = 0;
                for (int dy = -1; dy <= 1; dy++) {
                    for (int dx = -1; dx <= 1; dx++) {
                        sum += in.at(x + dx, y + dy);
                    }
                }
                out.values[y * in.width + x] = sum / 9;
            }
        }
    }

    static void drawEdges(Plane in, int[] pixels) {
        for (@Parallel int y = 0; y < in.height; y++) {
            for (@Parallel int x = 0; x < in.width; x++) {
                float across = in.at(x + 1, y) - in.at(x - 1, y);
                float down = in.at(x, y + 1) - in.at(x, y - 1);
                int level = 255 - Math.min((int) (6 * Math.sqrt(across * across + down * down)), 255);
                pixels[y * in.width + x] = level * 0x010101;
            }
        }
    }

    public static void main(String[] args) throws Exception {
        BufferedImage image = args.length == 2 && new File(args[0]).canRead() ? ImageIO.read(new File(args[0])) : null;
        if (image == null) {
            System.err.println("Usage: ImageFilter PICTURE OUTPUT.png, where PICTURE is a PNG, JPEG, GIF or BMP file");
            System.exit(2);
        }
        int width = image.getWidth();
        int height = image.getHeight();
        int[] pixels = image.getRGB(0, 0, width, height, null, 0, width);
        int[] sketch = new int[pixels.length];
        Plane grey = new Plane(width, height);
        Plane smooth = new Plane(width, height);

        TaskGraph graph = new TaskGraph("sketch")
                .transferToDevice(DataTransferMode.FIRST_EXECUTION, pixels)
                .task("grey", ImageFilter::toGrey, pixels, grey)
                .task("blur", ImageFilter::blur, grey, smooth)
                .task("edges", ImageFilter::drawEdges, smooth, sketch)
                .transferToHost(DataTransferMode.EVERY_EXECUTION, sketch);
        try (TornadoExecutionPlan plan = new TornadoExecutionPlan(graph.snapshot())) {
            plan.execute();
        }

        BufferedImage result = new BufferedImage(width, height, BufferedImage.TYPE_INT_RGB);
        result.setRGB(0, 0, width, height, sketch, 0, width);
        ImageIO.write(result, "png", new File(args[1]));
        System.out.println("Wrote " + args[1]);
    }
}
