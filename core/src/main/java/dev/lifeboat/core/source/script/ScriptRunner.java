package dev.lifeboat.core.source.script;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.load.RestoreOptions;
import dev.lifeboat.core.load.Stage;
import dev.lifeboat.core.server.ServerVersion;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import dev.lifeboat.core.sql.Words;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Runs a script once. Tables and rows load in parallel wherever their order cannot matter, and stored code is deferred
 * until they are loaded. Any other statement waits for all earlier work, and then runs alone.
 *
 * <p>Its steps depend on nothing but the script and what the stage remembers, so a resume takes the same ones.
 */
final class ScriptRunner {
    /** Looking at a table that the script did not just define pays only for this much, or this many statements. */
    private static final int WORTH_BYTES = 16 * Units.KIB;

    private static final int WORTH_STATEMENTS = 64;

    private final Stage stage;
    private final ServerVersion version;
    private final StatementFilter filter;
    private final @Nullable ScriptScan scan;
    private final boolean replaces;
    private final Job job;
    private final ClientState state;
    private final SelectedStatements statements;
    private final Tables tables;
    private final SerialExecutor serial;
    private final DeferredStatements deferred;
    private final Schemas schemas;
    /** The objects that the script has created, changed or dropped, by {@link TouchedObject#key()}. */
    private final Set<TouchedObject> own = new HashSet<>();

    private final Map<ObjectName, Optional<TableTraits>> inspected = new HashMap<>();
    private int insertsInARow;
    /** Whether rows of the open transaction have been committed ahead of its end. */
    private boolean committedEarly;

    ScriptRunner(ScriptPlan plan, Stage stage, Job job) {
        RestoreOptions options = plan.context().restore();
        InsertSender sender = new InsertSender();
        this.stage = stage;
        this.version = plan.script().server().version();
        this.filter = plan.filter();
        this.scan = plan.scan();
        // Without either option the plan has refused whatever is in the way.
        this.replaces = options.existing() != RestoreOptions.Existing.REFUSE || options.resume();
        this.job = job;
        this.state = new ClientState(plan.script().options());
        this.statements = new SelectedStatements(plan, state, options, job);
        this.tables = new Tables(stage, sender, plan.context().batchBytes(), plan.rowBytes());
        this.serial = new SerialExecutor(plan, stage, state, sender, job);
        this.deferred = new DeferredStatements(serial, filter);
        this.schemas = new Schemas(serial, deferred, filter, plan.script().schema());
    }

    /** Returns what the script named. */
    ScriptContents play() {
        try (statements) {
            stage.always(state::start);
            for (Statement statement = statements.next(); statement != null; statement = statements.next()) {
                insertsInARow = statement.verb() == Verb.INSERT ? insertsInARow + 1 : 0;
                if (state.isEndedBy(statement)) {
                    endTransaction(statement);
                }
                state.passed(statement);
                dispatch(statement);
            }
            if (committedEarly) {
                throw cannotRollBack("the end of the script");
            }
            settleAndRunDeferred();
            serial.drain();
            statements.reportPassedOver();
            return statements.contents();
        }
    }

    private void dispatch(Statement statement) {
        switch (statement.verb()) {
            case NOTHING, USE, BEGIN, COMMIT, ROLLBACK -> {}
            case LOCK, UNLOCK -> tables.completeReceiving(); // A lock would keep out the other connections.
            case SET -> {
                serial.drain();
                stage.always(session -> committedEarly &= !set(statement, session));
            }
            case SET_GLOBAL -> {
                catchUp(); // What waits may need the old value, as a function needs log_bin_trust_function_creators.
                serial.run(statement);
            }
            case CREATE_SCHEMA -> schemas.create(statement);
            case ALTER_SCHEMA -> deferred.alterSchema(statement);
            case DROP_SCHEMA -> dropSchema(statement);
            case CREATE_TABLE -> createTable(statement);
            case CREATE_CODE -> createCode(statement);
            case DROP -> drop(statement);
            case INSERT -> {
                if (!loadInParallel(statement)) {
                    runAlone(statement);
                }
            }
            default -> runAlone(statement);
        }
    }

    private boolean set(Statement statement, Session session) {
        try {
            return state.set(statement, session, job);
        } catch (SqlError e) {
            throw statement.failure(e);
        }
    }

    private void dropSchema(Statement statement) {
        if (deferred.altersSchema()
                || own.stream().anyMatch(touched -> touched.name().schema().equals(statement.subjectSchema()))) {
            catchUp();
        }
        schemas.drop(statement);
    }

    private void createTable(Statement statement) {
        TouchedObject table = TouchedObject.of(statement).get(0);
        tables.completeReceiving();
        schemas.provideFor(statement, List.of(table));
        boolean first = !own.contains(table.key());
        if (deferred.altersSchema() && !namesOwnCharacterSet(statement)) {
            catchUp();
        }
        serial.drain();
        boolean plain = !own.contains(table.key())
                && !statements.isOnTemporaryTable()
                && !StatementFilter.isSystem(filter.target(table.name()).schema());
        if (plain && tables.define(statement, version)) {
            deferred.cancelDrops(table.name());
            own.add(table.key());
            return;
        }
        if (first && replaces && !deferred.bearsOn(table.name())) {
            deferred.drop(
                    statement.with(statement
                            .settings()
                            .encode("DROP TABLE IF EXISTS " + table.name().sql())),
                    table,
                    false);
        }
        runAlone(statement);
    }

    /** As an option of the table, and not only of a column. */
    private static boolean namesOwnCharacterSet(Statement create) {
        int depth = 0;
        for (Words words = create.words(); !words.atEnd(); words.advance()) {
            depth += words.is("(") ? 1 : words.is(")") ? -1 : 0;
            if (depth == 0 && words.is("CHARSET")) {
                return true;
            }
        }
        return false;
    }

    private void createCode(Statement statement) {
        TouchedObject object = TouchedObject.of(statement).get(0);
        schemas.provideFor(statement, List.of(object));
        deferred.create(statement, object, own.add(object.key()) && replaces);
    }

    private void drop(Statement statement) {
        if (statements.isOnTemporaryTable()) {
            runAlone(statement);
            return;
        }
        tables.completeReceiving();
        for (TouchedObject object : TouchedObject.of(statement)) {
            boolean ours = own.contains(object.key());
            // Nothing says whose trigger this is. The one that takes its name replaces it.
            boolean unsure = object.noun().equals("TRIGGER")
                    && !ours
                    && !filter.takesEveryTableOf(object.name().schema());
            if (filter.includes(object) && !unsure) {
                deferred.drop(statement, object, ours);
            }
        }
    }

    private boolean loadInParallel(Statement statement) {
        ObjectName name = statement.subject();
        SessionSettings settings = statement.settings();
        if (statements.isOnTemporaryTable()
                || !settings.isPortable()
                || (state.inTransaction() && !mayCommitEarly(name))) {
            return false;
        }
        if (deferred.bearsOn(name)) {
            catchUp();
        }
        Optional<TableTraits> held = tables.traitsOf(name);
        boolean worthALook = statement.sql().length >= WORTH_BYTES || insertsInARow > WORTH_STATEMENTS;
        Optional<TableTraits> traits = held.or(() -> worthALook ? inspect(statement) : Optional.empty())
                .filter(found -> !found.isCheckedUnder(settings));
        Optional<Insert> insert = traits.flatMap(found -> Insert.parse(statement, found.counter()))
                .filter(Insert::isOrderFree);
        if (insert.isEmpty()) {
            return false;
        }
        serial.drain();
        if (held.isEmpty()) {
            statements.requireWhole();
            tables.adopt(name, traits.orElseThrow());
        }
        committedEarly |= state.inTransaction();
        tables.add(name, insert.get());
        return true;
    }

    /** Only an error could tell the difference, and then only in a table that somebody else may be reading. */
    private boolean mayCommitEarly(ObjectName table) {
        boolean fromProgram = statements.isFromProgram();
        return (scan == null ? fromProgram : scan.commitsAll())
                && (fromProgram || own.contains(TouchedObject.ofTable(table)));
    }

    private Optional<TableTraits> inspect(Statement statement) {
        return inspected.computeIfAbsent(statement.subject(), name -> {
            serial.drain();
            String answer =
                    stage.remember(session -> TableTraits.inspect(filter.target(name), statement.settings(), session)
                            .map(TableTraits::toText)
                            .orElse(""));
            return answer.isEmpty() ? Optional.empty() : Optional.of(TableTraits.fromText(answer));
        });
    }

    private void runAlone(Statement statement) {
        List<TouchedObject> touchedObjects = TouchedObject.of(statement);
        catchUp();
        // Once a transaction is open, its locks keep the guards in place, and a pipe does not show what is to come.
        if (scan == null
                ? statements.contents().mindsTriggers() || state.inTransaction()
                : scan.contents().mindsTriggers()) {
            stage.liftGuards();
        }
        if (statement.verb() != Verb.DROP) {
            schemas.provideFor(statement, touchedObjects);
        }
        if (statement.verb() == Verb.CREATE_TABLE || statement.verb() == Verb.ALTER) {
            touchedObjects.forEach(touched -> own.add(touched.key()));
        }
        if (!statement.verb().isTransactional()) {
            inspected.clear();
        }
        if (state.inTransaction() && !statement.verb().commits()) {
            statements.unread(statement);
            serial.transaction(statement.place(), this::restOfTransaction, () -> restOfTransaction(null));
            inspected.clear();
        } else {
            serial.run(statement);
        }
    }

    /** Runs the statements up to the end of the script's transaction or, without a session, passes over them. */
    private void restOfTransaction(@Nullable Session session) {
        SourcePosition firstWrite = null;
        for (Statement statement = statements.next(); statement != null; statement = statements.next()) {
            Statement current = statement;
            if (state.isEndedBy(statement)) {
                if (statement.verb() == Verb.ROLLBACK && session != null) {
                    session.execute("ROLLBACK");
                }
                statements.unread(statement);
                return;
            }
            firstWrite = firstWrite == null && statement.verb().mayWriteRows() ? statement.place() : firstWrite;
            statements.requireWhole();
            if (statement.verb() == Verb.SET) {
                stage.always(own -> committedEarly &= !set(current, own));
            } else if (statement.verb() != Verb.USE && statement.verb() != Verb.UNLOCK) {
                if (session == null) {
                    serial.skip(statement);
                } else {
                    serial.execute(session, statement);
                }
            }
            if (!state.inTransaction()) {
                return;
            }
        }
        if (session != null) {
            session.execute("ROLLBACK");
        }
        if (firstWrite != null) {
            job.omit("the changes from " + firstWrite, "the script never commits them, so they were rolled back");
        }
    }

    private void endTransaction(Statement statement) {
        if (committedEarly && statement.verb() == Verb.ROLLBACK) {
            throw cannotRollBack(statement.place().toString());
        }
        committedEarly = false;
    }

    /** Finishes all that has been put off, so that the server is where the client would have it. */
    private void catchUp() {
        settleAndRunDeferred();
        stage.allowCancel();
    }

    private void settleAndRunDeferred() {
        statements.requireWhole();
        deferred.dropping().forEach(name -> own.add(TouchedObject.ofTable(name)));
        Set<ObjectName> defined = tables.settle();
        if (deferred.run(defined, state.settings())) {
            inspected.clear();
        }
    }

    private static Failure cannotRollBack(String where) {
        return Failure.failed(
                Subject.INPUT,
                "At %s a transaction is rolled back, but its rows are already in: dump programs commit all that they write."
                        .formatted(where),
                "Import the script from a file, which is read through before it runs, with %s."
                        .formatted(Option.OVERWRITE));
    }
}
