// Tables in which each cell needs its neighbours give Java's result, at sizes that leave parts of tiles over.
// expect: offload
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.*;

import java.util.*;
import uk.ac.manchester.tornado.api.*;

public class Alignments {
    static void common(byte[] a, byte[] b, int[][] table) {
        for (int i = 1; i <= a.length; i++)
            for (int j = 1; j <= b.length; j++)
                if (a[i - 1] == b[j - 1]) table[i][j] = table[i - 1][j - 1] + 1;
                else table[i][j] = Math.max(table[i - 1][j], table[i][j - 1]);
    }

    /** It reads its own element, older and later ones, and narrows what it stores. */
    static void smear(short[] cells, byte[] marks, int height, int width) {
        for (int i = 2; i < height - 1; i++)
            for (int j = 1; j < width - 1; j++) {
                int at = i * width + j;
                cells[at] = (short) (31 * cells[at - 1] + 7 * cells[at - 2 * width] + cells[at] - cells[at + 1] + cells[at + width]);
                if (cells[at] > 0) marks[at] = (byte) (marks[at - width] + 1);
            }
    }

    public static void main(String[] args) throws Exception {
        int height = 301, width = 278;
        Random random = new Random(1);
        byte[] a = new byte[height], b = new byte[width], marks = new byte[height * width], wantedMarks = marks.clone();
        short[] cells = new short[height * width];
        for (int i = 0; i < cells.length; i++) cells[i] = (short) random.nextInt();
        for (int i = 0; i < height; i++) a[i] = b[i * i % width] = (byte) random.nextInt(3);
        short[] wantedCells = cells.clone();
        int[][] table = new int[height + 1][width + 1], wantedTable = new int[height + 1][width + 1];
        common(a, b, wantedTable);
        smear(wantedCells, wantedMarks, height, width);
        try (var plan = new TornadoExecutionPlan(new TaskGraph("g").task("common", Alignments::common, a, b, table)
                .task("smear", Alignments::smear, cells, marks, height, width).transferToHost(EVERY_EXECUTION, table, cells, marks).snapshot())) {
            plan.execute();
        }
        boolean isRight = Arrays.deepEquals(table, wantedTable) && Arrays.equals(cells, wantedCells) && Arrays.equals(marks, wantedMarks);
        System.out.println(isRight ? "ok" : "wrong");
    }
}
