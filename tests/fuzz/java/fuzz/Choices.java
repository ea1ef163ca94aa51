package fuzz;

import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;

/**
 * The random decisions behind one task. Every expression and statement is a numbered part that can be left out
 * without disturbing the others, which is how a failing task shrinks.
 */
final class Choices {
    private final SplittableRandom random;
    private final Set<Integer> dropped;
    private int parts;
    private int names;

    Choices(long seed, Set<Integer> dropped) {
        this.random = new SplittableRandom(seed);
        this.dropped = dropped;
    }

    int below(int bound) {
        return random.nextInt(bound);
    }

    boolean oneIn(int n) {
        return below(n) == 0;
    }

    String oneOf(String... options) {
        return options[below(options.length)];
    }

    <T> T oneOf(List<T> options) {
        return options.get(below(options.size()));
    }

    String freshName() {
        return "v" + names++;
    }

    /** Parts are numbered as they are finished, so the later ones are the larger. */
    String part(String text, String simplest) {
        return dropped.contains(parts++) ? simplest : text;
    }

    int partCount() {
        return parts;
    }
}
