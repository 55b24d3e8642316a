package dev.lifeboat.core.recovery;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import dev.lifeboat.core.binlog.archive.History;
import dev.lifeboat.core.binlog.event.LogEvent;
import dev.lifeboat.core.binlog.event.LoggedStatement;
import dev.lifeboat.core.binlog.event.Opening;
import dev.lifeboat.core.binlog.event.Position;
import dev.lifeboat.core.binlog.replay.ReplayObserver;
import dev.lifeboat.core.binlog.replay.Scope;
import dev.lifeboat.core.binlog.search.TransactionTally;
import dev.lifeboat.core.catalog.Catalog;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.catalog.Table;
import dev.lifeboat.core.load.Target;
import dev.lifeboat.core.load.policy.StoredObject;
import dev.lifeboat.core.sql.Definer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Finds which schemas of a logical backup cannot be recovered without which others. Logged rows tie nothing together,
 * since a replay can leave some out. A statement does, and so does a foreign key, whose cascades are not logged.
 */
final class LogSurvey implements ReplayObserver {

    private final Selection saved;
    private final UnaryOperator<String> stored;
    private final CodeReach code;
    private final SetMultimap<String, String> homes = HashMultimap.create();
    private final SetMultimap<String, String> tied = HashMultimap.create();
    private final SetMultimap<String, String> parents = HashMultimap.create();
    private final SetMultimap<String, String> children = HashMultimap.create();
    private final Set<String> schemas = new TreeSet<>();
    private final Set<String> unseen = new TreeSet<>();
    private final Set<Definer> definers = new LinkedHashSet<>();
    private final List<Footprint> footprints = new ArrayList<>();
    private @Nullable Footprint current;
    private boolean statementsSinceNamed;

    /** {@code catalog} is all of the backup, and {@code saved} what that was asked for. */
    LogSurvey(Catalog catalog, Selection saved, UnaryOperator<String> stored) {
        this.saved = saved;
        this.stored = stored;
        this.code = new CodeReach(catalog, stored);
        catalog.schemas().forEach(schema -> schemas.add(schema.name()));
        StoredObject.of(catalog).forEach(object -> object.sql().definer().ifPresent(definers::add));
        for (Table table : catalog.tables()) {
            for (ObjectName parent : table.parents()) {
                parents.put(table.name().schema(), parent.schema());
                children.put(parent.schema(), table.name().schema());
            }
        }
    }

    @Override
    public void begin(Opening opening, History history, Position start, boolean named) {
        current = named
                ? new Footprint(new TransactionTally(opening, history, start), stored, statementsSinceNamed)
                : null;
        if (current != null) {
            statementsSinceNamed = false;
            footprints.add(current);
        }
    }

    @Override
    public void add(LogEvent event, boolean checksums) {
        if (current != null) {
            current.add(event, checksums);
        }
        if (event.isStatement()) {
            LoggedStatement statement = new LoggedStatement(event, checksums);
            statementsSinceNamed |= current == null && statement.kind() == LoggedStatement.Kind.ROWS;
            if (statement.changesSchemas()) {
                add(statement);
            }
        }
    }

    /** In the order of the log. */
    List<Footprint> footprints() {
        return footprints;
    }

    /** Those that stored code runs as, in the backup or the logs. */
    Set<Definer> definers() {
        return definers;
    }

    /** The schemas in which statements changed tables that the backup lacks, along with their triggers. */
    Set<String> unseen() {
        return unseen;
    }

    /**
     * The wanted schemas, and all that they cannot be replayed without.
     *
     * @param withChildren whether the schemas that their changes cascade into are wanted too
     */
    Set<String> needed(Predicate<String> wanted, boolean withChildren) {
        Set<String> needed = new TreeSet<>();
        for (Deque<String> left =
                        new ArrayDeque<>(schemas.stream().filter(wanted).toList());
                !left.isEmpty(); ) {
            String schema = left.remove();
            if (saved.reachesInto(schema) && needed.add(schema)) {
                left.addAll(tied.get(schema));
                left.addAll(parents.get(schema));
                left.addAll(withChildren ? children.get(schema) : Set.of());
            }
        }
        return needed;
    }

    /** The other schemas that were current for statements on these. A replay has to USE them, and needs nothing in them. */
    List<String> homesOf(Set<String> needed) {
        return needed.stream()
                .flatMap(schema -> homes.get(schema).stream())
                .filter(home ->
                        !home.isEmpty() && !needed.contains(home) && (!Target.isSystem(home) || Scope.isJournal(home)))
                .distinct()
                .toList();
    }

    private void add(LoggedStatement statement) {
        boolean definition = statement.kind() == LoggedStatement.Kind.DEFINITION;
        if (definition) {
            code.learn(statement.text(), statement.home());
            statement.text().definer().ifPresent(definers::add);
        }
        CodeReach.Names reached = code.from(CodeReach.Names.in(statement.text(), statement.home()));
        Set<String> together = reached.schemas();
        statement.schemas().stream().map(stored).forEach(together::add);
        together.removeIf(schema -> schema.isEmpty() || Target.isSystem(schema));
        schemas.addAll(together);
        together.forEach(schema -> tied.putAll(schema, together));
        together.forEach(schema -> homes.put(schema, stored.apply(statement.home())));
        if (!definition) {
            statement.tables().stream()
                    .map(table -> table.map(stored))
                    .filter(table -> together.contains(table.schema()) && !saved.includes(table))
                    .forEach(table -> unseen.add(table.schema()));
        }
    }
}
