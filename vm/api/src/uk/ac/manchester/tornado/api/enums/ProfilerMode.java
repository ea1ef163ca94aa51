package uk.ac.manchester.tornado.api.enums;

/** Whether the profiler prints each execution's figures or only keeps them. */
public enum ProfilerMode {
    CONSOLE,
    SILENT
}
