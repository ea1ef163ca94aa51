import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Draws the last speed-up column of Compare's table as SVG bars on a logarithmic scale, starting from 1x. */
public final class Chart {
    private static final Pattern ROW = Pattern.compile("\\| *([^|]+?) *\\|.*\\| *([0-9.]+)x *\\| *");
    private static final int LEFT = 120, PLOT_WIDTH = 600, RIGHT = 60, TOP = 56, ROW_HEIGHT = 18;

    private record Bar(String name, String label, double exponent) {}

    private final List<Bar> bars;
    private final double lowest;
    private final double highest;

    private Chart(List<Bar> bars) {
        this.bars = bars;
        lowest = Math.min(bars.getLast().exponent, 0);
        highest = Math.max(bars.getFirst().exponent, 1);
    }

    public static void main(String[] args) throws IOException {
        List<Bar> bars = args.length == 2 && Files.isReadable(Path.of(args[0])) ? read(Path.of(args[0])) : List.of();
        if (bars.isEmpty()) {
            System.err.println("Usage: Chart TABLE TITLE, where the file TABLE holds the output of Compare with a rival");
            System.exit(2);
        }
        new Chart(bars).draw(args[1]);
    }

    private static List<Bar> read(Path table) throws IOException {
        return Files.readAllLines(table).stream().map(ROW::matcher).filter(Matcher::matches)
                .map(row -> new Bar(row.group(1), row.group(2) + "x", Math.log10(Double.parseDouble(row.group(2)))))
                .sorted(Comparator.comparingDouble(Bar::exponent).reversed()).toList();
    }

    private void draw(String title) {
        int bottom = TOP + bars.size() * ROW_HEIGHT;
        print("<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' font-size='12'>",
                LEFT + PLOT_WIDTH + RIGHT, bottom + 10);
        print("<rect width='100%%' height='100%%' fill='white'/>");
        print("<text x='%d' y='22' font-size='15'>%s</text>", LEFT, escaped(title));
        for (int tick : new int[] {1, 2, 5, 10, 20, 50, 100, 200, 500, 1000}) {
            if (Math.log10(tick) <= highest) {
                long x = xOf(Math.log10(tick));
                print("<path d='M%d %dV%d' stroke='%s'/>", x, TOP - 4, bottom, tick == 1 ? "#333" : "#ddd");
                print("<text x='%d' y='%d' text-anchor='middle' fill='#555'>%dx</text>", x, TOP - 9, tick);
            }
        }
        for (int row = 0; row < bars.size(); row++) {
            draw(bars.get(row), TOP + row * ROW_HEIGHT);
        }
        print("</svg>");
    }

    private void draw(Bar bar, int y) {
        long from = xOf(Math.min(bar.exponent, 0)), to = xOf(Math.max(bar.exponent, 0));
        print("<text x='%d' y='%d' text-anchor='end'>%s</text>", LEFT - 8, y + 12, escaped(bar.name));
        print("<rect x='%d' y='%d' width='%d' height='13' fill='%s'/>", from, y + 2, to - from,
                bar.exponent < 0 ? "#d9822b" : "#2b6cb0");
        print("<text x='%d' y='%d'>%s</text>", to + 5, y + 12, bar.label);
    }

    private long xOf(double exponent) {
        return LEFT + Math.round(PLOT_WIDTH * (exponent - lowest) / (highest - lowest));
    }

    private static String escaped(String text) {
        return text.replace("&", "&amp;").replace("<", "&lt;");
    }

    private static void print(String format, Object... values) {
        System.out.println(String.format(Locale.ROOT, format, values));
    }
}
