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
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;

/** Writes the task of a seed as a Java class, compiles such classes and loads them. */
final class Generator {
    private static final String SHAPES = System.getProperty("fuzz.shapes", ".*");
    private static final Pattern USE_OF_HOLDER = Pattern.compile("\\bx\\.");

    private Generator() {}

    private static SortedMap<String, Supplier<Body>> loopShapes(Statements statements) {
        SortedMap<String, Supplier<Body>> shapes = new TreeMap<>();
        for (Shapes family : List.of(new MapShapes(statements), new FoldShapes(statements), new ProductShapes(statements),
                new DependentShapes(statements), new LinearShapes(statements), new UpdateShapes(statements), new AccumulationShapes(statements),
                new ObjectShapes(statements))) {
            shapes.putAll(family.byName());
        }
        return shapes;
    }

    /** Two shapes in a row, in two tasks or in one, where a branch, a loop or an early return may hold them. */
    private static Body several(Statements statements) {
        Choices choose = statements.choose;
        List<Supplier<Body>> shapes = List.copyOf(loopShapes(statements).values());
        List<String> parts = new ArrayList<>();
        for (int count = 2; count > 0; count--) {
            String code = "{\n" + String.join("}\n{\n", choose.oneOf(shapes).get().tasks()) + "}\n";
            String condition = choose.oneOf(statements.expressions.condition(Scope.ofTask(), 0), "(io.get(0) + lo[0] + fo.get(0) < dd[0])");
            parts.add(choose.part(choose.oneOf(code, code, code, "if " + condition + " {\n" + code + "}\n", "if " + condition + " return;\n" + code,
                    Shapes.serial("pass", "0", "k % 3", code)), ""));
        }
        return choose.oneIn(3) ? Body.of(parts.toArray(String[]::new)) : Body.of(String.join("", parts));
    }

    static String source(long seed, Choices choices) {
        Statements statements = new Statements(choices);
        SortedMap<String, Supplier<Body>> shapes = loopShapes(statements);
        shapes.putAll(new GridShapes(statements).byName());
        shapes.putAll(new CombinationShapes(statements).byName());
        shapes.keySet().removeIf(name -> !name.matches(SHAPES));
        boolean isSeveral = "several".matches(SHAPES) && (shapes.isEmpty() || choices.oneIn(6));
        String shape = isSeveral ? "several" : choices.oneOf(List.copyOf(shapes.keySet()));
        Body body = shapes.getOrDefault(shape, () -> several(statements)).get();
        String methods = "", calls = "", additions = "";
        for (int task = 0; task < body.tasks().size(); task++) {
            methods += "static void task%d(%s) {\n%s}\n".formatted(task, Data.PARAMETERS, body.tasks().get(task));
            calls += "task%d(%s); ".formatted(task, Data.ARGUMENTS);
            additions += "graph.task(\"task%d\", Task%d::task%1$d, %s); ".formatted(task, seed, Data.ARGUMENTS);
        }
        if (choices.oneIn(4)) {
            methods = methods.replace("@Parallel ", "");
        }
        if (!body.reference().isEmpty()) {
            methods += "static void reference(%s) {\n%s}\n".formatted(Data.PARAMETERS, body.reference());
            calls = "reference(" + Data.ARGUMENTS + "); ";
        }
        return """
                import fuzz.*;
                import uk.ac.manchester.tornado.api.*;
                import uk.ac.manchester.tornado.api.annotations.*;
                import uk.ac.manchester.tornado.api.types.HalfFloat;
                import uk.ac.manchester.tornado.api.types.arrays.*;
                import uk.ac.manchester.tornado.api.types.vectors.Float4;
                public class Task%d implements Generated {
                %spublic String shape() { return "%s"; }
                public boolean usesHolder() { return %b; }
                public WorkerGrid grid(int n, int m) { return %s; }
                public void runAsJava(Data d) { %s}
                public void addTo(TaskGraph graph, Data d) { %s}
                }
                """.formatted(seed, methods + statements.methodsCalledBy(methods), shape, USE_OF_HOLDER.matcher(methods).find(), body.grid(), calls, additions);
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
