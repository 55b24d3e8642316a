package dev.lifeboat.core.binlog.search;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lifeboat.core.binlog.archive.History;
import dev.lifeboat.core.binlog.event.Destruction;
import dev.lifeboat.core.binlog.event.LogEvent;
import dev.lifeboat.core.binlog.event.LoggedStatement;
import dev.lifeboat.core.binlog.event.Opening;
import dev.lifeboat.core.binlog.event.Position;
import dev.lifeboat.core.binlog.event.TableMap;
import dev.lifeboat.core.binlog.event.TransactionEnd;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.server.Gtid;
import dev.lifeboat.core.sql.Dialect;
import dev.lifeboat.core.sql.Words;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;

/** Adds up the events of one transaction, in memory that does not grow with its rows. */
public final class TransactionTally {
    private static final int MOST_STATEMENTS = 10;
    private static final int STATEMENT_BYTES = 1000;

    private final Opening opening;
    private final History history;
    private final Position start;
    private final TransactionEnd end;
    private final Map<Long, TableMap> maps = new HashMap<>();
    private final Set<ObjectName> tables = new LinkedHashSet<>();
    private final Set<String> wholeSchemas = new LinkedHashSet<>();
    /** As a server that ignores the case of names would keep those in its statements. */
    private final Set<ObjectName> foldedTables = new HashSet<>();

    /** Those of its statements that name no table, such as DROP PROCEDURE. */
    private final Set<String> otherSchemas = new HashSet<>();

    private final Set<Destruction> marks = EnumSet.noneOf(Destruction.class);
    private final List<String> statements = new ArrayList<>();
    private long inserted;
    private long updated;
    private long deleted;
    private long bytes;
    private boolean counted = true;
    private boolean ddl;

    public TransactionTally(Opening opening, History history, Position start) {
        this.opening = opening;
        this.history = history;
        this.start = start;
        this.end = new TransactionEnd(opening);
    }

    public void add(LogEvent event, boolean checksums) {
        bytes += event.size();
        end.add(event);
        if (event.isRows()) {
            addRows(event, checksums);
        } else if (event.type() == LogEvent.TABLE_MAP) {
            maps.put(event.tableId(), new TableMap(event));
        } else if (event.isStatement() || event.type() == LogEvent.EXECUTE_LOAD) {
            add(new LoggedStatement(event, checksums));
        } else {
            event.annotation(checksums).ifPresent(this::addAnnotation);
        }
    }

    public LoggedTransaction result() {
        List<String> names = new ArrayList<>();
        tables.forEach(table -> names.add(table.toString()));
        wholeSchemas.forEach(schema -> names.add(ObjectName.shown(schema) + ".*"));
        Gtid gtid = opening.gtid();
        return new LoggedTransaction(
                gtid != null ? gtid.toString() : history.fileName(start.file()) + ":" + start.offset(),
                opening.time(),
                history.server(),
                names,
                inserted,
                updated,
                deleted,
                counted,
                ddl,
                marks,
                statements,
                bytes);
    }

    Opening opening() {
        return opening;
    }

    boolean isWhole() {
        return end.isSeen();
    }

    boolean concerns(Selection selection) {
        return selection.isEverything()
                || tables.stream().anyMatch(selection::includes)
                || foldedTables.stream().anyMatch(selection::includes)
                || otherSchemas.stream().anyMatch(selection::includesSchema)
                || wholeSchemas.stream().anyMatch(selection::reachesInto);
    }

    private void addRows(LogEvent event, boolean checksums) {
        TableMap map = maps.get(event.tableId());
        if (map == null) {
            return; // A statement that changed nothing may end in an event for no table.
        }
        tables.add(map.table());
        Gtid gtid = opening.gtid();
        boolean mayHideFractions = map.hasOldTimes() && gtid != null && gtid.mariaDb();
        OptionalInt rows = mayHideFractions ? OptionalInt.empty() : map.count(event, checksums);
        counted &= rows.isPresent();
        switch (TableMap.Change.of(event)) {
            case INSERT -> inserted += rows.orElse(0);
            case UPDATE -> updated += rows.orElse(0);
            case DELETE -> deleted += rows.orElse(0);
        }
    }

    private void add(LoggedStatement statement) {
        end.add(statement);
        LoggedStatement.Kind kind = statement.kind();
        if (kind == LoggedStatement.Kind.BEGIN || kind == LoggedStatement.Kind.END) {
            return;
        }
        keep(statement.excerpt(STATEMENT_BYTES));
        if (statement.changesSchemas()) {
            Optional<Destruction> mark = Destruction.of(statement.words());
            mark.ifPresent(marks::add);
            ddl |= kind == LoggedStatement.Kind.DEFINITION;
            OptionalLong listed =
                    kind == LoggedStatement.Kind.ROWS ? listedRows(statement.words()) : OptionalLong.of(0);
            inserted += listed.orElse(0);
            counted &= mark.isEmpty() && listed.isPresent();
            Set<ObjectName> named = statement.tables();
            tables.addAll(named);
            named.forEach(table -> foldedTables.add(table.map(part -> part.toLowerCase(Locale.ROOT))));
            if (named.isEmpty()) {
                otherSchemas.addAll(statement.schemas());
            }
            if (statement.isOnWholeSchema()) {
                wholeSchemas.addAll(statement.schemas());
            }
        }
    }

    private void addAnnotation(String sql) {
        keep(sql.substring(0, Math.min(sql.length(), STATEMENT_BYTES)));
        Destruction.of(new Words(sql.getBytes(UTF_8), Dialect.DEFAULT)).ifPresent(marks::add);
    }

    private void keep(String statement) {
        if (statements.size() < MOST_STATEMENTS) {
            statements.add(statement);
        }
    }

    /** The rows of a plain INSERT with VALUES, which is the one statement whose text tells how many it changes. */
    private static OptionalLong listedRows(Words words) {
        if (!words.accept("INSERT") || words.is("IGNORE")) {
            return OptionalLong.empty();
        }
        while (!words.atEnd() && !words.is("VALUES", "SELECT")) {
            words.advance();
        }
        if (!words.accept("VALUES")) {
            return OptionalLong.empty();
        }
        long rows = 0;
        for (int depth = 0; !words.atEnd(); words.advance()) {
            if (depth == 0 && words.is("ON")) {
                return OptionalLong.empty();
            }
            rows += depth == 0 && words.is("(") ? 1 : 0;
            depth += words.is("(") ? 1 : words.is(")") ? -1 : 0;
        }
        return OptionalLong.of(rows);
    }
}
