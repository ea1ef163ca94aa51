package fuzz;

import java.io.IOException;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.spi.ToolProvider;

/** Writes the task of a seed as a Java class, compiles such classes and loads them. */
final class Generator {
    private Generator() {}

    static String source(long seed, Choices choices) {
        Shapes.Body body = new Shapes(choices).any();
        return """
                import fuzz.*;
                import uk.ac.manchester.tornado.api.*;
                import uk.ac.manchester.tornado.api.annotations.*;
                import uk.ac.manchester.tornado.api.types.arrays.*;
                public class Task%1$d implements Generated {
                static void task(%2$s) {
                %4$s}
                static void reference(%2$s) {
                %5$s}
                public String shape() { return "%6$s"; }
                public int groupSize() { return %7$d; }
                public void runAsJava(Data d) { %8$s(%3$s); }
                public void addTo(TaskGraph graph, Data d) { graph.task("task", Task%1$d::task, %3$s); }
                }
                """.formatted(seed, Data.PARAMETERS, Data.ARGUMENTS, body.task(), body.groupSize() == 0 ? "" : body.reference(), body.shape(),
                body.groupSize(), body.groupSize() == 0 ? "task" : "reference");
    }

    static void compile(Path folder, long firstSeed, int count, Set<Integer> dropped) throws IOException, URISyntaxException {
        Files.createDirectories(folder);
        String classPath = origin(Generated.class) + ":" + origin(uk.ac.manchester.tornado.api.TaskGraph.class);
        List<String> arguments = new ArrayList<>(List.of("-g", "-nowarn", "-proc:none", "-cp", classPath, "-d", folder.toString()));
        for (long seed = firstSeed; seed < firstSeed + count; seed++) {
            arguments.add(Files.writeString(folder.resolve("Task" + seed + ".java"), source(seed, new Choices(seed, dropped))).toString());
        }
        if (ToolProvider.findFirst("javac").orElseThrow().run(System.out, System.err, arguments.toArray(String[]::new)) != 0) {
            throw new IllegalStateException("generated code does not compile");
        }
    }

    /** The loader stays open for the engine, which reads the class file through it. */
    static Generated load(Path folder, long seed) throws IOException, ReflectiveOperationException {
        ClassLoader loader = new URLClassLoader(new URL[] {folder.toUri().toURL()}, Generator.class.getClassLoader());
        return (Generated) loader.loadClass("Task" + seed).getConstructor().newInstance();
    }

    private static Path origin(Class<?> type) throws URISyntaxException {
        return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
    }
}
