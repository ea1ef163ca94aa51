import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The blocks of code, the links and the headings of a Markdown file. */
record Page(Path path, List<Block> blocks, List<String> links, Set<String> anchors) {
    /** {@code notes} are the comments before it, by their first word. An indented block is for the shell. */
    record Block(int line, String language, String code, Map<String, String> notes) {
        String note(String name) {
            return notes.getOrDefault(name, "");
        }
    }

    private static final Pattern NOTE = Pattern.compile("<!-- (\\w+): (.*) -->");
    private static final Pattern LINK = Pattern.compile("\\]\\(([^)\\s]+)\\)");

    static Page read(Path path) throws IOException {
        Page page = new Page(path, new ArrayList<>(), new ArrayList<>(), new HashSet<>());
        List<String> lines = Files.readAllLines(path);
        Map<String, String> notes = new HashMap<>();
        for (int i = 0; i < lines.size(); i++) {
            String line = lines.get(i);
            Matcher note = NOTE.matcher(line);
            if (line.strip().startsWith("```")) {
                int first = ++i;
                while (!lines.get(i).strip().equals("```")) {
                    i++;
                }
                String code = String.join("\n", lines.subList(first, i)).stripIndent() + "\n";
                page.blocks.add(new Block(first, line.strip().substring(3), code, Map.copyOf(notes)));
                notes.clear();
            } else if (note.matches()) {
                notes.put(note.group(1), note.group(2));
            } else if (line.startsWith("    ")) {
                List<String> indented = lines.stream().skip(i).takeWhile(each -> each.startsWith("    ")).toList();
                page.blocks.add(new Block(i + 1, "sh", String.join("\n", indented).stripIndent() + "\n", Map.copyOf(notes)));
                notes.clear();
                i += indented.size() - 1;
            } else if (line.startsWith("#")) {
                page.anchors.add(line.toLowerCase(Locale.ROOT).replaceAll("^#+ |[^\\w -]", "").replace(' ', '-'));
            } else {
                LINK.matcher(line.replaceAll("`[^`]*`", "")).results().forEach(link -> page.links.add(link.group(1)));
            }
        }
        return page;
    }
}
