import java.util.function.DoubleBinaryOperator;
import java.util.function.IntConsumer;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/** The loops of the Java baselines: on one thread, or as parallel streams. */
record Loops(boolean parallel) {
    interface Cell {
        void visit(int row, int column);
    }

    void each(int count, IntConsumer body) {
        range(count).forEach(body);
    }

    void each(int rows, int columns, Cell body) {
        each(rows, row -> {
            for (int column = 0; column < columns; column++) {
                body.visit(row, column);
            }
        });
    }

    double fold(int count, IntToDoubleFunction term, DoubleBinaryOperator combine) {
        return range(count).mapToDouble(term).reduce(0, combine);
    }

    private IntStream range(int count) {
        return parallel ? IntStream.range(0, count).parallel() : IntStream.range(0, count);
    }
}
