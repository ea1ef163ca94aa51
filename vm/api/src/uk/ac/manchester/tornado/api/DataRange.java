package uk.ac.manchester.tornado.api;

import uk.ac.manchester.tornado.api.exceptions.TornadoRuntimeException;
import uk.ac.manchester.tornado.api.types.arrays.TornadoNativeArray;

/** Some elements of an array, for a partial download. A size of 0 stands for the array's length. */
public class DataRange {
    private final TornadoNativeArray array;
    private long first;
    private long size;
    private long offsetBytes;
    private long sizeBytes;

    public DataRange(TornadoNativeArray tornadoNativeArray) {
        array = tornadoNativeArray;
    }

    public DataRange withOffset(long offset) {
        first = offset;
        return this;
    }

    public DataRange withSize(long size) {
        this.size = size;
        return this;
    }

    /** Returns the offset in bytes, header included, as of the last {@link #materialize}. */
    public long getOffset() {
        return offsetBytes;
    }

    /** Returns the size in bytes, as of the last {@link #materialize}. */
    public long getPartialSize() {
        return sizeBytes;
    }

    public void materialize() {
        long count = size == 0 ? array.getSize() - first : size;
        if (first < 0 || count < 0 || count > array.getSize() - first) {
            throw new TornadoRuntimeException(
                    "A range of " + count + " elements at " + first + " is out of bounds for length "
                            + array.getSize());
        }
        offsetBytes = TornadoNativeArray.ARRAY_HEADER + first * array.getElementSize();
        sizeBytes = count * array.getElementSize();
    }

    public TornadoNativeArray getArray() {
        return array;
    }
}
