package dev.lifeboat.core.source.script;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.source.script.CodeUse.Kind;
import dev.lifeboat.core.source.script.KnownCode.Defined;
import dev.lifeboat.core.sql.RowLocation;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Follows a script's statements through its own routines, packages, views and triggers and the target's, to the schemas in
 * which they could change or remove something. Code that only reads and inserts is harmless, as the script's own INSERTs are.
 */
final class CalledCode {

    /**
     * A statement's own use of code, in the script's names.
     *
     * @param home the schema that must be chosen for it to run, if any
     * @param own a view or trigger that the script had defined by then. A dump's triggers come after its rows
     */
    private record Call(String home, CodeUse use, @Nullable Defined own) {}

    private final KnownCode code;
    private final List<Statement> compounds = new ArrayList<>();
    private final Set<Call> calls = new HashSet<>();
    private final Set<Call> admitted = new HashSet<>();
    private final NestedStatements nested = new NestedStatements();

    /** The session must be in utf8mb4. */
    CalledCode(Session session) {
        this.code = new KnownCode(session);
    }

    /** Call it for all statements. Says whether any may have run code since {@link #admitted}. */
    boolean note(Statement statement) {
        Optional<List<Statement>> inner = nested.in(statement);
        inner.orElse(List.of()).forEach(this::note);
        Verb verb = statement.verb();
        // ALTER VIEW gives a whole definition.
        boolean definesView = statement.noun().equals("VIEW")
                && (verb == Verb.CREATE_CODE || statement.words().is("ALTER"));
        if (verb == Verb.CREATE_CODE || definesView) {
            define(TouchedObject.of(statement).get(0), statement);
        } else if (inner.isEmpty() && !statement.noun().equals("CALL")) {
            compounds.add(statement);
        } else {
            noteUses(statement);
        }
        if (verb == Verb.CREATE_TABLE || definesView) {
            code.created().add(statement.subject());
        }
        if ((verb == Verb.CREATE_TABLE || verb == Verb.CREATE_TEMPORARY || verb == Verb.ALTER)
                && statement.noun().equals("TABLE")) {
            noteTable(statement);
        }
        statement.forEachRename((from, to) -> rename(statement, from, to));
        return !calls.isEmpty() || !compounds.isEmpty();
    }

    /** From now on, {@link #reach} is about later statements alone. */
    void admitted() {
        admitted.addAll(calls);
        calls.clear();
        compounds.clear();
    }

    Reach reach(ScriptPlan plan, Supplier<Session> session) {
        StatementFilter filter = plan.filter();
        Map<String, String> moved = plan.script().moved();
        Predicate<String> runsIn = home ->
                home.isEmpty() || StatementFilter.isSystem(home) || filter.reaches(moved.getOrDefault(home, home));
        CodeWalk walk = new CodeWalk(code, plan, session);
        // A copy gets no trigger that leads out of it.
        CodeWalk inCopies = new CodeWalk(code, plan, session);
        Set<String> copies = new HashSet<>();
        compounds.stream().filter(statement -> runsIn.test(statement.home())).forEach(walk::enter);
        for (Call call : calls) {
            Kind kind = call.use().kind();
            TouchedObject used = TouchedObject.ofTable(call.use().name()).moved(moved);
            String schema = used.name().schema();
            if (!runsIn.test(call.home()) || ((kind == Kind.INSERT || kind == Kind.WRITE) && !filter.includes(used))) {
                continue;
            }
            Defined own = call.own();
            if (!kind.isOfTable()) {
                walk.follow(new CodeUse(
                        kind, new ObjectName(filter.target(schema), used.name().name())));
            } else if (own == null) {
                walk.followOnTarget(new CodeUse(kind, filter.target(used.name())));
            } else if (own.object().table() != null && plan.origin().mayBeCopy(schema, filter.renames())) {
                copies.add(filter.target(schema));
                inCopies.enter(own, call.use());
            } else {
                walk.enter(own, call.use());
            }
        }
        Reach reach = walk.finish();
        Set<String> atRisk = Stream.concat(
                        reach.schemas().stream(),
                        inCopies.finish().schemas().stream().filter(copies::contains))
                .filter(schema -> !schema.isEmpty() && !StatementFilter.isSystem(schema))
                .collect(Collectors.toCollection(TreeSet::new));
        return new Reach(atRisk, reach.linkedTables(), reach.dynamicSql());
    }

    private void define(TouchedObject object, Statement statement) {
        code.define(object, statement);
        admitted.clear();
    }

    private void noteTable(Statement table) {
        if (table.words().is("TRUNCATE")) {
            // It fires no trigger.
            CodeUse use = new CodeUse(Kind.WRITE, table.subject());
            code.behind(use).stream()
                    .filter(own -> own.object().isTableLike())
                    .forEach(own -> add(new Call(table.home(), use, own)));
        } else if (RowLocation.of(table.text()).mayBeElsewhere()) {
            define(TouchedObject.ofTable(table.subject()), table);
        }
    }

    /** The code stays under the old name too, since earlier statements may have reached it there. */
    private void rename(Statement statement, ObjectName from, ObjectName to) {
        CodeUse old = new CodeUse(Kind.WRITE, from);
        code.behind(old).forEach(own -> define(own.object().afterRename(to), own.statement()));
        if (code.created().contains(from)) {
            code.created().add(to);
        } else {
            // The target lists its code under the old name, where no later write would find it.
            add(new Call(statement.home(), old, null));
        }
    }

    private void noteUses(Statement statement) {
        Verb verb = statement.verb();
        if (verb == Verb.INSERT || verb == Verb.WRITE) {
            Kind kind = verb == Verb.INSERT ? Kind.INSERT : Kind.WRITE;
            statement.subjects().forEach(table -> add(statement, new CodeUse(kind, table)));
        }
        // Rows are most of a script, and are searched for calls only if one could matter.
        if (verb == Verb.UNKNOWN
                || (code.anyFunctionMayWrite()
                        && (verb.isTransactional() || verb == Verb.CREATE_TABLE || verb == Verb.CREATE_TEMPORARY))) {
            String current = statement.currentSchema().orElse("");
            code.forEachCall(statement.words(), current, use -> add(statement, use));
            if (statement.words().seek("SELECT")) {
                KnownCode.tables(statement.text(), current)
                        .forEach(table -> add(statement, new CodeUse(Kind.READ, table)));
            }
        }
    }

    private void add(Statement statement, CodeUse use) {
        String home = statement.home();
        // A write to what is left out does not run, but a read of it does, and then meets the target's view.
        if (!use.kind().isOfTable()
                || use.kind() == Kind.READ
                || !code.created().contains(use.name())) {
            add(new Call(home, use, null));
        }
        if (use.kind().isOfTable()) {
            code.behind(use).forEach(own -> add(new Call(home, use, own)));
        }
    }

    private void add(Call call) {
        if (!admitted.contains(call)) {
            calls.add(call);
        }
    }
}
