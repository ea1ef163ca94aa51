// Sequential loops around parallel ones whose lengths change from round to round, from very long to empty.
// expect: offload
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.EVERY_EXECUTION;

import java.util.Arrays;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.common.TornadoFunctions.Task2;

public class ShortRounds {
    static final int SIZE = 40_000;
    static final Checks CHECKS = new Checks();

    static void sieve(int[] lengths, int[] out) {
        for (int p = 2; p < 300; p++) {
            if (out[p] != 0) continue;
            for (@Parallel int k = 2; k <= (out.length - 1) / p; k++) out[k * p] = p;
        }
    }

    static void counted(int[] lengths, int[] out) {
        int total = 1;
        for (int round = 0; round < lengths.length; round++) {
            int length = lengths[round], sum = 0;
            for (@Parallel int i = 0; i < length; i++) out[i] = out[i] * 3 + total;
            for (@Parallel int i = 0; i < length; i++) sum += out[i];
            total = total * 31 + sum;
        }
        out[out.length - 1] = total;
    }

    static void chained(int[] lengths, int[] out) {
        int at = 0;
        while (lengths[at] != 0) {
            int length = lengths[at];
            for (@Parallel int i = 0; i < length; i++) out[i] += i ^ at;
            at += 1 + (out[0] & 1);
            if (at >= lengths.length) break;
        }
        out[out.length - 1] = at;
    }

    static void check(String name, Task2<int[], int[]> task, int[] lengths) throws Exception {
        int[] expected = new int[SIZE], actual = new int[SIZE];
        String thrown = "nothing", caught = "nothing";
        try {
            task.apply(lengths, expected);
        } catch (ArrayIndexOutOfBoundsException e) {
            thrown = e.getMessage();
            Arrays.fill(expected, 0);
        }
        try {
            Checks.run(new TaskGraph(name).transferToDevice(EVERY_EXECUTION, lengths, actual).task("t", task, lengths, actual)
                    .transferToHost(EVERY_EXECUTION, actual));
        } catch (ArrayIndexOutOfBoundsException e) {
            caught = e.getMessage();
        }
        CHECKS.check(name + " throws", new String[] {thrown}, new String[] {caught});
        CHECKS.check(name, expected, actual);
    }

    public static void main(String[] args) throws Exception {
        check("sieve", ShortRounds::sieve, new int[1]);
        for (int last : new int[] {5, 30_000, 0, SIZE + 1}) {
            int[] lengths = new int[40];
            Arrays.setAll(lengths, round -> round > 36 ? last : round % 9 < 2 ? 30_000 + round : round % 7 - 2 | 1);
            check("counted", ShortRounds::counted, lengths);
            check("chained", ShortRounds::chained, lengths);
        }
        CHECKS.finish();
    }
}
