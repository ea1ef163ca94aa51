package datatypes;

import static datatypes.Checks.equal;

import java.io.ByteArrayInputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.ejml.simple.SimpleMatrix;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;
import uk.ac.manchester.tornado.api.types.matrix.Matrix2DDouble;
import uk.ac.manchester.tornado.api.types.matrix.Matrix2DFloat;
import uk.ac.manchester.tornado.api.types.matrix.Matrix4x4Float;
import uk.ac.manchester.tornado.matrix.EjmlUtil;
import uk.ac.manchester.tornado.matrix.MatrixFloatOps;
import uk.ac.manchester.tornado.matrix.MatrixMath;
import uk.ac.manchester.tornado.matrix.SparseMatrixUtils;
import uk.ac.manchester.tornado.matrix.SparseMatrixUtils.CSRMatrix;

final class MatrixModuleChecks {
    private static final double[][] SYMMETRIC = {{4, 1, -2, 2}, {1, 2, 0, 1}, {-2, 0, 3, -2}, {2, 1, -2, -1}};

    public static void aMatrixTimesItsInverseIsTheIdentity() {
        Matrix4x4Float matrix = new Matrix4x4Float();
        Matrix4x4Float inverse = new Matrix4x4Float();
        Matrix4x4Float product = new Matrix4x4Float();
        MatrixFloatOps.inverse(inverse);
        equal(0f, inverse.get(0, 0));
        for (int i = 0; i < 16; i++) {
            matrix.set(i / 4, i % 4, (float) SYMMETRIC[i / 4][i % 4] + i % 3);
        }
        inverse.set(matrix);
        MatrixFloatOps.inverse(inverse);
        MatrixMath.sgemm(matrix, inverse, product);
        for (int i = 0; i < 16; i++) {
            equal(true, Math.abs(product.get(i / 4, i % 4) - (i % 5 == 0 ? 1 : 0)) < 1e-5);
        }
    }

    public static void copiesToAndFromEjml() {
        SimpleMatrix wide = EjmlUtil.toMatrix(new Matrix2DDouble(new double[][] {{1, 2, 3}, {4, 5, 6}}));
        equal(new double[] {1, 2, 3, 4, 5, 6}, wide.getDDRM().data);
        Matrix4x4Float corner = EjmlUtil.toMatrix4x4Float(wide);
        equal(new double[] {1, 2, 3, 0, 4, 5, 6, 0, 0, 0, 0, 0, 0, 0, 0, 0}, EjmlUtil.toMatrix(corner).getDDRM().data);
    }

    public static void multipliesVectors() {
        FloatArray x = FloatArray.fromElements(1, 10, 100);
        FloatArray y = new FloatArray(2);
        MatrixMath.multiply(y, new Matrix2DFloat(new float[][] {{1, 2, 3}, {4, 5, 6}}), x);
        equal(new float[] {321, 654}, y.toHeapArray());
        equal(new float[] {1, 100, 10_000}, MatrixMath.mult(x, x).toHeapArray());
        equal(10_101f, MatrixMath.dot(x, x));
    }

    public static void theTridiagonalFormGivesTheMatrixBack() {
        double[][] q = Arrays.stream(SYMMETRIC).map(double[]::clone).toArray(double[][]::new);
        double[] d = new double[4];
        double[] e = new double[4];
        MatrixMath.tred2(q, d, e, 4);
        for (int at = 0; at < 16; at++) {
            double[] row = q[at / 4];
            double[] column = q[at % 4];
            double sum = row[0] * d[0] * column[0];
            for (int k = 1; k < 4; k++) {
                sum += row[k] * d[k] * column[k] + e[k] * (row[k] * column[k - 1] + row[k - 1] * column[k]);
            }
            equal(true, Math.abs(sum - SYMMETRIC[at / 4][at % 4]) < 1e-12);
        }
    }

    public static void readsMatrixMarketFiles() {
        CSRMatrix<FloatArray> matrix =
                read("\uFEFF%%MatrixMarket Matrix coordinate real symmetric\r\n% note\r\n4 4 2\r\n3  1 2.5\r\n\r\n1 1 7\r\n");
        equal(new int[] {0, 2, 2, 3, 3}, matrix.rows.toHeapArray());
        equal(new int[] {0, 2, 0}, matrix.cols.toHeapArray());
        equal(new float[] {7, 2.5f, 2.5f}, matrix.vals.toHeapArray());
        String message = "";
        try {
            read("%%MatrixMarket matrix coordinate pattern general\n2 2 1\n3 1\n");
        } catch (IllegalArgumentException e) {
            message = e.getMessage();
        }
        equal("Line 3 of the matrix: the entry lies outside the matrix", message);
    }

    private static CSRMatrix<FloatArray> read(String text) {
        return SparseMatrixUtils.loadMatrixF(new ByteArrayInputStream(text.getBytes(StandardCharsets.UTF_8)));
    }
}
