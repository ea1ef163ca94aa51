package datatypes;

import static datatypes.Checks.*;

import java.nio.FloatBuffer;
import uk.ac.manchester.tornado.api.math.TornadoMath;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;
import uk.ac.manchester.tornado.api.types.collections.*;
import uk.ac.manchester.tornado.api.types.images.*;
import uk.ac.manchester.tornado.api.types.matrix.*;
import uk.ac.manchester.tornado.api.types.utils.FloatingPointError;
import uk.ac.manchester.tornado.api.types.utils.VolumeOps;
import uk.ac.manchester.tornado.api.types.vectors.*;
import uk.ac.manchester.tornado.api.types.volumes.VolumeShort2;

final class ContainerChecks {
    private static FloatArray counting(int size) {
        FloatArray array = new FloatArray(size);
        for (int i = 0; i < size; i++) {
            array.set(i, i);
        }
        return array;
    }

    public static void packsLanesIntoTheAdoptedArray() {
        FloatArray array = counting(6);
        VectorFloat3 vector = new VectorFloat3(array);
        vector.set(0, new Float3(-7, -8, 9));
        equal(floats(-7, -8, 9, 3, 4, 5), array.toHeapArray());
        equal(ints(2, 6), ints(vector.getLength(), vector.size()));
        equal(floats(-7, -8, 5), vector.min().toArray());
        equal(floats(-4, -4, 14), vector.sum().toArray());
    }

    public static void indexesEachFamilyInItsOwnOrder() {
        equal(5f, new Matrix2DFloat(2, 3, counting(6)).get(1, 2));
        equal(5f, new ImageFloat(3, 2, counting(6)).get(2, 1));
        equal(21f, new Matrix3DFloat(2, 3, 4, counting(24)).get(1, 2, 1));
        equal(floats(84, 85, 86, 87), new Matrix3DFloat4(2, 3, 4, counting(96)).get(1, 2, 1).toArray());
        equal(6L, new Matrix3DLong(new long[][][] {{{1, 2, 3}}, {{4, 5, 6}}}).get(1, 0, 2));
        equal(floats(4, 5, 6), new ImageFloat3(new float[][] {{1, 2, 3}, {4, 5, 6}}).get(0, 1).toArray());
    }

    public static void rejectsImpossibleShapes() {
        fails(IllegalArgumentException.class, () -> new Matrix2DFloat(-2, -3));
        fails(IllegalArgumentException.class, () -> new Matrix2DFloat(65536, 65536));
        fails(IllegalArgumentException.class, () -> new ImageFloat4(2, 2, counting(15)));
        fails(IllegalArgumentException.class, () -> new Matrix2DInt(new int[][] {{1, 2}, {3}}));
        fails(IllegalArgumentException.class, () -> Matrix2DInt.transpose(new Matrix2DInt(2, 3)));
    }

    public static void multipliesTransposesAndCopiesLines() {
        Matrix2DInt a = new Matrix2DInt(new int[][] {{1, 2, 3}, {4, 5, 6}});
        equal(ints(4, 5, 6), a.row(1).getArray().toHeapArray());
        equal(ints(3, 6), a.column(2).getArray().toHeapArray());
        equal(ints(1, 5), a.diag().getArray().toHeapArray());
        Matrix2DInt product = new Matrix2DInt(2, 2);
        product.multiply(a, new Matrix2DInt(new int[][] {{1, 0}, {0, 1}, {1, 1}}));
        Matrix2DInt.transpose(product);
        equal(ints(4, 10, 5, 11), product.getArray().toHeapArray());
        fails(IllegalArgumentException.class, () -> product.multiply(product, product));
        equal(floats(2, 6, 10), TornadoMath.rotate(new Matrix4x4Float(counting(16)), new Float3(0, 0, 1)).toArray());
    }

    public static void exchangesBuffersAndCountsItsHeader() {
        Matrix2DFloat matrix = new Matrix2DFloat(2, 2);
        matrix.loadFromBuffer(FloatBuffer.wrap(floats(1, 2, 3, 4)));
        matrix.asBuffer().put(0, 9);
        matrix.duplicate().clear();
        equal("MatrixFloat <2 x 2>\n1.000 2.000\n3.000 4.000", matrix.toString());
        equal(32L, matrix.getNumBytesWithHeader());
        equal("VectorFloat4 <1000>", new VectorFloat4(1000).toString());
    }

    public static void summarizesAnImage() {
        ImageFloat image = new ImageFloat(new float[][] {{-2, -4, -4, -4}, {-5, -5, -7, -9}});
        equal(floats(-5, -9, -2, 2), floats(image.mean(), image.min(), image.max(), image.stdDev()));
        ImageFloat changed = image.duplicate();
        changed.set(0, 1, -5 + 8 * Math.ulp(5f));
        FloatingPointError error = changed.calculateULP(image);
        equal(floats(1, 0, 8), floats(error.getAverageUlp(), error.getMinUlp(), error.getMaxUlp()));
    }

    public static void interpolatesALinearFieldExactly() {
        VolumeShort2 volume = new VolumeShort2(6, 7, 8);
        for (int i = 0; i < 6 * 7 * 8; i++) {
            volume.getArray().set(2 * i, (short) (i % 6 + 10 * (i / 6 % 7) + 100 * (i / 42)));
        }
        Float3 extent = new Float3(12, 14, 16);
        Float3 point = new Float3(5.5f, 6, 9);
        near(2.25 + 25 + 400, VolumeOps.interp(volume, extent, point) * 32766, 1e-3);
        Float3 gradient = Float3.mult(VolumeOps.grad(volume, extent, point), 32766);
        near(0, Float3.length(Float3.sub(gradient, new Float3(2, 20, 200))), 1e-3);
        equal(0f, VolumeOps.interp(volume, extent, new Float3(-50, -50, -50)));
    }
}
