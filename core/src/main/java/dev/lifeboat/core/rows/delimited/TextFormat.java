package dev.lifeboat.core.rows.delimited;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;

/**
 * The FIELDS and LINES clauses of SELECT INTO OUTFILE and LOAD DATA.
 *
 * @param quote empty for none
 * @param escape empty for none
 */
public record TextFormat(String fieldEnd, String quote, String escape, String lineStart, String lineEnd) {
    public static final TextFormat DEFAULT = new TextFormat("\t", "", "\\", "", "\n");

    public TextFormat {
        if (fieldEnd.isEmpty() || lineEnd.isEmpty() || quote.length() > 1 || escape.length() > 1) {
            throw Failure.refused(
                    Subject.INPUT,
                    "The rows are in a text format without separators, or with a quote or escape of several characters.",
                    "Make the dump again in its program's default format.");
        }
    }

    /** The byte that the server reads for this one after an escape. */
    public static int unescape(int letter) {
        return switch (letter) {
            case '0' -> 0;
            case 'b' -> '\b';
            case 'n' -> '\n';
            case 'r' -> '\r';
            case 't' -> '\t';
            case 'Z' -> 0x1A;
            default -> letter;
        };
    }
}
