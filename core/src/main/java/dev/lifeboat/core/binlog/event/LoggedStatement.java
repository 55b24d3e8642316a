package dev.lifeboat.core.binlog.event;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Bytes;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.server.environment.NamedZones;
import dev.lifeboat.core.sql.Dialect;
import dev.lifeboat.core.sql.EventStatement;
import dev.lifeboat.core.sql.Lexer;
import dev.lifeboat.core.sql.SqlText;
import dev.lifeboat.core.sql.Words;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A statement that was logged as text, with the schema that was current. */
public final class LoggedStatement {
    public enum Kind {
        BEGIN,
        /** COMMIT, or a ROLLBACK that was logged because some table could not take it back. */
        END,
        /** Savepoints and the steps of XA, which change nothing by themselves. */
        CONTROL,
        ACCOUNT,
        DEFINITION,
        /** A change of rows, which may fire triggers and call functions that the text does not show. */
        ROWS
    }

    private static final int SCHEMA_LENGTH = LogEvent.HEADER + 8;
    private static final int VARIABLES_LENGTH = LogEvent.HEADER + 11;
    private static final int VARIABLES = LogEvent.HEADER + 13;
    private static final long ANSI_QUOTES = 1L << 2;
    private static final long NO_BACKSLASH_ESCAPES = 1L << 20;
    private static final Pattern MYSQL_SCHEMA = Pattern.compile("(?i)mysql");

    private static final int LOAD_FIELDS = 13;
    private static final byte[] BEGIN = "BEGIN".getBytes(US_ASCII);

    /** By its first words. The first that matches counts. */
    private static final List<Map.Entry<Pattern, Kind>> KINDS = List.of(
            Map.entry(Pattern.compile("(BEGIN|XA START) .*"), Kind.BEGIN),
            Map.entry(Pattern.compile("(COMMIT|ROLLBACK) "), Kind.END),
            Map.entry(Pattern.compile("(SAVEPOINT|RELEASE|ROLLBACK|XA) .*"), Kind.CONTROL),
            Map.entry(
                    Pattern.compile(
                            "(GRANT|REVOKE|SET (PASSWORD|DEFAULT)|FLUSH PRIVILEGES|(CREATE( OR REPLACE)?|ALTER|DROP|RENAME) (USER|ROLE)) .*"),
                    Kind.ACCOUNT),
            Map.entry(
                    Pattern.compile("(CREATE|ALTER|DROP|RENAME|TRUNCATE|ANALYZE|OPTIMIZE|REPAIR|FLUSH) .*"),
                    Kind.DEFINITION));

    private final LogEvent event;
    private final boolean checksums;
    private final int textOffset;
    private final String home;
    private final byte[] sql;
    private final Dialect dialect;
    private final Kind kind;
    private @Nullable SqlText text;

    public LoggedStatement(LogEvent event, boolean checksums) {
        int variables = event.type() == LogEvent.EXECUTE_LOAD ? VARIABLES + LOAD_FIELDS : VARIABLES;
        int schema = variables + (int) event.unsigned(VARIABLES_LENGTH, 2);
        int text = schema + (int) event.unsigned(SCHEMA_LENGTH, 1) + 1;
        this.event = event;
        this.checksums = checksums;
        this.textOffset = text;
        this.home = new String(event.bytes(schema, text - 1), UTF_8);
        if (event.type() == LogEvent.MARIADB_COMPRESSED_QUERY) {
            EventCursor body = event.body(checksums);
            body.skip(text - LogEvent.HEADER);
            this.sql = body.inflateRest();
        } else {
            this.sql = event.bytes(text, event.size() - (checksums ? LogEvent.CHECKSUM : 0));
        }
        // The variables start with the flags, numbered 0, and then the mode, numbered 1.
        int mode = schema > variables && event.unsigned(variables, 1) == 0 ? variables + 5 : variables;
        long bits = mode < schema && event.unsigned(mode, 1) == 1 ? event.unsigned(mode + 1, 8) : 0;
        this.dialect = new Dialect((bits & ANSI_QUOTES) != 0, (bits & NO_BACKSLASH_ESCAPES) == 0, "utf8mb4");
        this.kind = Arrays.equals(sql, BEGIN) ? Kind.BEGIN : classify(firstWords());
    }

    /** An event that runs a statement of ASCII in no schema, at the time of {@code neighbour}. */
    public static LogEvent made(String sql, LogEvent neighbour, boolean checksums) {
        byte[] noVariablesAndNoSchema = new byte[VARIABLES - LogEvent.HEADER + 1];
        return neighbour.with(LogEvent.QUERY, Bytes.concat(noVariablesAndNoSchema, sql.getBytes(US_ASCII)), checksums);
    }

    /** Its event with another text. */
    public LogEvent replacedBy(SqlText text) {
        return event.with(
                LogEvent.QUERY, Bytes.concat(event.bytes(LogEvent.HEADER, textOffset), text.bytes()), checksums);
    }

    /** The same statement with another schema current. */
    public LoggedStatement inSchema(String schema) {
        byte[] name = schema.getBytes(UTF_8);
        byte[] head = event.bytes(LogEvent.HEADER, textOffset - 1 - (int) event.unsigned(SCHEMA_LENGTH, 1));
        head[SCHEMA_LENGTH - LogEvent.HEADER] = (byte) name.length;
        return new LoggedStatement(
                event.with(LogEvent.QUERY, Bytes.concat(head, name, new byte[1], sql), checksums), checksums);
    }

    public LogEvent event() {
        return event;
    }

    /** What it does to scheduled events, if anything. */
    public Optional<EventStatement> onEvents() {
        return kind() == Kind.DEFINITION ? EventStatement.of(text(), home) : Optional.empty();
    }

    /** The name of its XA transaction if it is this step, such as END or COMMIT. Servers log it in one spelling. */
    public Optional<String> xid(String step) {
        String start = "XA " + step + " ";
        String text = new String(sql, US_ASCII);
        return text.startsWith(start) && !text.endsWith("ONE PHASE")
                ? Optional.of(text.substring(start.length()))
                : Optional.empty();
    }

    /** The session's time zone, which the server logs only with a statement that made use of it. */
    public Optional<String> timeZone() {
        int end = VARIABLES + (int) event.unsigned(VARIABLES_LENGTH, 2);
        // Only these come before it: flags, mode, auto-increment, character sets and catalog.
        for (int at = VARIABLES; at + 1 < end; ) {
            int length = (int) event.unsigned(at + 1, 1);
            switch ((int) event.unsigned(at++, 1)) {
                case 0, 3 -> at += 4;
                case 1 -> at += 8;
                case 4 -> at += 6;
                case 6 -> at += 1 + length;
                case 5 -> {
                    return Optional.of(new String(event.bytes(at + 1, at + 1 + length), UTF_8));
                }
                default -> at = end;
            }
        }
        return Optional.empty();
    }

    /** Whether it converts a time in a way that may need the named zones. */
    public boolean mayConvertByName() {
        return NamedZones.mayBeUsedBy(new String(sql, ISO_8859_1));
    }

    /** The tables that it names, each with its schema. */
    public Set<ObjectName> tables() {
        return text().tables(home).stream()
                .map(table -> new ObjectName(table.schemaOr(home), table.name()))
                .collect(Collectors.toCollection(LinkedHashSet::new));
    }

    /** Whether it changes definitions or rows. */
    public boolean changesSchemas() {
        return kind == Kind.DEFINITION || kind == Kind.ROWS;
    }

    /** Whether it creates, changes or drops a schema. */
    public boolean isOnWholeSchema() {
        Words words = words();
        words.skip("CREATE", "OR", "REPLACE", "ALTER", "DROP");
        return words.is("DATABASE", "SCHEMA");
    }

    public Kind kind() {
        return kind;
    }

    public SqlText text() {
        if (text == null) {
            text = SqlText.of(sql, dialect);
        }
        return text;
    }

    /** The schema that was current; empty if there was none. */
    public String home() {
        return home;
    }

    /** Its words, from the first. */
    public Words words() {
        return new Words(sql, dialect);
    }

    /** For people: no more than {@code most} bytes, and nothing of a statement that may hold a password but its first words. */
    public String excerpt(int most) {
        return kind == Kind.ACCOUNT ? firstWords() + "..." : new String(sql, 0, Math.min(sql.length, most), UTF_8);
    }

    private static Kind classify(String firstWords) {
        for (Map.Entry<Pattern, Kind> rule : KINDS) {
            if (rule.getKey().matcher(firstWords).matches()) {
                return rule.getValue();
            }
        }
        return Kind.ROWS;
    }

    /** The schemas that it names, or else the current one. A name that was not UTF-8 has U+FFFD in it. */
    public Set<String> schemas() {
        Set<String> named = text().schemas(home);
        return named.isEmpty() && !home.isEmpty() ? Set.of(home) : named;
    }

    /** A quick test that spares most statements from being taken apart. */
    public boolean mayNameSystemSchema() {
        return home.equals("mysql")
                || MYSQL_SCHEMA.matcher(new String(sql, ISO_8859_1)).find();
    }

    /** Whether some name or string in it is exactly this. */
    public boolean mentions(String text) {
        Lexer lexer = new Lexer(sql, dialect);
        while (lexer.nextCode() != Lexer.Kind.END) {
            if (Arrays.equals(lexer.value(), text.getBytes(UTF_8))) {
                return true;
            }
        }
        return false;
    }

    /** Up to four, in upper case, each followed by a space. */
    private String firstWords() {
        StringBuilder words = new StringBuilder();
        Lexer lexer = new Lexer(sql, dialect);
        for (int i = 0; i < 4 && lexer.nextCode() == Lexer.Kind.WORD; i++) {
            words.append(new String(lexer.value(), US_ASCII).toUpperCase(Locale.ROOT))
                    .append(' ');
        }
        return words.toString();
    }
}
