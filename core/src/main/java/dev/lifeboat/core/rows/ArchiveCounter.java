package dev.lifeboat.core.rows;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.lifeboat.core.catalog.RawSql;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An ARCHIVE table with a unique key refuses any id below its AUTO_INCREMENT counter, so it cannot take its own rows
 * back. It never deletes either, so those rows bring the counter back by themselves.
 */
public final class ArchiveCounter {
    private static final Pattern COUNTER = Pattern.compile("(?m)^(\\) ENGINE=ARCHIVE) AUTO_INCREMENT=\\d+");
    private static final Pattern UNIQUE = Pattern.compile("(?m)^ +(?:PRIMARY|UNIQUE) KEY ");

    private ArchiveCounter() {}

    /** The definition without the counter where that would keep rows out, and otherwise as it is. */
    public static RawSql admittingRows(RawSql create, boolean hasRows) {
        String text = new String(create.bytes(), ISO_8859_1);
        Matcher counter = COUNTER.matcher(text);
        return hasRows && counter.find() && UNIQUE.matcher(text).find()
                ? RawSql.of(counter.replaceFirst("$1").getBytes(ISO_8859_1))
                : create;
    }
}
