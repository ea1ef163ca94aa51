package kernels;

import static kernels.Checks.same;

import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.ToLongFunction;
import uk.ac.manchester.tornado.api.types.vectors.Float4;
import uk.ac.manchester.tornado.api.types.vectors.Int8;

/** Objects that a task makes keep Java's identity and aliasing, although they exist only as values. */
final class SmallObjects {
    private SmallObjects() {}

    static final class Cell {
        int value;
        Cell next;

        Cell(int value) {
            this.value = value;
        }
    }

    sealed interface Shape {
        int area();

        default int doubled() {
            return 2 * area();
        }
    }

    record Square(int side) implements Shape {
        @Override
        public int area() {
            return side * side;
        }
    }

    record Box(int width, int height) implements Shape {
        @Override
        public int area() {
            return width * height;
        }
    }

    enum Colour {
        RED(3),
        GREEN(5) {
            @Override
            int mix(int x) {
                return -x;
            }
        },
        BLUE(7);

        final int weight;

        Colour(int weight) {
            this.weight = weight;
        }

        int mix(int x) {
            return x * weight;
        }
    }

    static void check() {
        same("alias chosen at run time", SmallObjects::chosenAlias);
        same("alias through a loop", SmallObjects::aliasThroughLoop);
        same("objects that trade places", SmallObjects::tradePlaces);
        same("best so far", SmallObjects::bestSoFar);
        same("short list", SmallObjects::shortList);
        same("array of objects", SmallObjects::arrayOfObjects);
        same("vector in a loop", SmallObjects::vectorInLoop);
        same("vectors handed down", SmallObjects::handedDown);
        same("wide vector by index", SmallObjects::wideVector);
        same("virtual calls", x -> shape(x).doubled() + (shape(x + 1) instanceof Box box ? box.height() : 0));
        same("patterns", x -> switch (shape(x)) {
            case Square(int side) when side > 10 -> side;
            case Square square -> -square.area();
            case Box(int width, int height) -> width - height;
        });
        same("record equality", x -> (shape(x).equals(shape(x & 15)) ? 1 : 0) + shape(x).hashCode());
        same("enums", SmallObjects::enums);
        same("lambdas", SmallObjects::lambdas);
        same("boxes", SmallObjects::boxes);
    }

    private static Shape shape(int x) {
        return x % 3 == 0 ? new Square(x) : new Box(x, x >> 2);
    }

    private static int chosenAlias(int x) {
        Cell a = new Cell(1);
        Cell b = new Cell(2);
        Cell c = x % 3 == 0 ? a : x % 3 == 1 ? b : new Cell(3);
        c.value += x;
        a.value *= 10;
        return a.value + 3 * b.value + 7 * c.value + (c == b ? 1000 : 0);
    }

    private static int aliasThroughLoop(int x) {
        Cell first = new Cell(x);
        Cell current = first;
        for (int i = 0; i < (x & 3); i++) {
            current.value += 5;
            current = new Cell(current.value * 2);
        }
        current.value++;
        return first.value * 31 + current.value + (first == current ? 1 : 0);
    }

    private static int tradePlaces(int x) {
        Cell a = new Cell(1);
        Cell b = new Cell(x);
        Cell kept = a;
        for (int i = 0; i < (x & 7); i++) {
            Cell spare = a;
            a = b;
            b = spare;
            a.value += 2 * b.value;
        }
        return a.value - 5 * b.value + kept.value;
    }

    private static int bestSoFar(int x) {
        Cell best = null;
        for (int i = 0; i < (x & 7); i++) {
            Cell candidate = new Cell(x * i % 11);
            if (best == null || candidate.value > best.value) {
                best = candidate;
            }
        }
        return best == null ? -99 : best.value;
    }

    private static int shortList(int x) {
        Cell head = null;
        for (int i = 0; i < 5; i++) {
            Cell cell = new Cell(x + i);
            cell.next = head;
            head = cell;
        }
        int sum = 0;
        for (Cell cell = head; cell != null; cell = cell.next) {
            sum = sum * 3 + cell.value;
        }
        return sum;
    }

    private static int arrayOfObjects(int x) {
        Cell[] cells = new Cell[6];
        for (int i = 0; i < cells.length; i++) {
            cells[i] = new Cell(x * i);
        }
        cells[x & 3].value += 9;
        cells[x >> 2 & 3] = cells[5];
        int sum = 0;
        for (Cell cell : cells) {
            sum = sum * 7 + cell.value++;
        }
        return sum;
    }

    private static int vectorInLoop(int x) {
        Float4 start = new Float4(1, 2, 3, x % 100);
        Float4 mix = start;
        for (int i = 0; i < (x & 7); i++) {
            mix = i % 2 == 0 ? Float4.add(mix, start) : Float4.mult(mix, 0.5f);
        }
        return (int) (16 * mix.get(x >> 3 & 3));
    }

    private static int handedDown(int x) {
        Float4 current = new Float4(x % 50, 1, 2, 3);
        Float4 previous = null;
        Float4 best = current;
        for (int i = 0; i < (x & 15); i++) {
            previous = current;
            if ((x >> i & 2) != 0) {
                current = Float4.sub(Float4.mult(best, 0.5f), previous);
            }
            if (current.getX() > best.getX()) {
                best = current;
            }
        }
        return (int) (64 * (best.getY() + 3 * current.getX() + (previous == null ? 0 : previous.getW())));
    }

    private static int wideVector(int x) {
        Int8 sum = new Int8();
        for (int i = 0; i < (x & 7); i++) {
            sum = Int8.add(sum, x);
            sum.set(i, i);
        }
        return sum.get(x >> 3 & 7);
    }

    private static int enums(int x) {
        Colour colour = Colour.values()[Math.floorMod(x, 3)];
        Colour other = x > 5 ? Colour.RED : Colour.BLUE;
        int code = switch (colour) {
            case RED -> 1;
            case GREEN -> 20;
            case BLUE -> 300;
        };
        return code + colour.mix(x) + other.ordinal() + (colour == other ? 4000 : 0);
    }

    private static int lambdas(int x) {
        IntUnaryOperator add = y -> y + x;
        IntUnaryOperator chosen = x > 0 ? add.andThen(Math::abs) : y -> y * 2;
        IntFunction<Square> make = Square::new;
        Function<Shape, Integer> area = Shape::area;
        ToLongFunction<Integer> widen = Long::valueOf;
        BiFunction<Integer, Integer, Integer> larger = Math::max;
        return chosen.applyAsInt(7) + area.apply(make.apply(x)) + (int) widen.applyAsLong(larger.apply(x, 3));
    }

    private static int boxes(int x) {
        Integer total = 0;
        for (int i = 0; i < (x & 3); i++) {
            total += x;
        }
        Number number = x % 2 == 0 ? (Number) total : (Number) (x * 0.25);
        Integer small = x & 63;
        return number.intValue() + (small == Integer.valueOf(5) ? 1 : 0) + (total.equals(x) ? 2 : 0);
    }
}
