package dev.lifeboat.core.interchange.script;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.interchange.Words;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.restore.RestoreOptions;
import dev.lifeboat.core.restore.Stage;
import dev.lifeboat.core.server.ServerVersion;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Runs a script once. Tables and their rows go to the engine wherever order cannot matter, and stored code waits for
 * them. Anything else first has all that came before it finished, and then runs alone.
 *
 * <p>Its steps depend on nothing but the script and what the stage remembers, so a resume takes the same ones.
 */
final class Player {
    /** Looking at a table that the script did not just define pays only for this much, or this many statements. */
    private static final int WORTH_BYTES = 16 * Units.KIB;

    private static final int WORTH_STATEMENTS = 64;

    private final Stage stage;
    private final ServerVersion version;
    private final Scope scope;
    private final @Nullable Survey survey;
    private final boolean replaces;
    private final Job job;
    private final ClientState state;
    private final Feed feed;
    private final Tables tables;
    private final Solo solo;
    private final Backlog backlog;
    private final Schemas schemas;
    /** The objects that the script has created, changed or dropped, by {@link Claim#key()}. */
    private final Set<Claim> own = new HashSet<>();

    private final Map<ObjectName, Optional<Shape>> inspected = new HashMap<>();
    private int insertsInARow;
    /** Whether rows of the open transaction have been committed ahead of its end. */
    private boolean committedEarly;

    Player(ScriptPlan plan, Stage stage, Job job) {
        RestoreOptions options = plan.context().restore();
        InsertSender sender = new InsertSender(job);
        this.stage = stage;
        this.version = plan.script().server().version();
        this.scope = plan.scope();
        this.survey = plan.survey();
        // Without either option the plan has refused whatever is in the way.
        this.replaces = options.existing() != RestoreOptions.Existing.REFUSE || options.resume();
        this.job = job;
        this.state = new ClientState(plan.script().options());
        this.feed = new Feed(plan.script(), scope, state, options, job);
        this.tables = new Tables(stage, sender, plan.context().batchBytes(), plan.rowBytes());
        this.solo = new Solo(plan, stage, state, sender, job);
        this.backlog = new Backlog(solo, scope, options);
        this.schemas = new Schemas(solo, backlog, scope, plan.script().schema());
    }

    /** Returns what the script named. */
    Inventory play() {
        try (feed) {
            stage.always(state::start);
            for (Statement statement = feed.next(); statement != null; statement = feed.next()) {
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
            catchUp();
            solo.drain();
            feed.reportPassedOver();
            return feed.inventory();
        }
    }

    private void dispatch(Statement statement) {
        switch (statement.verb()) {
            case NOTHING, USE, BEGIN, COMMIT, ROLLBACK -> {}
            case LOCK, UNLOCK -> tables.completeReceiving(); // A lock would keep out the other connections.
            case SET -> {
                solo.drain();
                stage.always(session -> committedEarly &= !set(statement, session));
            }
            case SET_GLOBAL -> {
                catchUp(); // What waits may need the old value, as a function needs log_bin_trust_function_creators.
                solo.run(statement);
            }
            case CREATE_SCHEMA -> schemas.create(statement);
            case ALTER_SCHEMA -> backlog.alterSchema(statement);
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
            session.execute(statement.sql());
            return state.assigned(statement.assignments(), session);
        } catch (SqlError e) {
            throw statement.failure(e);
        }
    }

    private void dropSchema(Statement statement) {
        if (backlog.altersSchema()
                || own.stream().anyMatch(claim -> claim.name().schema().equals(statement.subjectSchema()))) {
            catchUp();
        }
        schemas.drop(statement);
    }

    private void createTable(Statement statement) {
        Claim table = Claim.of(statement).get(0);
        tables.completeReceiving();
        schemas.provideFor(statement, List.of(table));
        boolean first = !own.contains(table.key());
        if (backlog.altersSchema() && !namesOwnCharacterSet(statement)) {
            catchUp();
        }
        solo.drain();
        boolean plain = !own.contains(table.key())
                && !feed.isOnTemporaryTable()
                && !Scope.isSystem(scope.target(table.name()).schema());
        if (plain && tables.define(statement, version)) {
            backlog.cancelDrops(table.name());
            own.add(table.key());
            return;
        }
        if (first && replaces && !backlog.bearsOn(table.name())) {
            backlog.drop(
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
        Claim object = Claim.of(statement).get(0);
        schemas.provideFor(statement, List.of(object));
        backlog.create(statement, object, own.add(object.key()) && replaces);
    }

    private void drop(Statement statement) {
        if (feed.isOnTemporaryTable()) {
            runAlone(statement);
            return;
        }
        tables.completeReceiving();
        for (Claim object : Claim.of(statement)) {
            boolean ours = own.contains(object.key());
            // Nothing says whose trigger this is. The one that takes its name replaces it.
            boolean unsure = object.noun().equals("TRIGGER")
                    && !ours
                    && !scope.takesEveryTableOf(object.name().schema());
            if (scope.includes(object) && !unsure) {
                backlog.drop(statement, object, ours);
            }
        }
    }

    private boolean loadInParallel(Statement statement) {
        ObjectName name = statement.subject();
        Settings settings = statement.settings();
        if (feed.isOnTemporaryTable() || !settings.isPortable() || (state.inTransaction() && !mayCommitEarly(name))) {
            return false;
        }
        if (backlog.bearsOn(name)) {
            catchUp();
        }
        Optional<Shape> held = tables.shapeOf(name);
        boolean worthALook = statement.sql().length >= WORTH_BYTES || insertsInARow > WORTH_STATEMENTS;
        Optional<Shape> shape = held.or(() -> worthALook ? inspect(statement) : Optional.empty())
                .filter(found -> !found.isCheckedUnder(settings));
        Optional<Insert> insert =
                shape.flatMap(found -> Insert.parse(statement, found.counter())).filter(Insert::isOrderFree);
        if (insert.isEmpty()) {
            return false;
        }
        solo.drain();
        if (held.isEmpty()) {
            feed.requireWhole();
            tables.adopt(name, shape.orElseThrow());
        }
        committedEarly |= state.inTransaction();
        tables.add(name, insert.get());
        return true;
    }

    /** Only an error could tell the difference, and then only in a table that somebody else may be reading. */
    private boolean mayCommitEarly(ObjectName table) {
        boolean fromProgram = feed.isFromProgram();
        return (survey == null ? fromProgram : survey.commitsAll())
                && (fromProgram || own.contains(Claim.ofTable(table)));
    }

    private Optional<Shape> inspect(Statement statement) {
        return inspected.computeIfAbsent(statement.subject(), name -> {
            solo.drain();
            String answer = stage.remember(session -> Shape.inspect(scope.target(name), statement.settings(), session)
                    .map(Shape::toText)
                    .orElse(""));
            return answer.isEmpty() ? Optional.empty() : Optional.of(Shape.fromText(answer));
        });
    }

    private void runAlone(Statement statement) {
        List<Claim> claims = Claim.of(statement);
        catchUp();
        if (statement.verb() != Verb.DROP) {
            schemas.provideFor(statement, claims);
        }
        if (statement.verb() == Verb.CREATE_TABLE || statement.verb() == Verb.ALTER) {
            claims.forEach(claim -> own.add(claim.key()));
        }
        if (!statement.verb().isTransactional()) {
            inspected.clear();
        }
        if (state.inTransaction() && !statement.verb().commits()) {
            feed.unread(statement);
            solo.transaction(statement.place(), this::restOfTransaction, () -> restOfTransaction(null));
            inspected.clear();
        } else {
            solo.run(statement);
        }
    }

    /** Runs the statements up to the end of the script's transaction or, without a session, passes over them. */
    private void restOfTransaction(@Nullable Session session) {
        Place firstWrite = null;
        for (Statement statement = feed.next(); statement != null; statement = feed.next()) {
            Statement current = statement;
            if (state.isEndedBy(statement)) {
                if (statement.verb() == Verb.ROLLBACK && session != null) {
                    session.execute("ROLLBACK");
                }
                feed.unread(statement);
                return;
            }
            firstWrite = firstWrite == null && statement.verb().mayWriteRows() ? statement.place() : firstWrite;
            feed.requireWhole();
            if (statement.verb() == Verb.SET) {
                stage.always(own -> committedEarly &= !set(current, own));
            } else if (statement.verb() != Verb.USE && statement.verb() != Verb.UNLOCK) {
                if (session == null) {
                    solo.skip(statement);
                } else {
                    solo.execute(session, statement);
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
        feed.requireWhole();
        backlog.dropping().forEach(name -> own.add(Claim.ofTable(name)));
        Set<ObjectName> defined = tables.settle();
        if (backlog.run(defined, state.settings())) {
            inspected.clear();
        }
    }

    private static Failure cannotRollBack(String where) {
        return Failure.failed(
                "At %s a transaction is rolled back, but its rows are already in: dump programs commit all that they write."
                        .formatted(where),
                "Import the script from a file, which is read through before it runs, with --overwrite.");
    }
}
