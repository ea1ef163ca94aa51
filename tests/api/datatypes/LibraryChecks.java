package datatypes;

import static datatypes.Checks.*;

import java.util.Collections;
import java.util.List;
import uk.ac.manchester.tornado.api.common.Access;
import uk.ac.manchester.tornado.api.common.LibraryTaskDescriptor;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;
import uk.ac.manchester.tornado.cublas.CuBlas;
import uk.ac.manchester.tornado.cublas.CuBlasOptions;
import uk.ac.manchester.tornado.cufft.CuFft;

final class LibraryChecks {
    private static final FloatArray IN = new FloatArray(8);
    private static final FloatArray OUT = new FloatArray(8);

    public static void passesNameAndArgumentsOn() {
        LibraryTaskDescriptor task = CuFft.cufftForwardC2C(IN, OUT, 4, 1);
        equal("nvidia/cufft", task.getLibraryName());
        equal("cufftForwardC2C", task.getFunctionName());
        equal(new Object[] {IN, OUT, 4, 1}, task.getParameters());
        equal(new Access[] {Access.READ_ONLY, Access.WRITE_ONLY, Access.READ_ONLY, Access.READ_ONLY}, task.getAccess());
    }

    public static void readsTheOutputOnlyIfBetaCounts() {
        for (float beta : floats(0, 1)) {
            Access[] access = CuBlas.cublasSgemm(0, 0, 2, 2, 2, 1, IN, 2, IN, 2, beta, OUT, 2).getAccess();
            equal(beta == 0 ? Access.WRITE_ONLY : Access.READ_WRITE, access[11]);
            equal(12, Collections.frequency(List.of(access), Access.READ_ONLY));
        }
    }

    public static void tf32IsATunedSgemm() {
        LibraryTaskDescriptor task = CuBlas.cublasSgemmTF32(0, 0, 2, 2, 2, 1, IN, 2, IN, 2, 0, OUT, 2);
        equal("cublasSgemm", task.getFunctionName());
        equal(3, ((CuBlasOptions) task.getTuning()).getMathMode().value());
    }
}
