package uk.ac.manchester.tornado.api.common;

/** What a task does with an argument. */
public enum Access {
    NONE(0b00),
    READ_ONLY(0b01),
    WRITE_ONLY(0b10),
    READ_WRITE(0b11);

    /** Bit 0 stands for reading and bit 1 for writing. */
    public final byte position;

    Access(int position) {
        this.position = (byte) position;
    }

    /** Returns the constants, indexed by {@link #position}. */
    public static Access[] asArray() {
        return values();
    }
}
