/** Prints each argument in brackets. "$name" stands for that system property, and "exit=N" ends with status N. */
public final class Echo {
    private Echo() {}

    public static void main(String[] args) {
        for (String arg : args) {
            if (arg.startsWith("exit=")) {
                System.exit(Integer.parseInt(arg.substring("exit=".length())));
            }
            System.out.print("[" + (arg.startsWith("$") ? System.getProperty(arg.substring(1)) : arg) + "]");
        }
    }
}
