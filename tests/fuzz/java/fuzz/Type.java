package fuzz;

import java.util.List;

/** A numeric type, with the arrays of it that every generated task receives. */
enum Type {
    INT("int", List.of("ia.get(%s)", "ib[%s]", "bytes.get(%s)"), "io.get(%s)", "io.set(%s, %s);",
            "1", "0", "-1", "2", "3", "7", "31", "33", "255", "1000003", "Integer.MIN_VALUE", "Integer.MAX_VALUE"),
    LONG("long", List.of("(long) ib[%s]"), "lo[%s]", "lo[%s] = %s;",
            "1L", "0L", "-1L", "65L", "0x9E3779B97F4A7C15L", "Long.MIN_VALUE", "4294967296L"),
    FLOAT("float", List.of("fa.get(%s)", "fb[%s]"), "fo.get(%s)", "fo.set(%s, %s);",
            "1f", "0f", "-0f", "0.5f", "2f", "0.1f", "-3f", "1e-40f", "3e9f", "1.5f", "0.25f"),
    DOUBLE("double", List.of("da[%s]", "db.get(%s)"), "dd[%s]", "dd[%s] = %s;",
            "1.0", "0.0", "-0.0", "0.1", "4.0", "-7.5", "1e19", "0.5");

    final String keyword;
    final List<String> inputs;
    final List<String> literals;
    private final String outputRead;
    private final String outputWrite;

    Type(String keyword, List<String> inputs, String outputRead, String outputWrite, String... literals) {
        this.keyword = keyword;
        this.inputs = inputs;
        this.outputRead = outputRead;
        this.outputWrite = outputWrite;
        this.literals = List.of(literals);
    }

    boolean isInteger() {
        return this == INT || this == LONG;
    }

    String output(String index) {
        return outputRead.formatted(index);
    }

    String store(String index, String value) {
        return outputWrite.formatted(index, value) + "\n";
    }
}
