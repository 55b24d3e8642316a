package dev.lifeboat.core.export;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Option;

/**
 * How cells are spelt, within RFC 4180.
 *
 * @param nullText stands for NULL, without quotes; the same text as a value is quoted
 */
public record CsvStyle(String nullText, Formulas formulas) {
    /** What becomes of text that a spreadsheet would run as a formula. */
    public enum Formulas {
        /** It gets an apostrophe in front. Nobody asked for that change, so its column is named as inexact. */
        GUARD_AND_NAME,
        GUARD,
        KEEP
    }

    public static final CsvStyle DEFAULT = new CsvStyle("\\N", Formulas.GUARD_AND_NAME);

    private static final String FORMULA_STARTS = "=+-@\uFF1D\uFF0B\uFF0D\uFF20";

    public CsvStyle {
        if (nullText.matches("(?s).*[,\"\\r\\n].*")) {
            throw Failure.usage(
                    "NULL cannot be spelt with a comma, a quote or a line break.",
                    "Use a word, such as %s NULL.".formatted(Option.NULL));
        }
    }

    /** A cell for text that came from a user. */
    String text(String value) {
        return guards(value) ? quoted("'" + value) : cell(value);
    }

    /** Whether {@link #text} changes the value. */
    boolean guards(String value) {
        return formulas != Formulas.KEEP && looksLikeFormula(value);
    }

    String cell(String value) {
        return needsQuotes(value) ? quoted(value) : value;
    }

    private boolean needsQuotes(String value) {
        if (value.isEmpty() || value.equals(nullText) || value.equalsIgnoreCase("NULL")) {
            return true;
        }
        // Readers trim bare fields, ClickHouse takes an apostrophe for a quote, and spreadsheets split at semicolons.
        if (value.charAt(0) == ' '
                || value.charAt(0) == '\''
                || value.charAt(0) == '\uFEFF'
                || value.charAt(value.length() - 1) == ' ') {
            return true;
        }
        for (int i = 0; i < value.length(); i++) {
            char c = value.charAt(i);
            if (c < ' ' || c == ',' || c == '"' || c == '\\' || c == ';') {
                return true;
            }
        }
        return false;
    }

    private static boolean looksLikeFormula(String value) {
        String visible = value.stripLeading();
        return value.startsWith("\t")
                || value.startsWith("\r")
                || (!visible.isEmpty() && FORMULA_STARTS.indexOf(visible.charAt(0)) >= 0);
    }

    private static String quoted(String value) {
        return '"' + value.replace("\"", "\"\"") + '"';
    }
}
