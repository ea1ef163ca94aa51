import java.awt.image.BufferedImage;
import java.io.File;
import java.util.SplittableRandom;
import javax.imageio.ImageIO;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.TornadoExecutionResult;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.enums.DataTransferMode;
import uk.ac.manchester.tornado.api.types.collections.VectorFloat2;
import uk.ac.manchester.tornado.api.types.vectors.Float2;

/**
 * Lets two galaxies collide and draws nbody.png. The stars stay on the device until the last step.
 * Usage: {@code tornado NBody.java [stars [steps]]}
 */
public final class NBody {
    private static final float TIME_STEP = 0.02f;
    private static final int SIDE = 900;

    static void accelerate(VectorFloat2 positions, VectorFloat2 velocities, int stars) {
        for (@Parallel int i = 0; i < stars; i++) {
            Float2 pull = new Float2(0, 0);
            for (int j = 0; j < stars; j++) {
                Float2 towards = Float2.sub(positions.get(j), positions.get(i));
                float squared = Float2.dot(towards, towards) + 0.02f;
                pull = Float2.add(pull, Float2.mult(towards, 1 / (squared * (float) Math.sqrt(squared))));
            }
            velocities.set(i, Float2.add(velocities.get(i), Float2.mult(pull, TIME_STEP / stars)));
        }
    }

    static void move(VectorFloat2 positions, VectorFloat2 velocities, int stars) {
        for (@Parallel int i = 0; i < stars; i++) {
            positions.set(i, Float2.add(positions.get(i), Float2.mult(velocities.get(i), TIME_STEP)));
        }
    }

    public static void main(String[] args) throws Exception {
        int stars = args.length > 0 ? Integer.parseInt(args[0]) : 8000;
        int steps = args.length > 1 ? Integer.parseInt(args[1]) : 300;
        VectorFloat2 positions = new VectorFloat2(stars);
        VectorFloat2 velocities = new VectorFloat2(stars);
        placeGalaxies(positions, velocities, stars);

        TaskGraph graph = new TaskGraph("nbody")
                .transferToDevice(DataTransferMode.FIRST_EXECUTION, positions, velocities)
                .task("accelerate", NBody::accelerate, positions, velocities, stars)
                .task("move", NBody::move, positions, velocities, stars)
                .transferToHost(DataTransferMode.UNDER_DEMAND, positions);
        try (TornadoExecutionPlan plan = new TornadoExecutionPlan(graph.snapshot())) {
            TornadoExecutionResult result = plan.execute();
            for (int step = 1; step < steps; step++) {
                result = plan.execute();
            }
            result.transferToHost(positions);
        }
        ImageIO.write(draw(positions, stars), "png", new File("nbody.png"));
        System.out.println("Wrote nbody.png; the first star is at " + positions.get(0).getX() + ", " + positions.get(0).getY());
    }

    static void placeGalaxies(VectorFloat2 positions, VectorFloat2 velocities, int stars) {
        SplittableRandom random = new SplittableRandom(1);
        for (int i = 0; i < stars; i++) {
            float side = i % 2 == 0 ? 1 : -1;
            float radius = 0.8f * random.nextFloat();
            double angle = random.nextDouble(2 * Math.PI);
            Float2 outwards = new Float2((float) StrictMath.cos(angle), (float) StrictMath.sin(angle));
            float speed = 0.75f * radius / (radius + 0.15f);
            positions.set(i, Float2.add(new Float2(1.5f * side, 0.6f * side), Float2.mult(outwards, radius)));
            velocities.set(i, new Float2(-speed * outwards.getY() - 0.25f * side, speed * outwards.getX()));
        }
    }

    private static BufferedImage draw(VectorFloat2 positions, int stars) {
        BufferedImage image = new BufferedImage(SIDE, SIDE, BufferedImage.TYPE_INT_RGB);
        for (int i = 0; i < stars; i++) {
            int x = Math.round(SIDE * (0.5f + positions.get(i).getX() / 6));
            int y = Math.round(SIDE * (0.5f - positions.get(i).getY() / 6));
            if (x >= 0 && x < SIDE && y >= 0 && y < SIDE) {
                image.setRGB(x, y, i % 2 == 0 ? 0xffd080 : 0x90c8ff);
            }
        }
        return image;
    }
}
