package uk.ac.manchester.tornado.runtime;

/** Libraries load this class by name to learn whether they can offload. */
public final class TornadoCoreRuntime {
    private TornadoCoreRuntime() {}
}
