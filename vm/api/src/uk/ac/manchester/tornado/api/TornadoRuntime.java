package uk.ac.manchester.tornado.api;

import uk.ac.manchester.tornado.api.common.TornadoDevice;
import uk.ac.manchester.tornado.api.enums.TornadoVMBackendType;

/** The back ends that have devices, numbered from 0. */
public interface TornadoRuntime {
    TornadoBackend getBackend(int index);

    /** Swaps the back end at {@code index} with the first. */
    void setDefaultBackend(int index);

    TornadoVMBackendType getBackendType(int index);

    <D extends TornadoBackend> D getBackend(Class<D> type);

    int getNumBackends();

    TornadoDevice getDefaultDevice();

    <D extends TornadoBackend> int getBackendIndex(Class<D> driverClass);

    boolean isProfilerEnabled();

    boolean isPowerMonitoringEnabled();

    /** Returns -1, for there is no power meter. */
    long getPowerMetric();
}
