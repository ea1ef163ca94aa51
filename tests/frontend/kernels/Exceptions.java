package kernels;

import static kernels.Checks.same;
import static kernels.Checks.throwsAlike;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Objects;
import java.util.function.IntUnaryOperator;
import kernels.SmallObjects.Cell;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;

public final class Exceptions {
    private static final int[] FEW = {1, 2, 3};
    private static final IntArray NATIVE = new IntArray(4);

    private Exceptions() {}

    /** An exception of the user's own. */
    public static final class TooLarge extends RuntimeException {
        private static final long serialVersionUID = 1;
        final int amount;

        public TooLarge(String message) {
            this(message, 0);
        }

        TooLarge(String message, int amount) {
            super(message);
            this.amount = amount;
        }
    }

    /** Its constructor changes the message, and takes no String alone. */
    private static final class BadRow extends IllegalStateException {
        private static final long serialVersionUID = 1;
        private final int row;
        private final double value;

        BadRow(String what, int row, double value, Throwable cause) {
            super("Bad " + what + " in row " + row, cause);
            this.row = row;
            this.value = value;
        }

        @Override
        public String toString() {
            return getMessage() + " " + row + " " + value + " " + getCause();
        }
    }

    private static int divideOrExplain(int x) {
        try {
            return 100 / x;
        } catch (ArithmeticException error) {
            throw new BadRow("{divisor}", x + 3, x - 0.5, error);
        }
    }

    private static void throwsAs(String name, String text, IntUnaryOperator function) {
        Checks.check(name, () -> {
            Throwable thrown = Checks.thrownBy(() -> Checks.execute(Checks::map, function, Checks.inputs(), null));
            if (!thrown.toString().equals(text)) {
                throw new AssertionError(thrown);
            }
        });
    }

    static void check() {
        throwsAs("own exception with fields and a cause", "Bad {divisor} in row 3 3 -0.5 java.lang.ArithmeticException: / by zero",
                Exceptions::divideOrExplain);
        throwsAs("text that cannot be made", "Bad ... in row -20 -20 1.0 null", x -> {
            throw new BadRow(Integer.toHexString(x), x, 1, null);
        });
        throwsAs("formatted in part", "java.lang.IllegalStateException: -20 is ...% of 2.5", x -> {
            throw new IllegalStateException("%d is %.2f%% of %s".formatted(x, x / 3.0, 2.5));
        });
        same("cause of a caught exception", x -> {
            try {
                return divideOrExplain(x);
            } catch (BadRow error) {
                return error.getCause() instanceof ArithmeticException ? -error.row : 0;
            }
        });
        throwsAlike("class without a plain constructor", true, x -> {
            throw new UncheckedIOException(new IOException("row " + x));
        });
        throwsAlike("message of the cause", true, x -> {
            try {
                return FEW[x];
            } catch (RuntimeException error) {
                throw new IllegalStateException(error);
            }
        });
        Checks.same("rethrown past a wider handler", x -> {
            try {
                try {
                    return 100 / (x & 3);
                } catch (ArithmeticException e) {
                    throw e;
                } catch (RuntimeException e) {
                    return -1;
                }
            } catch (ArithmeticException e) {
                return -2;
            }
        });
        throwsAlike("array index", true, x -> FEW[x]);
        throwsAlike("native array index", true, x -> NATIVE.get(x + 20));
        throwsAlike("private array index", true, x -> new int[] {1, 2}[x + 20]);
        throwsAlike("zero divisor", true, x -> (int) (5L % x));
        throwsAlike("negative size", true, x -> new int[x % 50].length);
        throwsAlike("null", false, x -> (x > 3 ? null : new Cell(x)).value);
        throwsAlike("cast", false, x -> (Integer) (x > 3 ? (Object) 1.5 : (Object) x));
        throwsAlike("overflow", true, x -> Math.multiplyExact(x, x));
        throwsAlike("required object", true, x -> Objects.requireNonNull(x > 3 ? null : FEW, "no table")[0]);
        throwsAlike("message with details", true, Exceptions::withDetails);
        throwsAlike("assertion", true, x -> {
            assert x < 9 && x != 4 : "bad " + x;
            return x;
        });
        throwsAlike("message that needs the host", false, Exceptions::formatted);
        throwsAlike("through finally", true, x -> {
            try {
                return 100 / x;
            } finally {
                FEW[0] = 1;
            }
        });
        same("catch in a caller", Exceptions::catchInCaller);
        same("catch in a loop", Exceptions::catchInLoop);
        same("record pattern within a try", x -> {
            try {
                return switch (x > 3 ? new Boxed(x) : (Object) x) {
                    case Boxed(int value) -> FEW[value % 5];
                    default -> -1;
                };
            } catch (IndexOutOfBoundsException e) {
                return 7;
            }
        });
        throwsAlike("formatted message past another catch", false, x -> {
            try {
                return 100 / formatted(x);
            } catch (ArithmeticException e) {
                return 0;
            }
        });
        for (int first : new int[] {5, 6}) {
            throwsAlike("one of two formatted exceptions", false, x -> x < first ? x : throwEither(x));
        }
        throwsAlike("one message for two exceptions", false, x -> {
            if (x > 5) {
                String message = String.format("%08x", x);
                throw x % 2 == 0 ? new TooLarge(message) : new IllegalStateException(message);
            }
            return x;
        });
        Checks.refused("reading a message with a gap", x -> {
            try {
                return withGap(x);
            } catch (TooLarge e) {
                return e.getMessage().length();
            }
        }, "[string]");
    }

    private record Boxed(int value) {}

    private static int formatted(int x) {
        if (x == 5) {
            throw new IllegalStateException(String.format("%08x", x));
        }
        return x;
    }

    private static int throwEither(int x) {
        if (x % 2 == 0) {
            throw new TooLarge(String.format("%08x", x));
        }
        throw new IllegalStateException(String.format("%08x", x));
    }

    private static int withGap(int x) {
        if (x > 30) {
            throw new TooLarge("table " + FEW);
        }
        return x;
    }

    private static int withDetails(int x) {
        if (x > 30) {
            throw new TooLarge("{" + x + "} " + (char) ('A' + x % 26) + " " + (x > 0) + " " + x * 3_000_000_000L + " " + x / 2f);
        }
        return x;
    }

    private static int limit(int x) {
        if (x > 30) {
            throw new TooLarge("too large", x - 30);
        }
        return FEW[x & 3] / (x % 5);
    }

    private static int catchInCaller(int x) {
        int stage = 1;
        try {
            try {
                stage = limit(x);
                stage += limit(x + 1);
            } catch (TooLarge e) {
                return e.amount + stage;
            } finally {
                stage *= 2;
            }
        } catch (IndexOutOfBoundsException | ArithmeticException e) {
            stage += e instanceof ArithmeticException ? 1000 : 2000;
        }
        return stage;
    }

    private static int catchInLoop(int x) {
        int sum = 0;
        for (int i = 0; i < 6; i++) {
            try {
                sum += limit(x + i);
            } catch (ArithmeticException e) {
                continue;
            } catch (RuntimeException e) {
                if (i > 2) {
                    break;
                }
            }
            sum *= 3;
        }
        return sum;
    }
}
