package dev.lifeboat.core.catalog;

import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A column of a table.
 *
 * @param type the bare type in lower case, as in {@code information_schema.COLUMNS.DATA_TYPE}
 * @param collation null unless the column holds text
 * @param generated whether the server computes the value, so that it is neither saved nor loaded
 */
public record Column(
        String name,
        String type,
        @Nullable String collation,
        boolean nullable,
        boolean generated,
        boolean autoIncrement) {
    private static final Pattern GEOMETRY =
            Pattern.compile("(multi)?(point|linestring|polygon)|geom(etry)?(collection)?");

    /** Empty unless the column holds text. */
    public Optional<String> characterSet() {
        return Optional.ofNullable(collation).map(name -> name.split("_", 2)[0]);
    }

    public static boolean isGeometry(String type) {
        return GEOMETRY.matcher(type).matches();
    }
}
