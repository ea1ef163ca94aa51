package uk.ac.manchester.tornado.api.memory;

/** A device's memory. */
public interface TornadoMemoryProvider {
    /** Returns how many bytes plans may allocate: {@code tornado.device.memory} if it is set, else all. */
    long getHeapSize();
}
