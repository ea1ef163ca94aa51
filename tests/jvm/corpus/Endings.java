/** Ends the process in the way that its argument names. */
public final class Endings {
    public static void main(String[] args) throws Exception {
        Thread main = Thread.currentThread();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        Thread.ofPlatform().daemon().start(() -> Out.catching(() -> Thread.sleep(Long.MAX_VALUE)));
        Thread.ofPlatform().start(() -> Out.thrown(main::join));
        switch (args[0]) {
            case "exit" -> System.exit(3);
            case "halt" -> Runtime.getRuntime().halt(4);
            case "throw" -> throw new IllegalStateException("from main");
            case "signal" -> {
                new ProcessBuilder("sh", "-c", "kill -TERM " + ProcessHandle.current().pid()).start();
                Thread.sleep(Long.MAX_VALUE);
            }
            default -> System.out.println("returning");
        }
    }
}
