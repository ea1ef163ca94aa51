// A class that cannot be loaded for lack of memory gives an OutOfMemoryError, and loads once there is room.
// options: -Xmx32m
public class LoadingInFullHeap {
    private record Link(Link next) {}

    /** Many chains, so that a stale word keeps only a short one. */
    private static final Link[] BALLAST = new Link[1024];

    /** To name ClassNotFoundException here or in main would load it while there is still room. */
    private static boolean canLoad(String name) throws Exception {
        try {
            return Class.forName(name, false, null) != null;
        } catch (OutOfMemoryError _) {
            return false;
        }
    }

    public static void main(String[] args) throws Exception {
        String withUnloadedParent = "java.util.concurrent.atomic.DoubleAccumulator";
        canLoad("java.lang.String");
        try {
            for (int i = 0; ; i = (i + 1) % BALLAST.length) BALLAST[i] = new Link(BALLAST[i]);
        } catch (OutOfMemoryError _) {
            canLoad(withUnloadedParent);
        }
        for (int i = 0; i < BALLAST.length; i++) BALLAST[i] = null;
        System.out.println(canLoad(withUnloadedParent) ? "ok" : "not loaded");
    }
}
