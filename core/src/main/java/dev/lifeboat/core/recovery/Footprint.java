package dev.lifeboat.core.recovery;

import dev.lifeboat.core.binlog.event.LogEvent;
import dev.lifeboat.core.binlog.event.LoggedStatement;
import dev.lifeboat.core.binlog.event.TableMap;
import dev.lifeboat.core.binlog.replay.Scope;
import dev.lifeboat.core.binlog.search.LoggedTransaction;
import dev.lifeboat.core.binlog.search.TransactionTally;
import dev.lifeboat.core.catalog.Catalog;
import dev.lifeboat.core.catalog.ObjectName;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** What the log shows of a transaction that a recovery stops around. */
public final class Footprint {
    private final TransactionTally tally;
    private final UnaryOperator<String> stored;
    private final Set<ObjectName> rowTables = new TreeSet<>();
    private final CodeReach.Names named = CodeReach.Names.none();
    private final Set<String> wholeSchemas = new TreeSet<>();
    private boolean rowsByStatement;
    private boolean twoPhase;

    Footprint(TransactionTally tally, UnaryOperator<String> stored) {
        this.stored = stored;
        this.tally = tally;
    }

    void add(LogEvent event, boolean checksums) {
        tally.add(event, checksums);
        if (event.type() == LogEvent.TABLE_MAP) {
            rowTables.add(new TableMap(event).table());
        } else if (event.isStatement()) {
            LoggedStatement statement = new LoggedStatement(event, checksums);
            twoPhase |= Stream.of("END", "COMMIT", "ROLLBACK")
                    .anyMatch(step -> statement.xid(step).isPresent());
            rowsByStatement |= statement.kind() == LoggedStatement.Kind.ROWS;
            if (statement.changesSchemas()) {
                List<String> schemas = statement.schemas().stream().map(stored).toList();
                named.addAll(
                        CodeReach.Names.in(statement.text(), statement.home()).map(stored));
                named.schemas().addAll(schemas);
                wholeSchemas.addAll(statement.isOnWholeSchema() ? schemas : List.of());
            }
        }
    }

    public LoggedTransaction transaction() {
        return tally.result();
    }

    /** Whether it is a part of an XA transaction. */
    public boolean isTwoPhase() {
        return twoPhase;
    }

    /** Those that it names. */
    public Set<ObjectName> tables() {
        Set<ObjectName> all = new TreeSet<>(rowTables);
        all.addAll(named.tables());
        all.removeIf(table -> Scope.isJournal(table.schema()));
        return all;
    }

    public Set<String> schemas() {
        Set<String> all = new TreeSet<>(named.schemas());
        rowTables.forEach(table -> all.add(table.schema()));
        all.removeIf(Scope::isJournal);
        return all;
    }

    /** Those that it creates, changes or drops as a whole. */
    public Set<String> wholeSchemas() {
        return wholeSchemas;
    }

    /** All the tables that it may have changed, cascades aside. {@code code} is asked for only if the log hides some. */
    public Set<ObjectName> reach(Supplier<Catalog> code) {
        Set<ObjectName> all = tables();
        if (rowsByStatement) {
            all.addAll(new CodeReach(code.get(), stored).from(named).tables());
        }
        return all;
    }
}
