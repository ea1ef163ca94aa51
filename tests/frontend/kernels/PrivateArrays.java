package kernels;

import static kernels.Checks.same;

import java.util.Arrays;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.types.arrays.CharArray;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;

final class PrivateArrays {
    private PrivateArrays() {}

    private static int swapRows(int x) {
        int[][] rows = new int[5][3 + (x & 1)];
        for (int i = 0; i < 9; i++) {
            int other = (x >>> i) % 5;
            int[] row = rows[other];
            rows[other] = rows[i % 5];
            rows[i % 5] = row;
            row[i % 3] += i + rows[0][1];
        }
        return 31 * Arrays.hashCode(rows[1]) + Arrays.hashCode(rows[4]);
    }

    static void check() {
        same("rows that change places", x -> swapRows(x & Integer.MAX_VALUE));
        same("insertion sort", PrivateArrays::insertionSort);
        same("length known at run time", x -> digest(squares(x, 1 + (x & 31))));
        same("array from either branch", x -> digest(x > 0 ? squares(x, 70) : squares(x, 9)));
        same("length from either branch", x -> (x > 0 ? new int[(x & 7) + 1] : new int[(x & 3) + 70]).length);
        same("box from either branch", x -> {
            int[][][] box = x > 0 ? new int[2][(x & 1) + 2][(x & 3) + 1] : new int[3][2][2];
            box[1][1][0] = x;
            return digest(box[x & 1][1]);
        });
        same("array replaced in a loop", PrivateArrays::replacedInLoop);
        same("matrix", PrivateArrays::matrix);
        same("narrow elements", PrivateArrays::narrowElements);
        same("bulk operations", PrivateArrays::bulk);
        same("library sort", PrivateArrays::librarySort);
        same("native arrays", PrivateArrays::nativeArrays);
        same("scratch made before the loop", () -> new int[] {7}, PrivateArrays::sharedScratch);
    }

    private static void sharedScratch(int[] seed, int[] values) {
        int[] scratch = new int[90];
        for (@Parallel int i = 0; i < values.length; i++) {
            for (int j = 0; j < scratch.length; j++) {
                scratch[j] = values[i] * j + seed[0];
            }
            values[i] = digest(scratch);
        }
    }

    private static int[] squares(int x, int length) {
        int[] values = new int[length];
        for (int i = 0; i < length; i++) {
            values[i] += (x + i) * (x + i) % 97;
        }
        return values;
    }

    private static int digest(int[] values) {
        int hash = values.length;
        for (int value : values) {
            hash = hash * 31 + value;
        }
        return hash;
    }

    private static int insertionSort(int x) {
        int[] values = squares(x, 9);
        for (int i = 1; i < values.length; i++) {
            int value = values[i];
            int j = i;
            for (; j > 0 && values[j - 1] > value; j--) {
                values[j] = values[j - 1];
            }
            values[j] = value;
        }
        return digest(values);
    }

    private static int librarySort(int x) {
        float[] window = {x, Float.NaN, 0f, -0f, -x, 7.5f, x % 13, Float.NEGATIVE_INFINITY, -3f};
        Arrays.sort(window);
        char[] letters = {(char) x, 'q', (char) (x >> 8)};
        Arrays.sort(letters);
        int[] many = squares(x, 45);
        Arrays.sort(many, x & 3, 4 + (x >>> 2) % 42);
        int hash = digest(many) + letters[1];
        for (int i = 0; i < window.length; i++) {
            hash = hash * 31 + Integer.rotateLeft(Float.floatToIntBits(window[i]), i);
        }
        return hash;
    }

    private static int replacedInLoop(int x) {
        int[] row = squares(x, 8);
        for (int step = 0; step < (x & 3); step++) {
            int[] next = new int[8];
            for (int i = 0; i < 8; i++) {
                next[i] = row[i] + row[(i + 1) % 8];
            }
            row = next;
        }
        return digest(row);
    }

    private static int matrix(int x) {
        int[][] table = new int[4][5];
        for (int i = 0; i < table.length; i++) {
            for (int j = 0; j < table[i].length; j++) {
                table[i][j] += x * i + j;
            }
        }
        int[][] literal = {{1, x}, {3, 4, 5}};
        return digest(table[x & 3]) + digest(literal[x >> 2 & 1]);
    }

    private static int narrowElements(int x) {
        byte[] bytes = new byte[8];
        char[] chars = new char[2];
        boolean[] flags = new boolean[100];
        bytes[x & 7] += (byte) x;
        chars[x & 1] -= (char) x;
        flags[x & 63] = true;
        return bytes[x & 7] + chars[1] + (flags[5] ? 1 : 0);
    }

    private static int bulk(int x) {
        int[] values = squares(x, 12);
        int[] copy = values.clone();
        System.arraycopy(values, x & 3, values, x >> 2 & 3, 7);
        Arrays.fill(copy, 2, 5, x);
        int[] few = new int[3];
        Arrays.fill(few, x);
        System.arraycopy(values, 1, few, x & 1, x >> 1 & 1);
        return digest(values) + 3 * digest(Arrays.copyOf(copy, 14)) + 5 * digest(few);
    }

    private static int nativeArrays(int x) {
        FloatArray floats = new FloatArray(10);
        CharArray chars = new CharArray(2);
        floats.init(1.5f);
        floats.set(x & 7, x % 100);
        chars.set(x & 1, (char) x);
        return (int) (floats.get(3) * 2) + floats.getSize() + chars.get(1);
    }
}
