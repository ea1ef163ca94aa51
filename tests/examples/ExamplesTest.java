import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;

import java.awt.image.BufferedImage;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.PrintStream;
import java.util.Arrays;
import java.util.SplittableRandom;
import javax.imageio.ImageIO;
import org.junit.After;
import org.junit.Before;
import org.junit.Test;
import uk.ac.manchester.tornado.api.types.collections.VectorFloat2;

/** Each example gives, offloaded, what its methods give as plain Java. */
public final class ExamplesTest {
    private final PrintStream console = System.out;
    private final ByteArrayOutputStream output = new ByteArrayOutputStream();

    @Before
    public void captureOutput() {
        System.setOut(new PrintStream(output, true));
    }

    @After
    public void restoreOutput() {
        System.setOut(console);
    }

    @Test
    public void saxpy() throws Exception {
        Saxpy.main(new String[0]);
        assertEquals("2 * 3 + 1 = 7.0\n", output.toString());
    }

    @Test
    public void mandelbrot() throws Exception {
        Mandelbrot.main(new String[0]);
        assertEquals(Mandelbrot.colour(1), ImageIO.read(new File("mandelbrot.png")).getRGB(0, 0) & 0xffffff);
    }

    @Test
    public void imageFilter() throws Exception {
        int width = 61;
        int height = 37;
        int[] pixels = new SplittableRandom(1).ints(width * height).map(pixel -> pixel & 0x3f3f3f).toArray();
        BufferedImage noise = new BufferedImage(width, height, BufferedImage.TYPE_INT_RGB);
        noise.setRGB(0, 0, width, height, pixels, 0, width);
        ImageIO.write(noise, "png", new File("noise.png"));
        ImageFilter.main(new String[] {"noise.png", "sketch.png"});

        ImageFilter.Plane grey = new ImageFilter.Plane(width, height);
        ImageFilter.Plane smooth = new ImageFilter.Plane(width, height);
        ImageFilter.toGrey(pixels, grey);
        ImageFilter.blur(grey, smooth);
        ImageFilter.drawEdges(smooth, pixels);
        int[] sketch = ImageIO.read(new File("sketch.png")).getRGB(0, 0, width, height, null, 0, width);
        assertArrayEquals(pixels, Arrays.stream(sketch).map(pixel -> pixel & 0xffffff).toArray());
    }

    @Test
    public void nBody() throws Exception {
        int stars = 101;
        NBody.main(new String[] {"101", "20"});

        VectorFloat2 positions = new VectorFloat2(stars);
        VectorFloat2 velocities = new VectorFloat2(stars);
        NBody.placeGalaxies(positions, velocities, stars);
        for (int step = 0; step < 20; step++) {
            NBody.accelerate(positions, velocities, stars);
            NBody.move(positions, velocities, stars);
        }
        String place = positions.get(0).getX() + ", " + positions.get(0).getY();
        assertEquals("Wrote nbody.png; the first star is at " + place + "\n", output.toString());
    }
}
