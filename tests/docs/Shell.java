import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Runs scripts in the folder {@code work}, each after tests/docs/given.sh. The first command that fails ends one. */
record Shell(Path checkout, Path work, Duration patience) {
    void run(Page.Block block) throws IOException, InterruptedException {
        String code = block.code();
        for (String change : block.note("with").isEmpty() ? new String[0] : block.note("with").split("; ")) {
            String[] sides = change.split(" => ");
            Manual.require(code.contains(sides[0]), "it has no " + sides[0]);
            code = code.replace(sides[0], sides[1]);
        }
        run(String.join("\n", block.note("given"), code, block.note("then")));
    }

    void run(String script) throws IOException, InterruptedException {
        Path log = work.resolve("shell.log");
        ProcessBuilder bash = new ProcessBuilder("bash", "-c", ". \"$CHECKOUT/tests/docs/given.sh\"\n" + script)
                .directory(work.toFile()).redirectErrorStream(true).redirectOutput(log.toFile());
        bash.environment().putAll(Map.of("CHECKOUT", checkout.toString(), "TORNADOVM_HOME", Manual.HOME.toString(),
                "JAVA_HOME", System.getProperty("java.home"), "PORT", Integer.toString(freePort())));
        Process process = bash.start();
        process.getOutputStream().close();
        if (!process.waitFor(patience.toSeconds(), TimeUnit.SECONDS)) {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly();
            throw new AssertionError("it takes too long: make it smaller with a note `with:`, or give it `needs: time`");
        }
        Manual.require(process.exitValue() == 0, "it fails:\n" + new String(Files.readAllBytes(log), StandardCharsets.UTF_8));
    }

    /** Whether given.sh finds this device or program. */
    boolean has(String need) throws IOException, InterruptedException {
        try {
            run("has " + need);
            return true;
        } catch (AssertionError absent) {
            return false;
        }
    }

    private static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }
}
