package uk.ac.manchester.tornado.api.types.utils;

import java.util.Locale;

/** How far a set of floats is from its reference, in ulps. */
public class FloatingPointError {
    private final float average;
    private final float min;
    private final float max;
    private final float stdDev;
    private final int errors;

    public FloatingPointError(float average, float min, float max, float stdDev, int errors) {
        this.average = average;
        this.min = min;
        this.max = max;
        this.stdDev = stdDev;
        this.errors = errors;
    }

    public FloatingPointError(float average, float min, float max, float stdDev) {
        this(average, min, max, stdDev, 0);
    }

    /** Returns how many values differ from their reference. */
    public float getErrors() {
        return errors;
    }

    public float getAverageUlp() {
        return average;
    }

    public float getMinUlp() {
        return min;
    }

    public float getMaxUlp() {
        return max;
    }

    public float getStdDevUlp() {
        return stdDev;
    }

    @Override
    public String toString() {
        return String.format(
                Locale.ROOT, "%d errors; ulps: mean=%f, sd=%f, min=%f, max=%f", errors, average, stdDev, min, max);
    }
}
