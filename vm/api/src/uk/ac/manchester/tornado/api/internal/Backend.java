package uk.ac.manchester.tornado.api.internal;

import java.util.List;
import java.util.stream.IntStream;
import uk.ac.manchester.tornado.api.TornadoBackend;
import uk.ac.manchester.tornado.api.common.TornadoDevice;
import uk.ac.manchester.tornado.api.enums.TornadoDeviceType;
import uk.ac.manchester.tornado.api.enums.TornadoVMBackendType;

/** One of the engine's back ends. */
record Backend(int kind) implements TornadoBackend {
    @Override
    public TornadoDevice getDefaultDevice() {
        return getDevice(0);
    }

    @Override
    public void setDefaultDevice(int index) {
        Engine.swapDevice(kind, index);
    }

    @Override
    public int getNumDevices() {
        return Engine.deviceCount(kind);
    }

    @Override
    public TornadoDevice getDevice(int index) {
        return Device.of(Engine.deviceAt(kind, index));
    }

    @Override
    public List<TornadoDevice> getAllDevices() {
        return IntStream.range(0, getNumDevices()).mapToObj(this::getDevice).toList();
    }

    @Override
    public TornadoDeviceType getTypeDefaultDevice() {
        return getDefaultDevice().getDeviceType();
    }

    @Override
    public String getName() {
        return Engine.backendName(kind);
    }

    @Override
    public int getNumPlatforms() {
        return (int) getAllDevices().stream().map(TornadoDevice::getPlatformName).distinct().count();
    }

    @Override
    public TornadoVMBackendType getBackendType() {
        return getDefaultDevice().getTornadoVMBackend();
    }

    @Override
    public String toString() {
        return getName();
    }
}
