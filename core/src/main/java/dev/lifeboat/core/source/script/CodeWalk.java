package dev.lifeboat.core.source.script;

import com.google.common.base.Suppliers;
import com.google.common.collect.Multimap;
import com.google.common.collect.Multimaps;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.source.script.CodeUse.Kind;
import dev.lifeboat.core.source.script.KnownCode.Defined;
import dev.lifeboat.core.sql.QualifiedName;
import dev.lifeboat.core.sql.RowLocation;
import dev.lifeboat.core.sql.SqlText;
import dev.lifeboat.core.sql.Words;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Goes from code to the code that it uses, and collects what it could change. Names are the target's. */
final class CodeWalk {

    /**
     * @param noun as it follows CREATE; empty for a compound statement
     * @param home the schema that its bare names are in
     * @param use what is done to it, which a view or a table passes on
     */
    private record Body(String noun, String home, SqlText sql, CodeUse use) {}

    private final KnownCode code;
    private final StatementFilter filter;
    private final Map<String, String> moved;
    private final Supplier<Session> session;
    private final Supplier<Multimap<CodeUse.Key, Defined>> ownCode;
    private final Supplier<Set<ObjectName>> ownTables;
    private final Supplier<List<String>> schemas;
    private final Deque<Body> left = new ArrayDeque<>();
    private final Set<CodeUse> seen = new HashSet<>();
    private final Set<ObjectName> copiedDefinitions = new HashSet<>();
    private final Set<String> atRisk = new TreeSet<>();
    private final Set<String> linkedTables = new TreeSet<>();
    private boolean dynamicSql;

    CodeWalk(KnownCode code, ScriptPlan plan, Supplier<Session> session) {
        this.code = code;
        this.filter = plan.filter();
        this.moved = plan.script().moved();
        this.session = session;
        this.ownCode = Suppliers.memoize(() -> Multimaps.index(
                code.defined(), own -> CodeUse.Key.of(filter.target(own.object().moved(moved)))));
        this.ownTables = Suppliers.memoize(() -> code.created().stream()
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
        for (TouchedObject object : code.target().behind(use, session)) {
            String schema = object.name().schema();
            TargetCode.read(object, session.get())
                    .ifPresentOrElse(sql -> enter(new Body(object.noun(), schema, sql, use)), () -> atRisk.add(schema));
        }
    }

    void enter(Statement compound) {
        enter("", compound, new CodeUse(Kind.PROCEDURE, new ObjectName("", "")));
    }

    void enter(Defined own, CodeUse use) {
        enter(own.object().noun(), own.statement(), use);
    }

    Reach finish() {
        for (Body body = left.poll(); body != null; body = left.poll()) {
            if (body.noun().equals("TABLE")) {
                visitTable(body);
            } else {
                visitCode(body);
            }
        }
        return new Reach(atRisk, linkedTables, dynamicSql);
    }

    private void enter(String noun, Statement statement, CodeUse use) {
        Statement placed = statement.moved(moved);
        String home = noun.equals("TABLE") ? placed.currentSchema().orElseGet(placed::home) : placed.home();
        enter(new Body(noun, filter.target(home), placed.renamed(placed.text(), filter.renames()), use));
    }

    private void enter(Body body) {
        if (body.use().runs(body.sql())) {
            left.add(body);
        }
    }

    private void visitCode(Body body) {
        SqlText sql = body.sql();
        Kind effect = body.noun().equals("VIEW") ? body.use().kind() : effect(body);
        List<ObjectName> tables = KnownCode.tables(sql, body.home());
        if (effect == Kind.WRITE && body.noun().matches("TRIGGER|VIEW")) {
            // These run no dynamic SQL, so they change only tables that they name.
            tables.forEach(this::change);
        } else if (effect == Kind.WRITE) {
            atRisk.add(body.home());
            schemas.get().stream().filter(sql::namesSchema).forEach(atRisk::add);
            dynamicSql |= sql.runsDynamicSql();
        }
        code.forEachCall(new Words(sql.bytes(), sql.dialect()), body.home(), this::follow);
        tables.forEach(table -> follow(new CodeUse(effect, table)));
    }

    /** No trigger of a member fires for a MERGE table, so reads and inserts end here. */
    private void visitTable(Body body) {
        if (body.use().kind() != Kind.WRITE) {
            return;
        }
        RowLocation rows = RowLocation.of(body.sql());
        if (rows.linked()) {
            linkedTables.add(body.use().name().toString());
        }
        rows.members().forEach(member -> change(new ObjectName(member.schemaOr(body.home()), member.name())));
        QualifiedName like = rows.like();
        if (like != null) {
            enterDefinition(new ObjectName(like.schemaOr(body.home()), like.name()), body.use());
        }
    }

    private void enterDefinition(ObjectName table, CodeUse use) {
        if (copiedDefinitions.add(table)) {
            ownCode.get().get(CodeUse.Key.of(TouchedObject.ofTable(table))).stream()
                    .filter(own -> own.object().noun().equals("TABLE"))
                    .forEach(own -> enter(own, use));
            TargetCode.read(TouchedObject.ofTable(table), session.get())
                    .ifPresent(sql -> enter(new Body("TABLE", table.schema(), sql, use)));
        }
    }

    private void change(ObjectName table) {
        if (!ownTables.get().contains(table)) {
            atRisk.add(table.schema());
        }
    }

    /** The most that it does to any table by itself. */
    private static Kind effect(Body body) {
        Words words = new Words(body.sql().bytes(), body.sql().dialect());
        if (body.noun().equals("TRIGGER")) {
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
}
