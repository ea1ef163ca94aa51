package uk.ac.manchester.tornado.cublas;

import java.util.Objects;
import uk.ac.manchester.tornado.cublas.enums.CuBlasMathMode;

/** The tuning of a cuBLAS task, for {@code LibraryTaskDescriptor.withTuning}. */
public final class CuBlasOptions {
    private CuBlasMathMode mathMode = CuBlasMathMode.CUBLAS_DEFAULT_MATH;
    private long workspaceBytes;

    public CuBlasOptions() {}

    static CuBlasOptions tf32() {
        return new CuBlasOptions().withMathMode(CuBlasMathMode.CUBLAS_TF32_TENSOR_OP_MATH);
    }

    public CuBlasOptions withMathMode(CuBlasMathMode mathMode) {
        this.mathMode = Objects.requireNonNull(mathMode, "mathMode");
        return this;
    }

    /** Asks for scratch memory on the device. Zero leaves it to the library. */
    public CuBlasOptions withWorkspace(long workspaceBytes) {
        if (workspaceBytes < 0) {
            throw new IllegalArgumentException("A workspace cannot have " + workspaceBytes + " bytes");
        }
        this.workspaceBytes = workspaceBytes;
        return this;
    }

    public CuBlasMathMode getMathMode() {
        return mathMode;
    }

    public long getWorkspaceBytes() {
        return workspaceBytes;
    }
}
