package uk.ac.manchester.tornado.api;

import uk.ac.manchester.tornado.api.types.HalfFloat;
import uk.ac.manchester.tornado.api.types.arrays.DoubleArray;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;
import uk.ac.manchester.tornado.api.types.arrays.LongArray;
import uk.ac.manchester.tornado.api.types.vectors.Half2;

/**
 * What the threads of a work-group do together. A local array is shared by the group, starts with unspecified contents
 * and needs a size that is known when the task is compiled.
 */
public interface ExecutionContext {
    /** Waits for the group's threads, and orders their accesses to local arrays. */
    void localBarrier();

    /** Waits for the group's threads, not for other groups, and orders their accesses to the task's arguments. */
    void globalBarrier();

    byte[] allocateByteLocalArray(int size);

    int[] allocateIntLocalArray(int size);

    long[] allocateLongLocalArray(int size);

    float[] allocateFloatLocalArray(int size);

    double[] allocateDoubleLocalArray(int size);

    HalfFloat[] allocateHalfFloatLocalArray(int size);

    Half2[] allocateHalf2LocalArray(int size);

    void atomicAdd(IntArray array, int index, int value);

    void atomicAdd(int[] array, int index, int value);

    void atomicAdd(LongArray array, int index, long value);

    void atomicAdd(FloatArray array, int index, float value);

    void atomicAdd(DoubleArray array, int index, double value);
}
