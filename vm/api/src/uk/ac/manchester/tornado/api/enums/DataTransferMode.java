package uk.ac.manchester.tornado.api.enums;

/** When a graph copies an object between host and device. */
public class DataTransferMode {
    /** Upload once. For downloads, the same as {@link #EVERY_EXECUTION}. */
    public static final int FIRST_EXECUTION = 0;

    public static final int EVERY_EXECUTION = 1;

    /** Copy only when the program asks. */
    public static final int UNDER_DEMAND = 2;

    /** The name that {@link #UNDER_DEMAND} had in TornadoVM 1.0. */
    public static final int USER_DEFINED = UNDER_DEMAND;

    public DataTransferMode() {}
}
