import java.io.File;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Runs the samples and follows the links of the README and docs/, as docs/internals/contributing.md describes. */
public final class Manual {
    static final Path HOME = Path.of(System.getProperty("tornado.home"));
    /** A command, unless it is a synopsis with brackets. */
    private static final Pattern COMMAND = Pattern.compile("(?m)^(tornado|java |tools/|landspout-opt)[^\\[\\n]*$");

    private final Path work = Files.createTempDirectory("manual");
    private final Shell shell;
    private final boolean hasTime;
    private final Pattern wanted;
    private final List<String> faults = new ArrayList<>();
    private int passed;
    private int skipped;

    private Manual(Path root, String wanted) throws IOException {
        hasTime = wanted != null;
        this.wanted = Pattern.compile(hasTime ? wanted : "");
        shell = new Shell(root, work, hasTime ? Duration.ofHours(2) : Duration.ofMinutes(2));
    }

    /**
     * The first argument is the repository's root. A second asks also for the samples that need time; of those and of
     * the shell's, only the ones whose place, such as docs/vm.md:12, it matches as a regular expression.
     */
    public static void main(String[] args) throws IOException {
        Path root = Path.of(args[0]).toAbsolutePath();
        List<Page> pages = new ArrayList<>(List.of(Page.read(root.resolve("README.md"))));
        try (Stream<Path> files = Files.walk(root.resolve("docs"))) {
            for (Path file : files.filter(each -> each.toString().endsWith(".md")).sorted().toList()) {
                pages.add(Page.read(file));
            }
        }
        Manual manual = new Manual(root, args.length > 1 ? args[1] : null);
        // Java first, since the commands name its files.
        pages.forEach(page -> manual.checkBlocks(page, true));
        manual.attempt("tests/docs/given.sh", () -> manual.shell.run("make_files"));
        pages.forEach(page -> manual.checkBlocks(page, false));
        pages.forEach(manual::checkLinks);
        manual.checkLinks(Page.read(root.resolve("CHANGELOG.md")));
        try (Stream<Path> files = Files.walk(manual.work)) {
            files.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
        }
        manual.faults.forEach(System.out::println);
        System.out.println(manual.passed + " passed, " + manual.faults.size() + " failed, " + manual.skipped + " skipped");
        System.exit(manual.faults.isEmpty() ? 0 : 1);
    }

    static void require(boolean holds, String fault) {
        if (!holds) {
            throw new AssertionError(fault);
        }
    }

    private interface Check {
        void run() throws Exception;
    }

    private void attempt(String place, Check check) {
        try {
            check.run();
        } catch (Exception | AssertionError e) {
            faults.add(place + ": " + (e instanceof InvocationTargetException ? e.getCause() : e));
        }
    }

    private void checkBlocks(Page page, boolean ofJava) {
        List<Page.Block> blocks = page.blocks();
        for (int i = 0; i < blocks.size(); i++) {
            Page.Block block = blocks.get(i);
            String place = shell.checkout().relativize(page.path()) + ":" + block.line();
            if (block.language().equals("java") != ofJava || !ofJava && !wanted.matcher(place).find()) {
                continue;
            }
            boolean followsJava = i > 0 && blocks.get(i - 1).language().equals("java");
            Optional<String> output = blocks.stream().skip(i + 1L).findFirst()
                    .filter(next -> next.language().equals("output")).map(Page.Block::code);
            attempt(place, () -> {
                switch (block.language()) {
                    case "java" -> checkJava(page, place, block, output);
                    case "sh" -> runIfPossible(place, block, () -> shell.run(block));
                    case "output" -> require(followsJava, "no block of Java prints it");
                    case "text" -> require(!COMMAND.matcher(block.code()).find(), "a command belongs in a block of sh");
                    default -> runIfPossible(place, block, () -> {
                        Files.writeString(work.resolve("sample"), block.code());
                        shell.run("try_" + block.language() + " \"$PWD/sample\"");
                    });
                }
            });
        }
    }

    private void checkJava(Page page, String place, Page.Block block, Optional<String> expected) throws Exception {
        Path classes = Files.createDirectories(work.resolve(page.path().getFileName() + ".classes"));
        JavaSample sample = new JavaSample(block);
        sample.compile(work, classes);
        runIfPossible(place, block, () -> {
            String printed = sample.run(classes);
            require(printed.equals(expected.orElse(printed)), "it prints " + printed);
        });
    }

    private void runIfPossible(String place, Page.Block block, Check check) throws Exception {
        for (String need : block.note("needs").split(" ")) {
            if (need.equals("time") ? !hasTime : !need.isEmpty() && !shell.has(need)) {
                System.out.println(place + ": not run: it needs " + need);
                skipped++;
                return;
            }
        }
        check.run();
        passed++;
        if (!block.note("needs").isEmpty()) {
            System.out.println(place + ": ran");
        }
    }

    private void checkLinks(Page page) {
        for (String link : page.links()) {
            attempt(page.path() + ": " + link, () -> {
                String[] parts = link.split("#");
                Path target = parts[0].isEmpty() ? page.path() : page.path().resolveSibling(parts[0]);
                require(link.contains("://") || Files.exists(target), "there is no such file");
                require(link.contains("://") || parts.length == 1 || Page.read(target).anchors().contains(parts[1]),
                        "there is no such heading");
            });
        }
    }
}
