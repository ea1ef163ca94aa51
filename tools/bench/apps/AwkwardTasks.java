import java.util.Arrays;
import uk.ac.manchester.tornado.api.annotations.Parallel;

/**
 * Ordinary Java that suits no GPU. In each, `keys` is one random cycle through 0..n-1, `x` has n floats in [0, 1), and `out` and `y`
 * are as long. Each writes what it later reads of `out` and `y`, so it does the same work every time.
 */
final class AwkwardTasks {
    private AwkwardTasks() {}

    // Pointer chasing.

    static void chase(int[] keys, float[] x, int[] out, float[] y, int n) {
        int at = 0;
        for (int step = 0; step < n; step++) at = keys[at];
        out[0] = at;
    }

    static void listRank(int[] keys, float[] x, int[] out, float[] y, int n) {
        int rank = 0;
        for (int at = keys[0]; at != 0; at = keys[at]) out[at] = ++rank;
    }

    static void unionFind(int[] keys, float[] x, int[] out, float[] y, int n) {
        for (@Parallel int i = 0; i < n; i++) out[i] = i;
        for (int i = 0; i < n / 2; i++) {
            int a = i, b = keys[i];
            while (out[a] != a) a = out[a] = out[out[a]];
            while (out[b] != b) b = out[b] = out[out[b]];
            out[a] = b;
        }
    }

    static void hashInsert(int[] keys, float[] x, int[] out, float[] y, int n) {
        Arrays.fill(out, -1);
        for (int i = 0; i < n / 2; i++) {
            int slot = (keys[i] * 0x9E3779B9 >>> 1) % n;
            while (out[slot] >= 0) slot = (slot + 1) % n;
            out[slot] = keys[i];
        }
    }

    static void queueSearch(int[] keys, float[] x, int[] out, float[] y, int n) {
        for (@Parallel int i = 0; i < n; i++) y[i] = i == 0 ? 0 : -1;
        out[0] = 0;
        for (int head = 0, tail = 1; head < tail; head++) {
            int from = out[head];
            for (int edge = 0; edge < 2; edge++) {
                int to = keys[(from + edge) % n];
                if (y[to] >= 0) continue;
                y[to] = y[from] + 1;
                out[tail++] = to;
            }
        }
    }

    // State machines.

    static void lexer(int[] keys, float[] x, int[] out, float[] y, int n) {
        int state = 0, words = 0;
        for (int i = 0; i < n; i++) {
            int letter = keys[i] & 7;
            switch (state) {
                case 0 -> state = letter == 0 ? 2 : letter < 5 ? 1 : 0;
                case 1 -> {
                    if (letter > 5) words++;
                    state = letter > 5 ? 0 : 1;
                }
                default -> state = letter == 0 ? 0 : 2;
            }
        }
        out[0] = words;
    }

    static void checksum(int[] keys, float[] x, int[] out, float[] y, int n) {
        int crc = -1;
        for (int i = 0; i < n; i++) {
            crc ^= keys[i] & 255;
            for (int bit = 0; bit < 8; bit++) crc = crc >>> 1 ^ -(crc & 1) & 0xEDB88320;
        }
        out[0] = ~crc;
    }

    static void runLengths(int[] keys, float[] x, int[] out, float[] y, int n) {
        int runs = 0;
        for (int i = 0; i < n; ) {
            int start = i++;
            while (i < n && keys[i] % 2 == keys[start] % 2) i++;
            out[runs++] = i - start;
        }
    }

    static void risingStack(int[] keys, float[] x, int[] out, float[] y, int n) {
        int top = 0;
        for (int i = 0; i < n; i++) {
            while (top > 0 && x[out[top - 1]] >= x[i]) top--;
            y[i] = top;
            out[top++] = i;
        }
    }

    static void merge(int[] keys, float[] x, int[] out, float[] y, int n) {
        int left = 0, right = n / 2, count = 0;
        while (left < n / 2 && right < n) out[count++] = keys[left] % 64 < keys[right] % 64 + 32 - count % 64 ? keys[left++] : keys[right++];
    }

    // Recurrences.

    static void floatSum(int[] keys, float[] x, int[] out, float[] y, int n) {
        float sum = 0;
        for (int i = 0; i < n; i++) sum += x[i];
        y[0] = sum;
    }

    static void smoothing(int[] keys, float[] x, int[] out, float[] y, int n) {
        y[0] = x[0];
        for (int i = 1; i < n; i++) y[i] = 0.9f * y[i - 1] + 0.1f * x[i];
    }

    static void tridiagonal(int[] keys, float[] x, int[] out, float[] y, int n) {
        y[0] = x[0];
        for (int i = 1; i < n; i++) y[i] = 1 / (4 - x[i] * y[i - 1]);
        for (int i = n - 2; i >= 0; i--) y[i] -= x[i] * y[i + 1];
    }

    static void pendulum(int[] keys, float[] x, int[] out, float[] y, int n) {
        double angle = x[0], speed = 0;
        for (int step = 0; step < n; step++) {
            speed -= 0.001 * angle / Math.sqrt(1 + angle * angle);
            angle += 0.001 * speed;
        }
        y[0] = (float) angle;
    }

    static void shuffle(int[] keys, float[] x, int[] out, float[] y, int n) {
        System.arraycopy(keys, 0, out, 0, n);
        long seed = 1;
        for (int i = n - 1; i > 0; i--) {
            seed = seed * 6364136223846793005L + 1442695040888963407L;
            int other = (int) (seed >>> 33) % (i + 1), kept = out[i];
            out[i] = out[other];
            out[other] = kept;
        }
    }

    static void insertionSort(int[] keys, float[] x, int[] out, float[] y, int n) {
        for (int i = 0; i < n; i++) {
            int place = i;
            for (; place > 0 && out[place - 1] > keys[i]; place--) out[place] = out[place - 1];
            out[place] = keys[i];
        }
    }

    static int fibonacci(int n) {
        return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
    }

    static void recursion(int[] keys, float[] x, int[] out, float[] y, int n) {
        out[0] = fibonacci(n);
    }

    // Serial code beside a parallel loop.

    static void normalize(int[] keys, float[] x, int[] out, float[] y, int n) {
        float sum = 0;
        for (int i = 0; i < n; i++) sum += x[i];
        for (@Parallel int i = 0; i < n; i++) y[i] = x[i] / sum;
    }

    static void falselyParallel(int[] keys, float[] x, int[] out, float[] y, int n) {
        out[0] = 1;
        for (@Parallel int i = 1; i < n; i++) out[i] = out[i - 1] * 31 + keys[i];
    }

    // Few long iterations.

    static void fourChunks(int[] keys, float[] x, int[] out, float[] y, int n) {
        for (@Parallel int chunk = 0; chunk < 4; chunk++) {
            int hash = 0;
            for (int i = chunk * (n / 4); i < (chunk + 1) * (n / 4); i++) hash = hash * hash + keys[i];
            out[chunk] = hash;
        }
    }

    static void threeWalks(int[] keys, float[] x, int[] out, float[] y, int n) {
        for (@Parallel int walker = 0; walker < 3; walker++) {
            int steps = 0;
            for (int at = keys[walker]; at != walker; at = keys[at]) steps++;
            out[walker] = steps;
        }
    }

    static void twoChannels(int[] keys, float[] x, int[] out, float[] y, int n) {
        for (@Parallel int channel = 0; channel < 2; channel++) {
            float level = 0;
            for (int i = channel; i < n; i += 2) y[i] = level += 0.25f * (x[i] - level);
        }
    }

    static void eightOrbits(int[] keys, float[] x, int[] out, float[] y, int n) {
        for (@Parallel int orbit = 0; orbit < 8; orbit++) {
            float value = 0.1f + 0.8f * x[orbit];
            for (int step = 0; step < n; step++) value = 3.9f * value * (1 - value);
            y[orbit] = value;
        }
    }

    static void lastOneHashes(int[] keys, float[] x, int[] out, float[] y, int n) {
        for (@Parallel int i = 0; i < n; i++) {
            int hash = keys[i];
            if (i == n - 1) {
                for (int k = 0; k < n; k++) hash = hash * hash + keys[k];
            }
            out[i] = hash;
        }
    }

    // Many short parallel loops.

    static void narrowStencil(int[] keys, float[] x, int[] out, float[] y, int n) {
        for (@Parallel int i = 0; i < 64; i++) y[i] = x[i];
        for (int step = 0; step < n; step++) {
            for (@Parallel int i = 1; i < 31; i++) y[32 + i] = 0.5f * (y[i - 1] + y[i + 1]);
            for (@Parallel int i = 1; i < 31; i++) y[i] = 0.5f * (y[31 + i] + y[33 + i]);
        }
    }

    static void narrowTable(int[] keys, float[] x, int[] out, float[] y, int n) {
        for (@Parallel int state = 0; state < 16; state++) y[state] = x[state];
        for (int row = 16; row + 16 <= n; row += 16) {
            for (@Parallel int state = 0; state < 16; state++) {
                y[row + state] = x[row + state] + Math.min(y[row - 16 + state], y[row - 16 + (state + 1) % 16]);
            }
        }
    }

    static void slowSpread(int[] keys, float[] x, int[] out, float[] y, int n) {
        int half = n / 2;
        for (@Parallel int i = 0; i < n; i++) out[i] = i == 0 ? 1 : 0;
        while (out[half - 1] == 0) {
            for (@Parallel int i = 0; i < half; i++) out[half + i] = out[i] | out[Math.max(i - 1, 0)];
            for (@Parallel int i = 0; i < half; i++) out[i] = out[half + i];
        }
    }

    static void sieve(int[] keys, float[] x, int[] out, float[] y, int n) {
        for (@Parallel int i = 0; i < n; i++) out[i] = 1;
        for (int p = 2; p <= n / 2; p++) {
            if (out[p] == 0) continue;
            for (@Parallel int k = 2; k <= (n - 1) / p; k++) out[k * p] = 0;
        }
    }

    static void selectionSort(int[] keys, float[] x, int[] out, float[] y, int n) {
        for (@Parallel int i = 0; i < n; i++) out[i] = keys[i];
        for (int i = 0; i < n; i++) {
            int at = i, least = out[i];
            for (@Parallel int j = i + 1; j < n; j++) {
                if (out[j] < least) {
                    least = out[j];
                    at = j;
                }
            }
            out[at] = out[i];
            out[i] = least;
        }
    }

    // Parallel loops that fight over memory, or end at once.

    static void oneBin(int[] keys, float[] x, int[] out, float[] y, int n) {
        out[0] = 0;
        for (@Parallel int i = 0; i < n; i++) out[keys[i] / n] += 1;
    }

    static void earlyExit(int[] keys, float[] x, int[] out, float[] y, int n) {
        int i = 0;
        while (i < n && x[i] < 0.9f) i++;
        out[0] = i;
    }

    // Tiny inputs.

    static void runningSum(int[] keys, float[] x, int[] out, float[] y, int n) {
        for (int i = 0, sum = 0; i < n; i++) out[i] = sum += keys[i];
    }

    static void librarySort(int[] keys, float[] x, int[] out, float[] y, int n) {
        System.arraycopy(keys, 0, out, 0, n);
        Arrays.sort(out);
    }

    static void scale(int[] keys, float[] x, int[] out, float[] y, int n) {
        for (@Parallel int i = 0; i < n; i++) y[i] = 2 * x[i];
    }
}
