package uk.ac.manchester.tornado.api;

/** Whether the trials that pick a device run one after another or at once. */
public enum DRMode {
    SERIAL,
    PARALLEL
}
