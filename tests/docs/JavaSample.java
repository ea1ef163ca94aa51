import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/** Completes a block of Java to a class, compiles it and runs it. */
final class JavaSample {
    private static final String API = "uk.ac.manchester.tornado.";
    private static final String IMPORTS = Stream
            .of("java.lang.management", "java.util", "java.util.stream", "java.util.concurrent", API + "api", API + "api.annotations",
                    API + "api.common", API + "api.enums", API + "api.math", API + "api.tile", API + "api.types", API + "api.types.arrays",
                    API + "cublas", "static " + API + "api.enums.DataTransferMode")
            .map(name -> "import " + name + ".*; ").collect(Collectors.joining());
    private static final Pattern PROGRAM = Pattern.compile("(?s)^public class (\\w+).*void main\\(", Pattern.MULTILINE);
    private static final Pattern TASK = Pattern.compile("^static void (\\w+)\\(([^)]*)\\)", Pattern.MULTILINE);
    /** A static method or a record: one line, or all up to a brace at the margin. */
    private static final Pattern MEMBER = Pattern.compile("(?ms)^(static|record) [^\\n]*(\\}$|\\{$.*?^\\})");

    private final Page.Block block;
    private final Optional<MatchResult> program;
    private final String statements;
    private final Optional<MatchResult> task;

    JavaSample(Page.Block block) {
        this.block = block;
        program = PROGRAM.matcher(block.code()).results().findFirst();
        statements = MEMBER.matcher(block.code()).replaceAll("");
        task = TASK.matcher(statements.isBlank() ? block.code() : "").results().reduce((earlier, later) -> later);
    }

    private String className() {
        return program.map(match -> match.group(1)).orElse("Example");
    }

    private String source() {
        if (program.isPresent()) {
            return block.code();
        }
        String members = MEMBER.matcher(block.code()).results().map(MatchResult::group).collect(Collectors.joining("\n"));
        String start = IMPORTS + "public class Example extends Given {\n" + members;
        if (task.isEmpty()) {
            return start + "public static void main(String[] args) throws Exception { new Example().run(); }"
                    + "void run() throws Exception {" + block.note("given") + "\n" + statements + block.note("then") + "}}";
        }
        String arguments = IntStream.range(0, task.get().group(2).split(",").length)
                .mapToObj(i -> ", argument(arguments, " + i + ")").collect(Collectors.joining());
        return start + "public static void addTo(TaskGraph graph, Object[] arguments) { graph.task(\"task\", Example::"
                + task.get().group(1) + arguments + "); }}";
    }

    /** Leaves the source file in {@code sources}. */
    void compile(Path sources, Path classes) throws IOException {
        Path source = Files.writeString(sources.resolve(className() + ".java"), source());
        String api = Manual.HOME.resolve("share/java/tornado/tornado-api.jar").toString();
        String classPath = String.join(File.pathSeparator, api, System.getProperty("java.class.path"), classes.toString());
        try (ByteArrayOutputStream errors = new ByteArrayOutputStream()) {
            int status = ToolProvider.getSystemJavaCompiler().run(null, errors, errors, "-g", "-proc:none", "-cp",
                    classPath, "-d", classes.toString(), source.toString());
            Manual.require(status == 0, errors.toString(StandardCharsets.UTF_8));
        }
    }

    /** Returns what it printed. */
    String run(Path classes) throws Exception {
        PrintStream console = System.out;
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        System.setOut(new PrintStream(output, true, StandardCharsets.UTF_8));
        try (URLClassLoader loader = new URLClassLoader(new URL[] {classes.toUri().toURL()})) {
            Class<?> sample = loader.loadClass(className());
            if (task.isPresent()) {
                TaskCheck.run(sample, task.get().group(1), block.note("runs"));
            } else {
                Method main = sample.getMethod("main", String[].class);
                main.invoke(null, (Object) new String[0]);
            }
        } finally {
            System.setOut(console);
        }
        return output.toString(StandardCharsets.UTF_8);
    }
}
