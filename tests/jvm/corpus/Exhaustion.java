import java.lang.ref.SoftReference;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Runs with a small heap: allocates far more than fits, dropped, softly held and strongly held. */
public final class Exhaustion {
    private static final int MEGABYTE = 1 << 20;

    private record Link(Link next, long[] payload) {}

    public static void main(String[] args) {
        for (int i = 0; i < 3; i++) {
            byte[] overHalfTheHeap = new byte[26 * MEGABYTE];
            Out.show(overHalfTheHeap.length);
        }
        List<SoftReference<byte[]>> cache = new ArrayList<>();
        for (int i = 0; i < 200; i++) {
            cache.add(new SoftReference<>(new byte[MEGABYTE]));
            ByteBuffer.allocateDirect(MEGABYTE);
        }
        for (int i = 0; i < 1000; i++) {
            Integer.toString(i).repeat(30_000).intern();
        }
        Out.show(cache.stream().filter(entry -> entry.refersTo(null)).count() > 100);
        Out.thrown(() -> Out.show(new byte[100 * MEGABYTE].length));
        Out.thrown(() -> {
            List<byte[]> blocks = new ArrayList<>();
            while (true) {
                blocks.add(new byte[MEGABYTE]);
            }
        });
        Out.thrown(() -> {
            Link chain = null;
            while (true) {
                chain = new Link(chain, new long[10]);
            }
        });
        Out.show(new byte[8 * MEGABYTE].length);
    }
}
