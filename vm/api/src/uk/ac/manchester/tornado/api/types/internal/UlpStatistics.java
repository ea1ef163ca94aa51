package uk.ac.manchester.tornado.api.types.internal;

import uk.ac.manchester.tornado.api.types.arrays.FloatArray;
import uk.ac.manchester.tornado.api.types.utils.FloatOps;
import uk.ac.manchester.tornado.api.types.utils.FloatingPointError;

/** Compares the leading elements of two arrays. */
public final class UlpStatistics {
    private UlpStatistics() {}

    public static FloatingPointError of(FloatArray values, FloatArray expected, int count) {
        double sum = 0;
        double sumOfSquares = 0;
        float least = Float.POSITIVE_INFINITY;
        float greatest = 0;
        int errors = 0;
        for (int i = 0; i < count; i++) {
            float distance = FloatOps.findMaxULP(values.get(i), expected.get(i));
            sum += distance;
            sumOfSquares += (double) distance * distance;
            least = Math.min(least, distance);
            greatest = Math.max(greatest, distance);
            errors += distance == 0 ? 0 : 1;
        }
        double mean = sum / count;
        double deviation = Math.sqrt(Math.max(0, sumOfSquares / count - mean * mean));
        return new FloatingPointError((float) mean, least, greatest, (float) deviation, errors);
    }
}
