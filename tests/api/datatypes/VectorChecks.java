package datatypes;

import static datatypes.Checks.*;

import java.nio.FloatBuffer;
import uk.ac.manchester.tornado.api.types.vectors.*;

final class VectorChecks {
    public static void worksLaneByLane() {
        Float3 a = new Float3(1, 2, 3);
        equal(floats(9, 18, 27), Float3.sub(new Int3(10, 20, 30), a).toArray());
        equal(floats(0.5f, 1, 1.5f), Float3.scaleByInverse(a, 2).toArray());
        equal(floats(0, 0, 1), Float3.cross(new Float3(1, 0, 0), new Float3(0, 1, 0)).toArray());
        equal(14f, Float3.dot(a, a));
        equal(new byte[] {-128, 2, 3}, Byte3.inc(new Byte3((byte) 127, (byte) 1, (byte) 2), (byte) 1).toArray());
        equal(7f, Half2.highFloat(Half2.fma(Half2.fromFloats(0, 2), Half2.fromFloats(0, 3), Half2.fromFloats(0, 1))));
    }

    public static void foldsStartFromTheFirstLane() {
        equal(-1f, Float4.max(new Float4(-4, -1, -3, -2)));
        equal(1, Int2.min(new Int2(2, 1)));
        equal(1f, Float4.sum(new Float4(1e8f, 1, -1e8f, 1)));
    }

    public static void squareRootLeavesItsArgumentAlone() {
        Float8 squares = new Float8(1, 4, 9, 16, 25, 36, 49, 64);
        equal(floats(5, 6, 7, 8), Float8.sqrt(squares).getHigh().toArray());
        equal(floats(1, 4, 9, 16), squares.getLow().toArray());
    }

    public static void voidFormsWorkInPlace() {
        Double2 v = new Double2(-3, 9);
        Double2.clamp(v, 0, 4);
        equal(new double[] {0, 4}, v.toArray());
        Double2.normalise(v);
        Double2.add(v, v, v);
        equal(new double[] {0, 2}, v.toArray());
    }

    public static void exposesLiveLanesAndCopiesParts() {
        Float4 v = new Float4();
        v.loadFromBuffer(FloatBuffer.wrap(floats(1, 2, 3, 4)));
        v.asBuffer().put(3, 9);
        v.asFloat3().setX(7);
        v.duplicate().setY(7);
        equal(floats(1, 2, 3, 9), v.getArray());
        equal(4L, new Byte4().getNumBytes());
    }

    public static void printsWithoutLocale() {
        equal("{1.000,2.500}", new Float2(1, 2.5f).toString());
        equal("{ x=1      , y=2       }", new Int2(1, 2).toString());
        equal("{  1,  2}", new Short2((short) 1, (short) 2).toString());
        equal("{0,0,0,0,0,0,0,0}", new Int8().toString());
    }
}
