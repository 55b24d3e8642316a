package dev.lifeboat.core.source.script;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.Suppliers;
import com.google.common.collect.Comparators;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Multimap;
import com.google.common.collect.Multimaps;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.load.plan.RestorePlan;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.source.script.CodeUse.Kind;
import dev.lifeboat.core.sql.QualifiedName;
import dev.lifeboat.core.sql.SqlText;
import dev.lifeboat.core.sql.Words;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Follows a script's statements through its own routines, packages, views and triggers and the target's, to the schemas in
 * which they could change or remove something. Code that only reads and inserts is harmless, as the script's own INSERTs are.
 */
final class CalledCode {

    private record Defined(TouchedObject object, Statement statement) {}

    /**
     * A statement's own use of code, in the script's names.
     *
     * @param home the schema that must be chosen for it to run, if any
     * @param own a view or trigger that the script had defined by then. A dump's triggers come after its rows
     */
    private record Call(String home, CodeUse use, @Nullable Defined own) {}

    private final TargetCode target;
    /** Of routines and packages, in lower case. */
    private final Set<String> names;

    private final Multimap<CodeUse.Key, Defined> defined = LinkedHashMultimap.create();
    /** The script's tables and views, chosen or not. The chosen ones have none of the target's code. */
    private final Set<ObjectName> created = new HashSet<>();

    private final List<Statement> compounds = new ArrayList<>();
    private final Set<Call> calls = new HashSet<>();
    private final Set<Call> admitted = new HashSet<>();
    private final NestedStatements nested = new NestedStatements();
    /** Rows are most of a script, and are searched for calls only if one could matter. */
    private boolean anyFunctionMayWrite;

    /** The session must be in utf8mb4. */
    CalledCode(Session session) {
        this.target = new TargetCode(session);
        this.names = new HashSet<>(target.routineNames());
        this.anyFunctionMayWrite = target.anyFunctionMayWrite();
    }

    /** Call it for all statements. Says whether any may have run code since {@link #admitted}. */
    boolean note(Statement statement) {
        Optional<List<Statement>> inner = nested.in(statement);
        inner.orElse(List.of()).forEach(this::note);
        Verb verb = statement.verb();
        if (verb == Verb.CREATE_CODE) {
            define(statement);
        } else if (verb == Verb.ALTER
                && statement.noun().equals("VIEW")
                && statement.words().is("ALTER")) {
            note(asCreate(statement));
        } else if (inner.isEmpty() && !statement.noun().equals("CALL")) {
            compounds.add(statement);
        } else {
            noteUses(statement);
        }
        if (verb == Verb.CREATE_TABLE
                || (verb == Verb.CREATE_CODE && statement.noun().equals("VIEW"))) {
            created.add(statement.subject());
        }
        if ((verb == Verb.CREATE_TABLE || verb == Verb.CREATE_TEMPORARY || verb == Verb.ALTER)
                && statement.noun().equals("TABLE")) {
            noteMerge(statement);
        }
        statement.forEachRename((from, to) -> rename(statement, from, to));
        return !calls.isEmpty() || !compounds.isEmpty();
    }

    /** From now on, {@link #schemasAtRisk} is about later statements alone. */
    void admitted() {
        admitted.addAll(calls);
        calls.clear();
        compounds.clear();
    }

    /** Under the target's names. They need not be chosen: code reaches whatever it names. */
    Set<String> schemasAtRisk(ScriptPlan plan, Supplier<Session> session) {
        StatementFilter filter = plan.filter();
        Map<String, String> moved = plan.script().moved();
        Predicate<String> runsIn = home ->
                home.isEmpty() || StatementFilter.isSystem(home) || filter.reaches(moved.getOrDefault(home, home));
        Walk walk = new Walk(plan, session);
        // A copy gets no trigger that leads out of it.
        Walk inCopies = new Walk(plan, session);
        Set<String> copies = new HashSet<>();
        compounds.stream().filter(statement -> runsIn.test(homeOf(statement))).forEach(walk::enter);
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
        Set<String> atRisk = walk.finish();
        inCopies.finish().stream().filter(copies::contains).forEach(atRisk::add);
        atRisk.removeIf(schema -> schema.isEmpty() || StatementFilter.isSystem(schema));
        return atRisk;
    }

    private void define(Statement statement) {
        TouchedObject object = TouchedObject.of(statement).get(0);
        defined.put(CodeUse.Key.of(object), new Defined(object, statement));
        admitted.clear();
        if (object.kind() == RestorePlan.Kind.ROUTINE) {
            names.add(object.name().name().toLowerCase(Locale.ROOT));
            anyFunctionMayWrite |= !object.noun().equals("PROCEDURE")
                    && TargetCode.MAY_WRITE
                            .matcher(new String(statement.sql(), ISO_8859_1))
                            .find();
        }
    }

    /** ALTER VIEW gives a whole definition, in the grammar of CREATE VIEW. */
    private static Statement asCreate(Statement alter) {
        String sql = new String(alter.sql(), ISO_8859_1);
        int start = alter.words().start();
        return alter.with(
                (sql.substring(0, start) + "CREATE" + sql.substring(start + "ALTER".length())).getBytes(ISO_8859_1));
    }

    /** A write to a MERGE table reaches its members, so it counts as a view of them. Unlike a view, it can be truncated. */
    private void noteMerge(Statement table) {
        List<QualifiedName> members = table.text().mergeMembers();
        if (!members.isEmpty()) {
            String view = "CREATE VIEW %s AS SELECT 1 FROM %s"
                    .formatted(
                            table.meaning().subjects().get(0).sql(),
                            members.stream().map(QualifiedName::sql).collect(Collectors.joining(", ")));
            define(table.with(table.settings().encode(view)));
        } else if (table.words().is("TRUNCATE")) {
            CodeUse use = new CodeUse(Kind.WRITE, table.subject());
            defined.get(use.key()).stream()
                    .filter(own -> own.object().isTableLike())
                    .forEach(own -> add(new Call(homeOf(table), use, own)));
        }
    }

    /** The code stays under the old name too, since earlier statements may have reached it there. */
    private void rename(Statement statement, ObjectName from, ObjectName to) {
        CodeUse old = new CodeUse(Kind.WRITE, from);
        for (Defined own : List.copyOf(defined.get(old.key()))) {
            TouchedObject object = own.object().afterRename(to);
            defined.put(CodeUse.Key.of(object), new Defined(object, own.statement()));
            admitted.clear();
        }
        if (created.contains(from)) {
            created.add(to);
        } else {
            // The target lists its code under the old name, where no later write would find it.
            add(new Call(homeOf(statement), old, null));
        }
    }

    private void noteUses(Statement statement) {
        Verb verb = statement.verb();
        if (verb == Verb.INSERT || verb == Verb.WRITE) {
            Kind kind = verb == Verb.INSERT ? Kind.INSERT : Kind.WRITE;
            statement.subjects().forEach(table -> add(statement, new CodeUse(kind, table)));
        }
        if (verb == Verb.UNKNOWN
                || (anyFunctionMayWrite
                        && (verb.isTransactional() || verb == Verb.CREATE_TABLE || verb == Verb.CREATE_TEMPORARY))) {
            String current = statement.currentSchema().orElse("");
            forEachCall(statement.words(), current, use -> add(statement, use));
            if (statement.words().seek("SELECT")) {
                tables(statement.text(), current).forEach(table -> add(statement, new CodeUse(Kind.READ, table)));
            }
        }
    }

    private void add(Statement statement, CodeUse use) {
        String home = homeOf(statement);
        // A write to what is left out does not run, but a read of it does, and then meets the target's view.
        if (!use.kind().isOfTable() || use.kind() == Kind.READ || !created.contains(use.name())) {
            add(new Call(home, use, null));
        }
        if (use.kind().isOfTable() && !defined.isEmpty()) {
            defined.get(use.key()).forEach(own -> add(new Call(home, use, own)));
        }
    }

    private void add(Call call) {
        if (!admitted.contains(call)) {
            calls.add(call);
        }
    }

    /** Goes from code to the code that it uses, under the target's names. */
    private final class Walk {

        /** {@code use} is how a view is used, which reaches through to its tables; for other code, READ. */
        private record Body(String schema, SqlText sql, Kind use) {}

        private final StatementFilter filter;
        private final Map<String, String> moved;
        private final Supplier<Session> session;
        private final Supplier<Multimap<CodeUse.Key, Defined>> ownCode;
        private final Supplier<Set<ObjectName>> ownTables;
        private final Supplier<List<String>> schemas;
        private final Deque<Body> left = new ArrayDeque<>();
        private final Set<CodeUse> seen = new HashSet<>();
        private final Set<String> atRisk = new TreeSet<>();

        Walk(ScriptPlan plan, Supplier<Session> session) {
            this.filter = plan.filter();
            this.moved = plan.script().moved();
            this.session = session;
            this.ownCode = Suppliers.memoize(() -> Multimaps.index(
                    defined.values(),
                    own -> CodeUse.Key.of(filter.target(own.object().moved(moved)))));
            this.ownTables = Suppliers.memoize(() -> created.stream()
                    .map(table -> TouchedObject.ofTable(table).moved(moved))
                    .filter(filter::includes)
                    .map(table -> filter.target(table.name()))
                    .collect(Collectors.toSet()));
            this.schemas = Suppliers.memoize(() -> Existing.schemas("", session.get()));
        }

        void follow(CodeUse use) {
            if (seen.add(use)) {
                ownCode.get().get(use.key()).forEach(own -> enter(own, use));
                followOnTarget(use);
            }
        }

        void followOnTarget(CodeUse use) {
            for (TouchedObject code : target.behind(use, session)) {
                String schema = code.name().schema();
                TargetCode.read(code, session.get())
                        .ifPresentOrElse(sql -> enter(schema, sql, use), () -> atRisk.add(schema));
            }
        }

        void enter(Statement compound) {
            left.add(onTarget(compound));
        }

        void enter(Defined own, CodeUse use) {
            Body body = onTarget(own.statement());
            enter(body.schema(), body.sql(), use);
        }

        Set<String> finish() {
            for (Body body = left.poll(); body != null; body = left.poll()) {
                SqlText sql = body.sql();
                Kind effect = Comparators.max(body.use(), effect(sql));
                List<ObjectName> tables = tables(sql, body.schema());
                if (effect == Kind.WRITE && (is(sql, SqlText.Creates.TRIGGER) || is(sql, SqlText.Creates.VIEW))) {
                    // These run no dynamic SQL, so they change only tables that they name.
                    tables.stream()
                            .filter(table -> !ownTables.get().contains(table))
                            .forEach(table -> atRisk.add(table.schema()));
                } else if (effect == Kind.WRITE) {
                    atRisk.add(body.schema());
                    schemas.get().stream().filter(sql::namesSchema).forEach(atRisk::add);
                }
                forEachCall(new Words(sql.bytes(), sql.dialect()), body.schema(), this::follow);
                tables.forEach(table -> follow(new CodeUse(effect, table)));
            }
            return atRisk;
        }

        private void enter(String schema, SqlText sql, CodeUse use) {
            if (use.runs(sql)) {
                left.add(new Body(schema, sql, is(sql, SqlText.Creates.VIEW) ? use.kind() : Kind.READ));
            }
        }

        private Body onTarget(Statement statement) {
            Statement placed = statement.moved(moved);
            return new Body(filter.target(homeOf(placed)), placed.renamed(placed.text(), filter.renames()), Kind.READ);
        }
    }

    private void forEachCall(Words words, String home, Consumer<CodeUse> action) {
        String before = "";
        while (!words.atEnd()) {
            if (!words.isName()) {
                before = words.is(";") ? ";" : "";
                words.advance();
                continue;
            }
            QualifiedName name = words.name();
            String qualifier = name.schema();
            if (qualifier != null && names.contains(qualifier.toLowerCase(Locale.ROOT))) {
                action.accept(new CodeUse(Kind.PACKAGE, new ObjectName(home, qualifier)));
            }
            if (names.contains(name.name().toLowerCase(Locale.ROOT))) {
                ObjectName routine = new ObjectName(name.schemaOr(home), name.name());
                if (words.is(".")) {
                    action.accept(new CodeUse(Kind.PACKAGE, routine));
                }
                // In MariaDB's Oracle mode, a procedure's name alone is a statement.
                if (before.equalsIgnoreCase("CALL")
                        || (words.is("(", ";") && before.matches("(?i);|BEGIN|THEN|ELSE|LOOP"))) {
                    action.accept(new CodeUse(Kind.PROCEDURE, routine));
                }
                if (words.is("(") && !before.matches("(?i)CALL|INTO|TABLE|EXISTS|FUNCTION|PROCEDURE")) {
                    action.accept(new CodeUse(Kind.FUNCTION, routine));
                }
            }
            before = name.name();
        }
    }

    /** The most that it does to any table by itself. */
    private static Kind effect(SqlText sql) {
        Words words = new Words(sql.bytes(), sql.dialect());
        if (is(sql, SqlText.Creates.TRIGGER)) {
            words.seek("EACH");
        } else if (words.accept("CREATE")) {
            words.skip("OR", "REPLACE");
        }
        Kind effect = Kind.READ;
        while (!words.atEnd()) {
            String word = words.keyword();
            if (word.equals("FOR")) {
                words.accept("UPDATE");
            } else if (word.matches("UPDATE|DELETE|DROP|ALTER|RENAME|PREPARE|EXECUTE")
                    || (word.matches("REPLACE|TRUNCATE") && !words.is("("))) {
                return Kind.WRITE;
            } else if (word.equals("INSERT") && !words.is("(")) {
                effect = Kind.INSERT;
            }
        }
        return effect;
    }

    private static boolean is(SqlText sql, SqlText.Creates kind) {
        return sql.creates().equals(Optional.of(kind));
    }

    private static List<ObjectName> tables(SqlText sql, String home) {
        return sql.tables(home).stream()
                .map(table -> new ObjectName(table.schemaOr(home), table.name()))
                .toList();
    }

    private static String homeOf(Statement statement) {
        return statement.meaning().subjects().isEmpty()
                ? statement.currentSchema().orElse("")
                : statement.subject().schema();
    }
}
