import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntSupplier;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/** Files, sockets, processes and streams, which go through the JDK's native libraries. */
public final class InputOutput {
    record Point(int x, String label) implements Serializable {}

    public static void serialization() throws Exception {
        var bytes = new ByteArrayOutputStream();
        try (var out = new ObjectOutputStream(new GZIPOutputStream(bytes))) {
            out.writeObject(new ArrayList<>(List.of(new Point(1, "p"), 2.5, new IllegalStateException("kept"))));
            out.writeObject(new long[][] {{1}, {2, 3}});
            out.writeObject((IntSupplier & Serializable) () -> 42);
        }
        try (var in = new ObjectInputStream(new GZIPInputStream(new ByteArrayInputStream(bytes.toByteArray())))) {
            Out.show(in.readObject(), in.readObject(), ((IntSupplier) in.readObject()).getAsInt());
        }
    }

    public static void mappedFiles() throws Exception {
        Path file = Files.createTempFile("corpus", ".bin");
        try (var channel = FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            channel.map(FileChannel.MapMode.READ_WRITE, 0, 12).putInt(7).putDouble(-1.5);
            Out.show(Files.readAllBytes(file));
        } finally {
            Files.delete(file);
        }
        Out.thrownType(() -> Files.readString(file));
    }

    public static void sockets() throws Exception {
        try (var server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                var client = new Socket(server.getInetAddress(), server.getLocalPort());
                var accepted = server.accept()) {
            client.getOutputStream().write(new byte[] {1, 2, 3});
            Out.show(accepted.getInputStream().readNBytes(3));
            client.setSoTimeout(1);
            Out.thrown(() -> client.getInputStream().read());
        }
    }

    public static void processes() throws Exception {
        Process process = new ProcessBuilder("sh", "-c", "echo child; exit 3").start();
        Out.show(process.inputReader().readLine(), process.waitFor());
    }

    public static void resources() throws Exception {
        try (var in = Object.class.getResourceAsStream("Object.class")) {
            Out.show(Arrays.hashCode(in.readAllBytes()), Object.class.getPackage(), java.sql.Date.class.getModule());
        }
    }
}
