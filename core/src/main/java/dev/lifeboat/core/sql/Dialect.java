package dev.lifeboat.core.sql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lifeboat.core.job.Failure;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * The parts of a session that decide where a token ends.
 *
 * @param characterSet as the server names it, in lower case
 */
public record Dialect(boolean ansiQuotes, boolean backslashEscapes, String characterSet) {
    /** An empty {@code sql_mode} and utf8mb4. */
    public static final Dialect DEFAULT = new Dialect(false, true, "utf8mb4");

    private static final Set<String> ANSI_QUOTING_MODES =
            Set.of("ANSI_QUOTES", "ANSI", "ORACLE", "POSTGRESQL", "MSSQL", "DB2", "MAXDB");
    private static final Map<String, String> JAVA_NAMES = Map.ofEntries(
            Map.entry("latin1", "windows-1252"),
            Map.entry("latin7", "ISO-8859-13"),
            Map.entry("koi8r", "KOI8-R"),
            Map.entry("koi8u", "KOI8-U"),
            Map.entry("cp932", "windows-31j"),
            Map.entry("ujis", "EUC-JP"),
            Map.entry("eucjpms", "x-eucJP-Open"),
            Map.entry("macce", "x-MacCentralEurope"));

    public Dialect {
        characterSet = characterSet.toLowerCase(Locale.ROOT);
    }

    /** From the values of {@code sql_mode} and {@code character_set_client}. */
    public static Dialect of(String sqlMode, String characterSet) {
        List<String> modes = Arrays.stream(sqlMode.toUpperCase(Locale.ROOT).split(",", -1))
                .map(String::strip)
                .toList();
        return new Dialect(
                modes.stream().anyMatch(ANSI_QUOTING_MODES::contains),
                !modes.contains("NO_BACKSLASH_ESCAPES"),
                characterSet);
    }

    /** For names. A set that Java lacks counts as Latin-1, which at least keeps different names apart. */
    public Charset charset() {
        if (characterSet.startsWith("utf8") || characterSet.equals("binary")) {
            return UTF_8;
        }
        try {
            return Charset.forName(JAVA_NAMES.getOrDefault(characterSet, characterSet));
        } catch (IllegalArgumentException unknown) {
            return ISO_8859_1;
        }
    }

    /** Text of our own, such as a name, as the server must get it. */
    public byte[] encode(String sql) {
        Charset charset = charset();
        if (!charset.newEncoder().canEncode(sql)) {
            throw Failure.usage(
                    "%s cannot be written in %s, the character set of the statement that needs it."
                            .formatted(sql, characterSet),
                    "Choose a name of ASCII letters and digits.");
        }
        return sql.getBytes(charset);
    }
}
