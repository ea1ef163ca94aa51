package uk.ac.manchester.tornado.api.internal;

import uk.ac.manchester.tornado.api.TornadoBackend;
import uk.ac.manchester.tornado.api.TornadoRuntime;
import uk.ac.manchester.tornado.api.common.TornadoDevice;
import uk.ac.manchester.tornado.api.enums.TornadoVMBackendType;
import uk.ac.manchester.tornado.api.exceptions.TornadoBackendNotFound;

/** The engine's list of back ends. */
public final class Backends implements TornadoRuntime {
    public static final Backends INSTANCE = new Backends();

    private Backends() {}

    @Override
    public TornadoBackend getBackend(int index) {
        Engine.load();
        return new Backend(Engine.backendAt(index));
    }

    @Override
    public void setDefaultBackend(int index) {
        Engine.load();
        Engine.swapBackend(index);
    }

    @Override
    public TornadoVMBackendType getBackendType(int index) {
        return getBackend(index).getBackendType();
    }

    @Override
    public <D extends TornadoBackend> D getBackend(Class<D> type) {
        return type.cast(getBackend(getBackendIndex(type)));
    }

    @Override
    public int getNumBackends() {
        Engine.load();
        return Engine.backendCount();
    }

    @Override
    public TornadoDevice getDefaultDevice() {
        Engine.load();
        return Device.of(Engine.defaultDevice());
    }

    @Override
    public <D extends TornadoBackend> int getBackendIndex(Class<D> driverClass) {
        if (!driverClass.isAssignableFrom(Backend.class)) {
            throw new TornadoBackendNotFound("No back end is a " + driverClass.getName());
        }
        return 0;
    }

    @Override
    public boolean isProfilerEnabled() {
        return Boolean.getBoolean("tornado.profiler");
    }

    @Override
    public boolean isPowerMonitoringEnabled() {
        return false;
    }

    @Override
    public long getPowerMetric() {
        return -1;
    }
}
