package dev.lifeboat.core.load.table;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.load.AttemptContext;
import dev.lifeboat.core.load.ServerErrors;
import dev.lifeboat.core.load.SourceTable;
import dev.lifeboat.core.load.Target;
import dev.lifeboat.core.load.journal.JournalEntry;
import dev.lifeboat.core.load.policy.TableDdl;
import dev.lifeboat.core.server.Capability;
import dev.lifeboat.core.server.ErrorCode;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import dev.lifeboat.core.server.StatementResult;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Creates a table with as little as its load needs, or takes up one that an interrupted restore began. */
final class TableCreator {
    /** Below this, a second statement costs more than keeping the indexes up to date does. */
    private static final long SMALL_BYTES = 512L * Units.KIB;

    /** The many ways in which servers say that a foreign key, of this table or onto it, cannot stand yet. */
    private static final Set<ErrorCode> FOREIGN_KEY_TROUBLE = Set.of(
            ErrorCode.CANNOT_CREATE_TABLE,
            ErrorCode.DUPLICATE_KEY,
            ErrorCode.CANNOT_ADD_FOREIGN_KEY,
            ErrorCode.PARENT_LACKS_INDEX,
            ErrorCode.FOREIGN_KEY_NAME_TAKEN,
            ErrorCode.PARENT_LACKS_COLUMN,
            ErrorCode.FOREIGN_KEY_COLUMNS_DIFFER,
            ErrorCode.PARENT_LACKS_UNIQUE_INDEX);
    /** Warnings which mean that the table is not as it was defined. */
    private static final Set<ErrorCode> ALTERED = Set.of(
            ErrorCode.KEY_TOO_LONG,
            ErrorCode.BLOB_CANNOT_HAVE_DEFAULT,
            ErrorCode.COLUMN_TYPE_CONVERTED,
            ErrorCode.USING_OTHER_ENGINE,
            ErrorCode.UNKNOWN_ENGINE,
            ErrorCode.ILLEGAL_CREATE_OPTION,
            ErrorCode.TABLE_COMMENT_TOO_LONG,
            ErrorCode.COLUMN_COMMENT_TOO_LONG);

    private final AttemptContext run;
    private final Set<ObjectName> smallTables = ConcurrentHashMap.newKeySet();

    TableCreator(AttemptContext run) {
        this.run = run;
    }

    static boolean isSmall(SourceTable table) {
        return table.bytes() != SourceTable.UNKNOWN && table.bytes() < SMALL_BYTES;
    }

    /** Decides what is added after the rows. Call it for every table before any is created. */
    void prepare(TableTask table) {
        if (table.ddl == null) {
            return;
        }
        if (!isSmall(table.source)) {
            Target target = run.target();
            // Other engines copy the table to add an index, and Galera stops every node's writes for it.
            if (target.isInnoDb(table.ddl.engine())
                    && !target.isInGalera()
                    && target.grants().on(table.place, "ALTER")) {
                table.deferredIndexes = table.ddl.deferrableIndexes();
            }
        } else if (table.placement == TableTask.Placement.DIRECT) {
            smallTables.add(table.name);
        }
    }

    void create(Session session, TableTask table, boolean inDoubt) {
        TableDdl ddl = table.ddl;
        if (table.past.has(JournalEntry.SETTLED) && !table.followsFreshStart) {
            table.place = table.name;
            table.deferredIndexes = List.of();
            table.rows.set(table.past.rows());
            return;
        }
        if (ddl == null) {
            adopt(session, table);
            return;
        }
        describe(table, ddl);
        if (table.isResumed() && table.placement == TableTask.Placement.DIRECT) {
            TableSwap.drop(session, TableSwap.incoming(table.name)); // Of a reload that was interrupted in its turn.
        }
        if (table.isResumed() && table.reload == null) {
            boolean counted = takeUp(session, table, ddl);
            if (mayHoldWritesOfOthers(session, table, ddl, counted) && mayReload(table)) {
                table.reload = new Reload(table, ddl);
                table.past = table.past.claimOnly();
                table.place = TableSwap.incoming(table.name);
                run.job().note("%s is loaded again, to see whether others have written to it.".formatted(table.name));
            } else if (counted) {
                table.deferredForeignKeys = true;
                table.deferredChecks = true;
                table.rows.set(table.past.rows());
                return;
            } else {
                beginAgain(session, table);
            }
        }
        table.exact &= table.reload == null;
        if (table.isResumed() || table.placement == TableTask.Placement.SHADOW) {
            session.executeIn(table.place.schema(), "DROP TABLE IF EXISTS " + table.place.sql());
        }
        try {
            createLean(session, table, ddl);
        } catch (SqlError e) {
            if (!inDoubt || e.errorCode() != ErrorCode.TABLE_EXISTS) {
                throw e;
            }
        }
    }

    /** {@code counted} says that the journal accounts for the rows, as far as {@link #takeUp} can tell. */
    private boolean mayHoldWritesOfOthers(Session session, TableTask table, TableDdl ddl, boolean counted) {
        // A script's table may have more rows than its own load gave it, and a MERGE table has none of its own.
        boolean doubtful = table.past.awaitsComparison()
                ? table.past.rows() > 0 || !counted || run.target().isInnoDb(ddl.engine())
                : !counted && !(run.stopsAtFirstError() && table.past.has(JournalEntry.LOADED));
        if (!doubtful || table.placement != TableTask.Placement.DIRECT || table.followsFreshStart) {
            return false;
        }
        try {
            return Target.hasRows(session, table.name);
        } catch (SqlError e) {
            if (ServerErrors.isPassing(e)) {
                throw e;
            }
            return e.denied(); // Otherwise it is missing, or crashed and so took no writes.
        }
    }

    private boolean mayReload(TableTask table) {
        boolean allowed = Reload.isAllowed(table, run.target().grants());
        if (!allowed) {
            run.job()
                    .omit(
                            table.name.toString(),
                            "to see whether others wrote to it after the interruption takes SELECT, INSERT, CREATE, ALTER and DROP on its schema");
        }
        return allowed;
    }

    /** Creates the table empty under another name and drops it again, to see whether the server takes its definition. */
    static void rehearse(Session session, ObjectName name, TableDdl ddl) {
        ObjectName trial = TableSwap.incoming(name);
        session.use(name.schema());
        TableSwap.drop(session, trial);
        session.execute(
                ddl.create(trial, List.of(), false, false, session.version().has(Capability.SCHEMA_WIDE_CHECK_NAMES)));
        TableSwap.drop(session, trial);
    }

    private void createLean(Session session, TableTask table, TableDdl ddl) {
        boolean shadow = table.placement == TableTask.Placement.SHADOW || table.reload != null;
        // A foreign key locks its parent, which must not hold up the load of a large one. A shadow's would have the
        // same name as the old table's, and follow an old parent away.
        table.deferredForeignKeys = shadow
                || !smallTables.contains(table.name)
                || !ddl.foreignKeys().stream().allMatch(key -> smallTables.contains(ddl.parent(key)));
        table.deferredChecks = shadow && session.version().has(Capability.SCHEMA_WIDE_CHECK_NAMES);
        if (session.version().has(Capability.CACHES_SCHEMA_DEFAULTS) && run.stopsAtFirstError()) {
            // MariaDB keeps the current schema's defaults until it leaves it, and a script may have changed them.
            session.execute("USE information_schema");
        }
        session.use(table.place.schema());
        while (true) {
            try {
                StatementResult outcome = session.execute(ddl.create(
                        table.place,
                        table.deferredIndexes,
                        !table.deferredForeignKeys,
                        !table.deferredChecks,
                        session.version().has(Capability.SCHEMA_WIDE_CHECK_NAMES)));
                if (outcome.warnings() > 0) {
                    session.warnings().stream()
                            .filter(warning -> ALTERED.contains(warning.errorCode()))
                            .forEach(warning -> run.job()
                                    .omit(
                                            table.name.toString(),
                                            "the server changed its definition: " + warning.message()));
                }
                return;
            } catch (SqlError e) {
                if (FOREIGN_KEY_TROUBLE.contains(e.errorCode()) && !table.deferredForeignKeys) {
                    table.deferredForeignKeys = true;
                } else if (FOREIGN_KEY_TROUBLE.contains(e.errorCode()) && !table.deferredIndexes.isEmpty()) {
                    table.deferredIndexes = List.of(); // A table that is already there refers to one of them.
                } else if (e.errorCode() == ErrorCode.CHECK_NAME_TAKEN && !table.deferredChecks) {
                    table.deferredChecks = true;
                } else {
                    throw e;
                }
            }
        }
    }

    /** Whether the table is there, and holds what the journal says. */
    private boolean takeUp(Session session, TableTask table, TableDdl ddl) {
        if (!Target.exists(session, table.place)) {
            boolean swapped = TableSwap.wasSwapped(session, table);
            if (swapped) {
                table.place = table.name;
            }
            return swapped;
        }
        String rows = table.place.sql() + (ddl.isVersioned() ? " FOR SYSTEM_TIME ALL" : "");
        if (table.source.rows() == 0) {
            return true;
        }
        if (!table.exact) {
            return table.past.has(JournalEntry.LOADED)
                    && session.number("SELECT COUNT(*) FROM " + rows) == table.past.rows();
        }
        boolean empty = session.first("SELECT 1 FROM " + rows + " LIMIT 1").isEmpty();
        if (!empty && (!run.stopsAtFirstError() || table.past.awaitsComparison())) {
            long present = session.number("SELECT COUNT(*) FROM " + rows);
            if (present != table.past.rows()) {
                throw Failure.failed(
                        Subject.SERVER,
                        "%s holds %s, but the interrupted restore loaded %,d."
                                .formatted(table.place, Units.count(present, "row"), table.past.rows()),
                        Reload.REMEDY);
            }
        }
        // A script may have altered a table that has no rows yet.
        return !empty || (run.stopsAtFirstError() && table.past.rows() == 0);
    }

    private void adopt(Session session, TableTask table) {
        TableDdl present = TableDdl.read(session, table.place);
        describe(table, present);
        if (run.target().isInGalera() && !run.target().isInnoDb(present.engine())) {
            run.job()
                    .omit(
                            table.name.toString(),
                            "Galera does not replicate the rows of %s, so they reach this node only"
                                    .formatted(present.engine()));
        }
        if (table.followsFreshStart) {
            beginAgain(session, table);
        } else if (table.isResumed() && !table.exact && !table.past.has(JournalEntry.LOADED)) {
            throw Failure.failed(
                    Subject.SERVER,
                    "It is unknown which rows the interrupted restore added to %s.".formatted(table.name),
                    "Remove those rows, and run the command again without %s.".formatted(Option.RESUME));
        }
        table.rows.set(table.past.rows());
    }

    private void beginAgain(Session session, TableTask table) {
        if (table.past.steps().size() > 1) {
            run.journal().forgetRows(session, table.item);
        }
        table.past = table.past.claimOnly();
        table.begunAgain = true;
    }

    private void describe(TableTask table, TableDdl ddl) {
        Target target = run.target();
        table.transactional = target.isTransactional(ddl.engine());
        table.exact = table.transactional && run.journal().isTransactional();
        // Outside the interleaved lock mode, LOAD DATA holds the table's AUTO_INCREMENT lock from start to end.
        boolean locksCounter = ddl.hasAutoIncrement() && target.variables().number("innodb_autoinc_lock_mode") != 2;
        table.serial = table.source.ordered() || !table.transactional || locksCounter;
    }
}
