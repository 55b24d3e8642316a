package dev.lifeboat.core.recovery;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Multimaps;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
import dev.lifeboat.core.binlog.event.LogEvent;
import dev.lifeboat.core.binlog.event.LoggedStatement;
import dev.lifeboat.core.binlog.event.TableMap;
import dev.lifeboat.core.binlog.replay.Scope;
import dev.lifeboat.core.binlog.search.LoggedTransaction;
import dev.lifeboat.core.binlog.search.TransactionTally;
import dev.lifeboat.core.catalog.Catalog;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.Table;
import dev.lifeboat.core.sql.Words;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What the log shows of a transaction that a recovery stops around. */
public final class Footprint {
    private final TransactionTally tally;
    private final UnaryOperator<String> stored;
    private final Set<ObjectName> rowTables = new TreeSet<>();
    private final CodeReach.Names named = CodeReach.Names.none();
    private final Set<String> wholeSchemas = new TreeSet<>();
    private final Map<Long, TableMap> maps = new HashMap<>();
    /** The places of the columns that logged rows update. */
    private final Map<ObjectName, BitSet> updatedPlaces = new HashMap<>();
    /** The columns that statements set, under each table that such a statement names. */
    private final SetMultimap<ObjectName, String> assigned = HashMultimap.create();

    private final SetMultimap<ObjectName, String> verbs = LinkedHashMultimap.create();

    private final boolean followsStatements;
    private boolean rowsByStatement;
    private boolean twoPhase;

    Footprint(TransactionTally tally, UnaryOperator<String> stored, boolean followsStatements) {
        this.followsStatements = followsStatements;
        this.stored = stored;
        this.tally = tally;
    }

    void add(LogEvent event, boolean checksums) {
        tally.add(event, checksums);
        if (event.type() == LogEvent.TABLE_MAP) {
            TableMap map = new TableMap(event);
            maps.put(event.tableId(), map);
            rowTables.add(map.table());
        } else if (event.isRows()) {
            Optional.ofNullable(maps.get(event.tableId())).ifPresent(map -> {
                TableMap.Change change = TableMap.Change.of(event);
                verbs.put(map.table(), change.name());
                if (change == TableMap.Change.UPDATE) {
                    BitSet places = updatedPlaces.computeIfAbsent(map.table(), table -> new BitSet());
                    if (map.hasOldTimes()
                            || map.read(event, checksums, (before, after) -> places.or(after.writtenSince(before)))
                                    .isEmpty()) {
                        places.set(0, map.columns());
                    }
                }
            });
        } else if (event.isStatement()) {
            LoggedStatement statement = new LoggedStatement(event, checksums);
            twoPhase |= Stream.of("END", "COMMIT", "ROLLBACK")
                    .anyMatch(step -> statement.xid(step).isPresent());
            rowsByStatement |= statement.kind() == LoggedStatement.Kind.ROWS;
            if (statement.changesSchemas()) {
                List<String> schemas = statement.schemas().stream().map(stored).toList();
                CodeReach.Names own =
                        CodeReach.Names.in(statement.text(), statement.home()).map(stored);
                named.addAll(own);
                Words words = statement.words();
                String verb = words.keyword();
                if (verb.equals("DROP") ? words.is("TABLE") : own.tables().size() == 1) {
                    own.tables().forEach(table -> verbs.put(table, verb));
                }
                own.tables().forEach(table -> assigned.putAll(table, own.assigned()));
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

    /** What it is seen to do to each table, such as UPDATE or DROP. A statement on several tables does not show that. */
    public SetMultimap<ObjectName, String> verbs() {
        return Multimaps.filterKeys(verbs, table -> !Scope.isJournal(table.schema()));
    }

    public Set<String> schemas() {
        Set<String> all = new TreeSet<>(named.schemas());
        rowTables.forEach(table -> all.add(table.schema()));
        all.removeIf(Scope::isJournal);
        return all;
    }

    /** Whether it concerns only Lifeboat's own journals, as some transactions of a restore or an undo do. */
    public boolean isOnlyJournal() {
        return schemas().isEmpty() && !(named.schemas().isEmpty() && rowTables.isEmpty());
    }

    /** Those that it creates, changes or drops as a whole. */
    public Set<String> wholeSchemas() {
        return wholeSchemas;
    }

    /** Whether rows were changed by logged statements between the named transaction before it and itself. */
    public boolean followsStatements() {
        return followsStatements;
    }

    /** What it may have done, cascades aside. {@code code} is asked for only if the log hides some of that. */
    public Reach reach(Supplier<Catalog> code) {
        return new Reach(rowsByStatement ? new CodeReach(code.get(), stored).from(named) : CodeReach.Names.none());
    }

    /** The footprint together with what stored code adds to it. */
    public final class Reach {
        private final CodeReach.Names throughCode;

        private Reach(CodeReach.Names throughCode) {
            this.throughCode = throughCode;
        }

        public Set<ObjectName> tables() {
            return Sets.union(Footprint.this.tables(), throughCode.tables());
        }

        /** The columns that it may have set in rows that were there before it. */
        public Set<String> assignedIn(Table table) {
            BitSet places = updatedPlaces.getOrDefault(table.name(), new BitSet());
            Set<String> names =
                    new HashSet<>(named.tables().contains(table.name()) ? assigned.get(table.name()) : Set.of());
            if (throughCode.tables().contains(table.name())) {
                names.addAll(throughCode.assigned());
                // A view passes the statement's own on.
                names.addAll(named.tables().contains(table.name()) ? Set.of() : named.assigned());
            }
            return IntStream.range(0, table.columns().size())
                    .filter(i -> places.get(i)
                            || names.contains(table.columns().get(i).name().toLowerCase(Locale.ROOT)))
                    .mapToObj(i -> table.columns().get(i).name())
                    .collect(Collectors.toSet());
        }
    }
}
