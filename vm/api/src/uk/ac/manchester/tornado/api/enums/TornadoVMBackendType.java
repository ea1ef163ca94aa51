package uk.ac.manchester.tornado.api.enums;

/** The kind of code that a backend generates. */
public enum TornadoVMBackendType {
    OPENCL,
    METAL,
    PTX,
    CUDA,
    SPIRV,
    JAVA,
    VIRTUAL
}
