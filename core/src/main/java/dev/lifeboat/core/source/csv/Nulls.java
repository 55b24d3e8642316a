package dev.lifeboat.core.source.csv;

import dev.lifeboat.core.job.Option;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What stands for NULL in a file's text columns, where every spelling of it could also be a value. */
final class Nulls {
    private final @Nullable String given;
    /** False for a file that quotes all its text, in which quotes therefore set nothing apart. */
    private boolean quotesMatter;

    private boolean sawBareMarker;
    private boolean sawQuotedMarker;
    private boolean sawEmptyText;

    Nulls(@Nullable String given, boolean quotesMatter) {
        this.given = given;
        this.quotesMatter = quotesMatter;
    }

    /** For a column in which no spelling of NULL is a value. The text has no spaces around it. */
    boolean isNullNonText(String text, boolean quoted) {
        boolean marker = isMarker(text) || (given == null && text.equalsIgnoreCase("null"));
        if (marker || text.isEmpty()) {
            observe(marker, quoted);
            return true;
        }
        return false;
    }

    /** Right only once the whole file has been through here. Before that it errs towards "no". */
    boolean isNullText(String text, boolean quoted, boolean nullable) {
        boolean marker = isMarker(text) && (nullable || text.equals("\\N"));
        observe(marker, quoted);
        if (quoted && (quotesMatter || !nullable)) {
            return false;
        }
        boolean empty = text.isEmpty() && nullable && given == null;
        sawEmptyText |= empty;
        return marker || (empty && !hasMarkers());
    }

    /** Whether the file spells NULL out, so that an empty field is empty text. */
    boolean hasMarkers() {
        return sawBareMarker || (sawQuotedMarker && !quotesMatter);
    }

    /** What was decided, where that is not plain to see. */
    Optional<String> note() {
        if (given != null || !(hasMarkers() || sawEmptyText)) {
            return Optional.empty();
        }
        return Optional.of(
                hasMarkers()
                        ? "\\N and NULL load as NULL, and an empty text field as empty text. %s names another spelling."
                                .formatted(Option.NULL)
                        : "An empty text field loads as NULL where the column allows it. With %s '\\N' it stays empty text."
                                .formatted(Option.NULL));
    }

    private void observe(boolean marker, boolean quoted) {
        quotesMatter |= !quoted;
        sawBareMarker |= marker && !quoted;
        sawQuotedMarker |= marker && quoted;
    }

    private boolean isMarker(String text) {
        return given == null ? text.equals("\\N") || text.equals("NULL") : text.equals(given);
    }
}
