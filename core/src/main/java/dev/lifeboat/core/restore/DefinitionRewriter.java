package dev.lifeboat.core.restore;

import dev.lifeboat.core.catalog.Definition;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.RawSql;
import dev.lifeboat.core.catalog.Schema;
import dev.lifeboat.core.catalog.Sequence;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.server.ServerVersion;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.sql.CreateTable;
import dev.lifeboat.core.sql.Dialect;
import dev.lifeboat.core.sql.QualifiedName;
import dev.lifeboat.core.sql.Renames;
import dev.lifeboat.core.sql.SqlText;
import dev.lifeboat.core.sql.TablePart;
import java.util.Optional;

/**
 * Turns the source's definitions into the target's: new names, definers and collations. What is restored under a new
 * name is taken for a copy beside the live original, and must not act on it.
 */
final class DefinitionRewriter {
    private final Renames renames;
    private final RestoreOptions options;
    private final Compatibility compatibility;
    private final PlanFindings findings;

    DefinitionRewriter(Renames renames, RestoreOptions options, Compatibility compatibility, PlanFindings findings) {
        this.renames = renames;
        this.options = options;
        this.compatibility = compatibility;
        this.findings = findings;
    }

    /** The new name of a table, view or sequence. */
    ObjectName name(ObjectName old) {
        QualifiedName fresh = renames.table(old.schema(), old.name());
        return new ObjectName(fresh.schemaOr(old.schema()), fresh.name());
    }

    /** The new name of a routine, trigger or event, which only follows its schema. */
    ObjectName nameOfCode(ObjectName old) {
        return new ObjectName(renames.schema(old.schema()), old.name());
    }

    Schema schema(Schema old) {
        return schema(old, renames.schema(old.name()));
    }

    Schema schema(Schema old, String name) {
        if (old.create().toString().contains("READ ONLY = 1")) {
            findings.omit(
                    "schema " + name,
                    "it was read-only and is now writable; ALTER SCHEMA ... READ ONLY = 1 locks it again");
        }
        SqlText sql = text(old.create()).withName(new QualifiedName(null, name));
        return new Schema(
                name,
                raw(compatibility.definition(sql, "schema " + name)),
                compatibility.collation(old.collation(), "schema " + name));
    }

    Sequence sequence(Sequence old) {
        ObjectName name = name(old.name());
        compatibility.requireMariaDb(name, "sequences");
        return new Sequence(name, raw(text(old.create()).withName(TableDdl.qualified(name))), old.state());
    }

    TableDdl table(Session session, ObjectName old, RawSql create) {
        ObjectName name = name(old);
        SqlText sql = compatibility.tablespace(session, compatibility.definition(text(create), name), name);
        if (!renames.equals(Renames.NONE)) {
            sql = sql.renamed(renames, old.schema(), name.schema());
        }
        CreateTable table = CreateTable.parse(sql)
                .orElseThrow(() -> Failure.damaged(
                        "The definition of %s is not a CREATE TABLE with columns.".formatted(old),
                        "Check the source."));
        if (isRenamedAlone(old)) {
            table = detach(table, name, session.version());
        }
        TableDdl ddl = new TableDdl(table, name.schema());
        if (isCopy(old.schema())) {
            ddl.foreignKeys().stream()
                    .map(ddl::parent)
                    .filter(parent -> !isInCopy(parent.schema()))
                    .forEach(parent -> findings.warnings.add(
                            "The copy %s has a foreign key onto %s, and so can keep rows there from being deleted."
                                    .formatted(name, parent)));
        }
        compatibility.checkTable(session, name, ddl);
        return ddl;
    }

    /** Empty if it is left out. */
    Optional<StoredObject> code(Session session, StoredObject old) {
        String home = old.name().schema();
        Definition definition = old.definition();
        SqlText sql = old.sql();
        ObjectName name = old.kind() == RestorePlan.Kind.VIEW ? name(old.name()) : nameOfCode(old.name());
        ObjectName table = old.table();
        StoredObject code =
                new StoredObject(old.kind(), old.keyword(), name, definition, table == null ? null : name(table));
        if (table != null && !isSafeTrigger(code, sql, table)) {
            return Optional.empty();
        }
        if (!renames.equals(Renames.NONE)) {
            sql = sql.renamed(renames, home, name.schema());
        }
        Optional<String> original = originalNamedIn(sql);
        if (original.isPresent() && old.kind() == RestorePlan.Kind.ROUTINE && isCopy(home)) {
            findings.omit(code, "left out of the copy, since its dynamic SQL may name " + original.get());
            return Optional.empty();
        }
        if (old.keyword().startsWith("PACKAGE")) {
            compatibility.requireMariaDb(code, "packages");
        }
        if (options.events() == RestoreOptions.Events.DISABLE) {
            sql = sql.withEventDisabled();
        } else if (sql.createsEnabledEvent() && isCopy(home)) {
            findings.omit(code, "it is disabled in the copy; ALTER EVENT ... ENABLE starts it");
            sql = sql.withEventDisabled();
        }
        if (options.definer() == RestoreOptions.Definer.CURRENT) {
            sql = sql.withoutDefiner();
        }
        return Optional.of(code.with(compatibility.code(session, definition, sql, code)));
    }

    /** A trigger fires without anyone asking, so one that reaches beyond the copy is left out, not rewritten. */
    private boolean isSafeTrigger(StoredObject trigger, SqlText sql, ObjectName table) {
        if (isRenamedAlone(table)) {
            findings.omit(trigger, "a table renamed on its own gets no triggers");
            return false;
        }
        if (!isCopy(table.schema())) {
            return true;
        }
        SqlText body = sql.withName(new QualifiedName(null, trigger.name().name()))
                .withTriggerTable(new QualifiedName(null, table.name()));
        Optional<String> live = originalNamedIn(body)
                .or(() -> body.tables(table.schema()).stream()
                        .map(used -> used.schemaOr(table.schema()))
                        .filter(schema -> !isCopy(schema))
                        .findFirst());
        live.ifPresent(
                schema -> findings.omit(trigger, "left out of the copy, since its body names the schema " + schema));
        return live.isEmpty();
    }

    private CreateTable detach(CreateTable table, ObjectName name, ServerVersion version) {
        CreateTable alone = table.without(table.foreignKeys());
        table.foreignKeys()
                .forEach(key -> findings.omit(
                        "foreign key %s of %s".formatted(key.name(), name),
                        "a table renamed on its own gets no foreign keys"));
        if (version.mysql()) {
            for (TablePart.Check check : table.checks()) {
                alone = alone.replacing(check, TableDdl.renamed(check, ""));
                findings.notes.add(
                        "The checks of %s get new names, since MySQL allows each once in a schema.".formatted(name));
            }
        }
        return alone;
    }

    private Optional<String> originalNamedIn(SqlText sql) {
        return renames.schemas().keySet().stream()
                .filter(schema ->
                        isCopy(schema) && renames.schemas().values().stream().noneMatch(schema::equalsIgnoreCase))
                .filter(sql::namesSchema)
                .sorted()
                .findFirst();
    }

    private boolean isRenamedAlone(ObjectName old) {
        return !name(old).equals(new ObjectName(renames.schema(old.schema()), old.name()));
    }

    private boolean isCopy(String oldSchema) {
        return !renames.schema(oldSchema).equals(oldSchema);
    }

    private boolean isInCopy(String newSchema) {
        return renames.schemas().containsValue(newSchema);
    }

    private static SqlText text(RawSql sql) {
        return SqlText.of(sql.bytes(), Dialect.DEFAULT);
    }

    private static RawSql raw(SqlText sql) {
        return RawSql.of(sql.bytes());
    }
}
