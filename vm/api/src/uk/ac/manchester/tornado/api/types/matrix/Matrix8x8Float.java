package uk.ac.manchester.tornado.api.types.matrix;

/** An operand of the 8 x 8 calls of {@code KernelContext}. */
public final class Matrix8x8Float {
    public static final Class<Matrix8x8Float> TYPE = Matrix8x8Float.class;

    /** Row by row. */
    public final float[] values = new float[8 * 8];

    public Matrix8x8Float() {}

    public float get(int row, int column) {
        return values[row * 8 + column];
    }

    public void set(int row, int column, float value) {
        values[row * 8 + column] = value;
    }
}
