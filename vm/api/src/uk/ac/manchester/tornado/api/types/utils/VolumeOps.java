package uk.ac.manchester.tornado.api.types.utils;

import uk.ac.manchester.tornado.api.math.TornadoMath;
import uk.ac.manchester.tornado.api.types.vectors.Float3;
import uk.ac.manchester.tornado.api.types.volumes.VolumeShort2;

/**
 * Samples the distance field in lane X of a volume. {@code extent} is the volume's size in the units of {@code point}.
 * Points beyond the edge see the nearest voxels.
 */
public class VolumeOps {
    /** A distance of 1 is stored as 32766. */
    private static final float DISTANCE_PER_UNIT = 0.00003051944088f;

    public VolumeOps() {}

    public static float vs(VolumeShort2 volume, int x, int y, int z) {
        return volume.get(x, y, z).getX();
    }

    public static float vs1(int x, int y, int z, VolumeShort2 volume) {
        return vs(volume, x, y, z);
    }

    /** Interpolates trilinearly. */
    public static float interp(VolumeShort2 volume, Float3 extent, Float3 point) {
        return blend(volume, toVoxels(volume, extent, point), 0, 0, 0) * DISTANCE_PER_UNIT;
    }

    /** Interpolates the central differences along each axis. */
    public static Float3 grad(VolumeShort2 volume, Float3 extent, Float3 point) {
        Float3 at = toVoxels(volume, extent, point);
        Float3 differences = new Float3(
                blend(volume, at, 1, 0, 0) - blend(volume, at, -1, 0, 0),
                blend(volume, at, 0, 1, 0) - blend(volume, at, 0, -1, 0),
                blend(volume, at, 0, 0, 1) - blend(volume, at, 0, 0, -1));
        return Float3.mult(Float3.mult(differences, Float3.div(extent, sizeOf(volume))), 0.5f * DISTANCE_PER_UNIT);
    }

    private static Float3 sizeOf(VolumeShort2 volume) {
        return new Float3(volume.X(), volume.Y(), volume.Z());
    }

    private static Float3 toVoxels(VolumeShort2 volume, Float3 extent, Float3 point) {
        return Float3.sub(Float3.div(Float3.mult(point, sizeOf(volume)), extent), 0.5f);
    }

    /** Blends the eight voxels around a position that is moved by whole voxels. */
    private static float blend(VolumeShort2 volume, Float3 at, int dx, int dy, int dz) {
        Float3 corner = Float3.floor(at);
        Float3 weight = Float3.sub(at, corner);
        int x = (int) corner.getX() + dx;
        int y = (int) corner.getY() + dy;
        int z = (int) corner.getZ() + dz;
        return mix(blendPlane(volume, x, y, z, weight), blendPlane(volume, x, y, z + 1, weight), weight.getZ());
    }

    private static float blendPlane(VolumeShort2 volume, int x, int y, int z, Float3 weight) {
        float low = mix(nearest(volume, x, y, z), nearest(volume, x + 1, y, z), weight.getX());
        float high = mix(nearest(volume, x, y + 1, z), nearest(volume, x + 1, y + 1, z), weight.getX());
        return mix(low, high, weight.getY());
    }

    private static float nearest(VolumeShort2 volume, int x, int y, int z) {
        return vs(
                volume,
                TornadoMath.clamp(x, 0, volume.X() - 1),
                TornadoMath.clamp(y, 0, volume.Y() - 1),
                TornadoMath.clamp(z, 0, volume.Z() - 1));
    }

    private static float mix(float low, float high, float weight) {
        return low * (1 - weight) + high * weight;
    }
}
