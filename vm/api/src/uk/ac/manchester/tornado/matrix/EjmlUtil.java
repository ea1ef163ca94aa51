package uk.ac.manchester.tornado.matrix;

import org.ejml.simple.SimpleMatrix;

import uk.ac.manchester.tornado.api.types.matrix.Matrix2DDouble;
import uk.ac.manchester.tornado.api.types.matrix.Matrix4x4Float;

/** Copies to and from EJML's matrices. Only a program that calls this class needs EJML, and brings its own. */
@SuppressWarnings("exports")
public final class EjmlUtil {
    static {
        // To require EJML's module would tie every program to it.
        try {
            EjmlUtil.class.getModule().addReads(Class.forName("org.ejml.simple.SimpleMatrix").getModule());
        } catch (ClassNotFoundException e) {
            throw new IllegalStateException("EjmlUtil needs ejml-simple on the class path", e);
        }
    }

    private EjmlUtil() {}

    /** A smaller matrix fills the top left corner. */
    public static Matrix4x4Float toMatrix4x4Float(SimpleMatrix matrix) {
        int rows = matrix.getMatrix().getNumRows();
        int columns = matrix.getMatrix().getNumCols();
        if (rows > 4 || columns > 4) {
            throw new IllegalArgumentException("A matrix of " + rows + " x " + columns + " does not fit into 4 x 4");
        }
        Matrix4x4Float copy = new Matrix4x4Float();
        for (int at = 0; at < rows * columns; at++) {
            copy.set(at / columns, at % columns, (float) matrix.get(at / columns, at % columns));
        }
        return copy;
    }

    public static SimpleMatrix toMatrix(Matrix4x4Float matrix) {
        return copyOf(4, 4, matrix::get);
    }

    public static SimpleMatrix toMatrix(Matrix2DDouble matrix) {
        return copyOf(matrix.getNumRows(), matrix.getNumColumns(), matrix::get);
    }

    private interface Elements {
        double at(int row, int column);
    }

    private static SimpleMatrix copyOf(int rows, int columns, Elements elements) {
        SimpleMatrix copy = new SimpleMatrix(rows, columns);
        for (int at = 0; at < rows * columns; at++) {
            copy.set(at / columns, at % columns, elements.at(at / columns, at % columns));
        }
        return copy;
    }
}
