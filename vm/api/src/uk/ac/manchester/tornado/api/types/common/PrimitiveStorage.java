package uk.ac.manchester.tornado.api.types.common;

import java.io.Serializable;
import java.nio.Buffer;

/** A fixed number of scalars that can be exchanged with a buffer. */
public interface PrimitiveStorage<T extends Buffer> extends Serializable {
    /** Copies the buffer's remaining scalars to the start of this object, and advances the buffer. */
    void loadFromBuffer(T buffer);

    /** Returns the scalars: a live view for a short vector, a copy for a container. */
    T asBuffer();

    /** Returns the number of scalars. */
    int size();
}
