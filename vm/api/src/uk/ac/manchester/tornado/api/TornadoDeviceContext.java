package uk.ac.manchester.tornado.api;

import uk.ac.manchester.tornado.api.memory.TornadoMemoryProvider;

/** A device's place among the others, and its memory. */
public interface TornadoDeviceContext {
    TornadoTargetDevice getDevice();

    TornadoMemoryProvider getMemoryManager();

    boolean isPlatformFPGA();

    boolean isPlatformXilinxFPGA();

    boolean isFP64Supported();

    int getDeviceIndex();

    int getDevicePlatform();

    String getDeviceName();

    int getDriverIndex();
}
