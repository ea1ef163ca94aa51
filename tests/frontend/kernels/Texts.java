package kernels;

import static kernels.Checks.refused;
import static kernels.Checks.same;
import static kernels.Checks.throwsAlike;

import java.util.HashMap;
import java.util.Map;

/** Reading the host's strings, and comparing them with literals. */
final class Texts {
    private static final String[] WORDS = {"", "EUR", "eur", "GBP", "Aa", "BB", "caf\u00e9", "\u20acuro"};
    private static final Map<String, Integer> RATES = new HashMap<>(Map.of("EUR", 11, "GBP", 13));

    private Texts() {}

    static void check() {
        same("switch on a string", x -> switch (WORDS[x & 7]) {
            case "EUR", "" -> 1;
            case "Aa" -> 2;  // "BB" has the same hash.
            case "\u20acuro" -> 3;
            case "caf\u00e9" -> 4;
            default -> 5;
        });
        same("compared with a literal", x -> {
            String word = WORDS[x & 7];
            return ("GBP".equals(word) ? 1 : 0) + (word.startsWith("ca") ? 2 : 0) + (word.endsWith("uro") ? 4 : 0)
                    + (word.contains("U") ? 8 : 0) + 16 * word.compareTo("Eb");
        });
        same("search in a literal", x -> "aeiou".indexOf('a' + (x & 31)));
        same("hash of a string", x -> WORDS[x & 7].hashCode() + RATES.getOrDefault(WORDS[x & 7], 0) + RATES.get("EUR"));
        same("letters of a string", x -> {
            int sum = 0;
            for (char letter : WORDS[x & 7].toCharArray()) {
                sum = 3 * sum + letter;
            }
            return sum;
        });
        throwsAlike("range of a string", true, x -> {
            WORDS[1].getChars(1, x & 7, new char[8], 0);
            return 0;
        });
        refused("identity of a joined string", x -> (x > 0 ? "a" : "b") + "c" == "ac" ? 1 : 0, "[string]");
        refused("identity of a string", x -> WORDS[x & 7] == "EUR" ? 1 : 0, "[string]", "use equals");
    }
}
