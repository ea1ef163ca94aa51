package uk.ac.manchester.tornado.api;

/** How dynamic reconfiguration judges a device. */
public enum Policy {
    /** The fastest once compiled. */
    PERFORMANCE("Performance"),
    /** The fastest with compilation counted. */
    END_2_END("End_2_End"),
    /** The first to give a result. */
    LATENCY("Latency");

    private final String title;

    Policy(String title) {
        this.title = title;
    }

    @Override
    public String toString() {
        return title;
    }
}
