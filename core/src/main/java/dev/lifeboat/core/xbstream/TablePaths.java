package dev.lifeboat.core.xbstream;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What the path of a member says about the table that it belongs to. */
public final class TablePaths {
    private static final Pattern TABLE = Pattern.compile("([^/]+/[^/.#]+)(#[Pp]#[^/.]*)?\\.[^/]+");
    private static final Pattern ESCAPE = Pattern.compile("@([0-9a-f]{4})");

    private TablePaths() {}

    /** {@code shop/orders} for every file and partition of that table. Empty for temporary and top-level files. */
    public static Optional<String> table(String path) {
        Matcher parts = TABLE.matcher(path);
        return parts.matches() ? Optional.of(parts.group(1)) : Optional.empty();
    }

    /** {@code shop.orders}. Accented letters stay as the server spells them in file names. */
    public static String display(String table) {
        return ESCAPE.matcher(table.replace('/', '.'))
                .replaceAll(code -> Matcher.quoteReplacement(Character.toString(Integer.parseInt(code.group(1), 16))));
    }

    /** The file that a member stands for once it is expanded and prepared. */
    public static String prepared(String path) {
        return Members.plainName(path)
                .replace("//", "/")
                .replaceFirst("\\.(delta|meta)$", "")
                .replaceFirst("\\.(new|isl)$", ".ibd");
    }

    /** Whether the member holds the pages of a tablespace that have changed. */
    public static boolean isDelta(String path) {
        return Members.plainName(path).endsWith(".delta");
    }

    /** Whether the file holds the rows of an engine other than InnoDB. */
    public static boolean holdsPlainRows(String path) {
        return Stream.of(".MYD", ".MAD", ".CSV", ".ARZ", ".MRG").anyMatch(path::endsWith);
    }
}
