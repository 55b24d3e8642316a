package dev.lifeboat.core.source.script;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.common.primitives.Bytes;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.load.ServerErrors;
import dev.lifeboat.core.load.SourceTable;
import dev.lifeboat.core.load.plan.PlanFindings;
import dev.lifeboat.core.server.Capability;
import dev.lifeboat.core.server.ErrorCode;
import dev.lifeboat.core.server.RowStream;
import dev.lifeboat.core.server.ServerWarning;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import dev.lifeboat.core.server.StatementResult;
import dev.lifeboat.core.source.RowLayout;
import dev.lifeboat.core.sql.CreateTable;
import dev.lifeboat.core.sql.Dialect;
import dev.lifeboat.core.sql.SqlText;
import dev.lifeboat.core.sql.TablePart;
import dev.lifeboat.core.sql.Words;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/**
 * Watches over the values that a script gives for stored generated columns, which MariaDB drops with a warning, and
 * LOAD DATA without one. Each is compared with the server's own, or named. Safe for many threads.
 */
final class GeneratedColumns {
    /** Each dropped value draws a warning, which must not crowd out the others. This many bytes have too few values. */
    private static final int STATEMENT_BYTES = 64 * Units.KIB;

    private static final String ALL_WARNINGS = "SET max_error_count = 65535";
    private static final Pattern COLUMN = Pattern.compile("'(.*?)'");

    /** All columns of a table that has generated ones, and none of any other. */
    private final Map<ObjectName, List<TablePart.Column>> tables = new ConcurrentHashMap<>();

    private final Set<ObjectName> named = ConcurrentHashMap.newKeySet();

    /** Saves asking the server about a table without generated columns. */
    void define(ObjectName name, CreateTable table) {
        tables.compute(name, (same, old) -> columnsOf(table).isEmpty() ? List.of() : null);
    }

    /** Call it for a statement that may change a definition. */
    void forget() {
        tables.clear();
    }

    /** The most bytes of rows that one INSERT should have. {@code table} is the statement's, as the target names it. */
    long mostBytes(Insert insert, byte[] table, Session session) {
        List<String> listed = insert.columns();
        boolean givesAny = droppedBy(insert.statement(), table, session).stream()
                .filter(TablePart.Column::generated)
                .anyMatch(column -> listed == null || listed.stream().anyMatch(column.name()::equalsIgnoreCase));
        return givesAny ? STATEMENT_BYTES : Long.MAX_VALUE;
    }

    /**
     * Runs {@code sql}, which is the statement as the target must get it.
     *
     * @param onWarnings gets the statement's warnings, if it has any
     */
    StatementResult execute(
            Statement statement,
            byte[] sql,
            byte[] table,
            Session session,
            Job job,
            Consumer<List<ServerWarning>> onWarnings) {
        List<TablePart.Column> columns = droppedBy(statement, table, session);
        Optional<Insert> insert = columns.isEmpty() ? Optional.empty() : Insert.parse(statement.with(sql), null);
        if (insert.filter(rows -> rows.rows() > 1).isPresent()) {
            session.execute(ALL_WARNINGS);
        }
        InsertedValues values = insert.filter(rows -> !named.contains(statement.subject()))
                .flatMap(rows -> InsertedValues.of(rows, columns))
                .orElse(null);
        StatementResult outcome;
        try {
            outcome = values == null ? session.execute(sql) : values.execute(session);
        } catch (SqlError e) {
            // RETURNING needs the SELECT privilege.
            if (values == null || !e.denied()) {
                throw e;
            }
            values = null;
            outcome = session.execute(sql);
        }
        List<ServerWarning> warnings = RowLayout.warnings(session, outcome);
        onWarnings.accept(warnings);
        Optional<List<String>> differing = values == null ? Optional.empty() : values.differing(table, session);
        if (differing.isEmpty()) {
            nameUncompared(statement, dropped(statement, warnings, table, session), job);
        } else if (!differing.get().isEmpty() && named.add(statement.subject())) {
            job.omit(
                    statement.subject().toString(),
                    "it " + SourceTable.Check.computedAnew("the statement at " + statement.place(), differing.get()));
        }
        return outcome;
    }

    /** Call it before a LOAD DATA or LOAD XML. */
    void nameLoadedFields(Statement load, byte[] table, Session session, Job job) {
        Words words = load.words();
        words.seek("INFILE");
        words.seek("TABLE");
        words.name();
        if (words.accept("PARTITION")) {
            words.seek(")");
        }
        while (!words.atEnd() && !words.is("(", "SET")) {
            words.accept("CHARACTER"); // So that its SET is passed over.
            words.advance();
        }
        Set<String> listed = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        boolean all = !words.accept("(");
        while (!all && !words.atEnd() && !words.is(")")) {
            if (words.accept("@")) {
                words.advance();
            } else if (words.isName()) {
                listed.add(words.name().name());
            } else {
                words.advance();
            }
        }
        nameUncompared(
                load,
                columns(load, table, session).stream()
                        .filter(column -> column.isStoredGenerated()
                                && (all ? !column.invisible() : listed.contains(column.name())))
                        .map(TablePart.Column::name)
                        .toList(),
                job);
    }

    private void nameUncompared(Statement statement, List<String> columns, Job job) {
        if (!columns.isEmpty() && named.add(statement.subject())) {
            job.omit(
                    statement.subject().toString(),
                    "the statement at %s gives values for a stored generated column (%s), which cannot be compared with those that this server computed anew. Leave them out"
                            .formatted(statement.place(), PlanFindings.some(columns)));
        }
    }

    /** The columns that the warnings name, but for those that are known to store no value of an expression. */
    private List<String> dropped(Statement statement, List<ServerWarning> warnings, byte[] table, Session session) {
        return warnings.stream()
                .filter(warning -> warning.errorCode() == ErrorCode.GENERATED_VALUE_IGNORED)
                .map(ServerWarning::message)
                .distinct()
                .flatMap(message -> COLUMN.matcher(message).results().limit(1))
                .map(match -> match.group(1))
                .filter(name -> columns(statement, table, session).stream()
                        .noneMatch(column -> column.generated()
                                && !column.isStoredGenerated()
                                && column.name().equalsIgnoreCase(name)))
                .toList();
    }

    /** The columns of an INSERT's table, if the server would drop values for some. */
    private List<TablePart.Column> droppedBy(Statement statement, byte[] table, Session session) {
        if (!session.version().has(Capability.DROPS_GENERATED_VALUES)
                || !statement.words().is("INSERT", "REPLACE")) {
            return List.of();
        }
        List<TablePart.Column> known = tables.get(statement.subject());
        if (known != null) {
            return known;
        }
        // A question to the server would change what these give.
        return statement.words().seek("ROW_COUNT", "FOUND_ROWS") ? List.of() : columns(statement, table, session);
    }

    private List<TablePart.Column> columns(Statement statement, byte[] table, Session session) {
        return tables.computeIfAbsent(statement.subject(), name -> read(table, session));
    }

    /** Nothing else shows a temporary table, and also tells a stored column from a versioned table's period. */
    private static List<TablePart.Column> read(byte[] table, Session session) {
        session.execute("SET @lifeboat_results = @@character_set_results, @lifeboat_mode = @@sql_mode");
        session.execute("SET character_set_results = utf8mb4, sql_mode = ''");
        try (RowStream shown = session.stream(Bytes.concat("SHOW CREATE TABLE ".getBytes(US_ASCII), table))) {
            Optional<CreateTable> create = Optional.empty();
            while (shown.next()) {
                create = CreateTable.parse(SqlText.of(shown.row().bytes(1), Dialect.DEFAULT));
            }
            return create.map(GeneratedColumns::columnsOf).orElse(List.of());
        } catch (SqlError e) {
            if (ServerErrors.isPassing(e)) {
                throw e;
            }
            return List.of(); // If it matters, the statement meets the error itself.
        } finally {
            if (session.isUsable()) {
                session.execute("SET character_set_results = @lifeboat_results, sql_mode = @lifeboat_mode");
            }
        }
    }

    private static List<TablePart.Column> columnsOf(CreateTable table) {
        return table.columns().stream().anyMatch(TablePart.Column::generated) ? table.columns() : List.of();
    }
}
