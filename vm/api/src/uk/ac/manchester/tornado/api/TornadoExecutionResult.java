package uk.ac.manchester.tornado.api;

import uk.ac.manchester.tornado.api.types.arrays.TornadoNativeArray;

/** A finished execution. It describes, and downloads from, the graphs that its plan has selected now. */
public class TornadoExecutionResult {
    private final TornadoExecutionPlan plan;
    private final CallTrace trace;

    TornadoExecutionResult(TornadoExecutionPlan plan, CallTrace trace) {
        this.plan = plan;
        this.trace = trace;
    }

    public TornadoProfilerResult getProfilerResult() {
        return new TornadoProfilerResult(plan, trace);
    }

    public TornadoExecutionResult transferToHost(Object... objects) {
        for (Object object : objects) {
            plan.handle.download(plan.selected(), object, 0, -1);
        }
        return this;
    }

    public TornadoExecutionResult transferToHost(DataRange dataRange) {
        dataRange.materialize();
        long offset = dataRange.getOffset() - TornadoNativeArray.ARRAY_HEADER;
        plan.handle.download(plan.selected(), dataRange.getArray(), offset, dataRange.getPartialSize());
        return this;
    }

    /** Returns true, because {@code execute()} returns only when all is done. */
    public boolean isReady() {
        return true;
    }
}
