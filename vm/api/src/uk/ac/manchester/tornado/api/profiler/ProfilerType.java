package uk.ac.manchester.tornado.api.profiler;

/** The keys of the profiler's JSON. */
public enum ProfilerType {
    METHOD("Method of the task"),
    IP("Address of the host"),
    TOTAL_DISPATCH_KERNEL_TIME("Time to submit kernels"),
    TOTAL_DISPATCH_DATA_TRANSFERS_TIME("Time to submit transfers"),
    COPY_IN_TIME("Upload time"),
    COPY_OUT_TIME("Download time"),
    COPY_OUT_TIME_SYNC("Time of downloads on demand"),
    COPY_OUT_SIZE_BYTES_SYNC("Bytes downloaded on demand"),
    DEVICE_ID("Index of the device"),
    DEVICE("Name of the device"),
    ALLOCATION_BYTES("Bytes allocated on the device"),
    TOTAL_COPY_IN_SIZE_BYTES("Bytes uploaded"),
    TOTAL_COPY_OUT_SIZE_BYTES("Bytes downloaded"),
    TASK_COMPILE_DRIVER_TIME("Driver's compile time for the task"),
    TASK_COMPILE_GRAAL_TIME("Optimization time for the task"),
    TASK_CODE_GENERATION_TIME("Code generation time for the task"),
    TASK_KERNEL_TIME("Kernel time of the task"),
    TOTAL_BYTE_CODE_GENERATION("Time to generate the graph's bytecode"),
    TOTAL_DRIVER_COMPILE_TIME("Driver's compile time"),
    TOTAL_GRAAL_COMPILE_TIME("Optimization time"),
    TOTAL_CODE_GENERATION_TIME("Code generation time"),
    TOTAL_KERNEL_TIME("Kernel time"),
    TOTAL_TASK_GRAPH_TIME("Time of the whole graph"),
    POWER_USAGE_mW("Power of the device in milliwatts"),
    SYSTEM_POWER_CONSUMPTION_W("Power of the system in watts"),
    SYSTEM_VOLTAGE_V("Voltage of the system in volts"),
    SYSTEM_CURRENT_A("Current of the system in amperes"),
    BACKEND("Backend of the device");

    private final String description;

    ProfilerType(String description) {
        this.description = description;
    }

    public String getDescription() {
        return description;
    }
}
