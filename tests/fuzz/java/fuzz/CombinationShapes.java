package fuzz;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Many short chains of machine operations, each with a result of its own. The compilers of devices merge such
 * neighbours into one instruction, and large expressions would hide a wrong merge.
 */
final class CombinationShapes extends Shapes {
    private static final int CHAINS = 48;
    // A is the chain so far, B and C are any earlier values, and T is the type.
    private static final List<String> OF_ALL = List.of("-A", "Math.abs(A)", "A + B", "A - B", "B - A", "A * B", "Math.min(A, B)", "Math.max(A, B)",
            "Math.min(B, A)", "Math.max(B, A)", "A < B ? A : B", "A > B ? A : B", "A < B ? B : C", "A == B ? C : A", "A >= 0 ? B : C", "B != C ? A : 0",
            "A <= B ? 1 : 0", "A > B && A < C ? A : C", "Math.max(A, 0)", "(T) (int) A", "(T) (long) A", "(T) (float) A", "(T) (byte) A", "(T) (char) A",
            "(T) (double) A", "(int) A < (int) B ? B : C", "(float) A <= (float) B ? -1 : 0", "A < B ^ B <= C ? A : C", "A > 0 ? A : -A", "A <= 0 ? B : A",
            "A < B ? 0 : A - B", "A * 2", "A * -1", "(T) Math.signum((float) A)");
    private static final List<String> OF_INTEGERS = List.of("~A", "A & B", "A | B", "A ^ B", "A << B", "A >> B", "A >>> B", "B << A", "B >>> A", "A << 8",
            "A >> 16", "A >>> 24", "A >> 31", "A & 255", "A & 0xff00", "(T) (short) A", "A / 4", "A % 8", "A / 7", "A % 10", "A / (B | 1)", "B % (A | 1)",
            "(T) Long.bitCount(A)", "(T) Integer.numberOfLeadingZeros((int) A)", "(T) Integer.rotateLeft((int) A, (int) B)",
            "(T) ((long) A * B >> 32)", "Long.compareUnsigned(A, B) < 0 ? A : B", "Math.min(A, 255)", "(T) ((A & 0xffffffffL) * (B & 0xffffffffL) >>> 32)",
            "(T) Math.multiplyHigh(A, B)", "(T) (A & 0xffffffffL)", "A << 3", "(T) ((long) A * B >> 20)", "(T) ((short) A * (short) B >> 15)",
            "(T) ((long) (short) A * (short) B >> 20)", "Math.clamp(A, -32768, 32767)", "Math.clamp(A, 0, 255)", "(A + B + 1) >> 1",
            "A & 0xffff", "A & 1", "(T) Integer.reverseBytes((int) A)",
            "(T) Long.numberOfTrailingZeros(A)", "(T) Integer.divideUnsigned((int) A, 10)", "(A & B) != 0 ? B : C");
    private static final List<String> OF_FLOATS = List.of("A / B", "B / A", "Math.fma(A, B, C)", "Math.fma(B, C, A)", "(T) Math.sqrt(A)", "(T) Math.floor(A)",
            "(T) Math.rint(A)", "(T) Math.round(A)", "Math.min(A, 1)", "!(A < B) ? B : C", "A != A ? B : A", "(T) (A * 0.1)",
            "(T) Float.float16ToFloat(Float.floatToFloat16((float) A))");

    CombinationShapes(Statements statements) {
        super(statements);
    }

    @Override
    Map<String, Supplier<Body>> byName() {
        return Map.of("chains", () -> Body.of(chains()));
    }

    private String chains() {
        StringBuilder body = new StringBuilder();
        for (int chain = 0; chain < CHAINS; chain++) {
            body.append(choose.part("{\n" + chain(chain) + "}\n", ""));
        }
        return "int count = ib.length / " + CHAINS + ";\n" + parallel("i", "0", "count", body.toString());
    }

    private String chain(int number) {
        List<String> values = new ArrayList<>();
        StringBuilder text = new StringBuilder();
        for (int leaf = 0; leaf < 3; leaf++) {
            values.add("x" + leaf);
            text.append("%s x%d = %s;\n".formatted(type.keyword, leaf, input((number + leaf) % CHAINS + " * count + i")));
        }
        values.set(2, choose.oneIn(4) ? "(%s) %s".formatted(type.keyword, choose.oneOf("k", "s", "i")) : "x2");
        StringBuilder steps = new StringBuilder();
        String last = "x0", operation = operation();
        for (int step = 2 + choose.below(3); step > 0; step--) {
            operation = choose.oneIn(5) ? operation : operation();
            String second = choose.oneIn(5) ? "(" + choose.oneOf(type.literals) + ")" : choose.oneOf(values);
            String filled = operation.replace("(T)", "(" + type.keyword + ")").replaceAll("\\bA\\b", last).replaceAll("\\bB\\b", second)
                    .replaceAll("\\bC\\b", choose.oneOf(values));
            last = "t" + step;
            values.add(last);
            steps.append("%s %s = %s;\n".formatted(type.keyword, last, filled));
        }
        steps.append("x0 = " + last + ";\n");
        text.append(choose.oneIn(12) ? serial("l", "0", choose.oneOf("3", "k % 8 + 17"), steps.toString()) : steps);
        String place = number + " * count + i";
        return text + (type == Type.INT && choose.oneIn(3) ? "shorts[" + place + "] = (short) x0;\n" : type.store(place, "x0"));
    }

    private String operation() {
        return choose.oneOf(choose.oneIn(2) ? OF_ALL : type.isInteger() ? OF_INTEGERS : OF_FLOATS);
    }

    /** The bits of a float reach the whole range of an integer. */
    private String input(String index) {
        if (!type.isInteger() || choose.oneIn(2)) {
            return expressions.input(type, index);
        }
        if (choose.oneIn(3)) {
            return choose.oneOf("(short) ", "(char) ", "255 & ") + expressions.input(Type.INT, index) + choose.oneOf("", " * 77");
        }
        return (type == Type.INT ? "Float.floatToRawIntBits(fb[%s])" : "Double.doubleToRawLongBits(da[%s])").formatted(index);
    }
}
