package dev.lifeboat.core.source.script;

import dev.lifeboat.core.catalog.Definition;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.RawSql;
import dev.lifeboat.core.load.policy.Policy;
import dev.lifeboat.core.load.policy.StoredObject;
import dev.lifeboat.core.sql.CreateTable;
import dev.lifeboat.core.sql.QualifiedName;
import dev.lifeboat.core.sql.SqlText;
import java.util.Optional;
import java.util.stream.Stream;

/** Puts a script's statements to the restore's {@link Policy}. The plan and the run both go through here. */
final class ScriptPolicy {

    private ScriptPolicy() {}

    /** Whether the policy has a say in the statement. */
    static boolean covers(Statement statement) {
        return switch (statement.verb()) {
            case CREATE_CODE, CREATE_SCHEMA, ALTER_SCHEMA -> true;
            case CREATE_TABLE -> definition(statement).isPresent();
            case ALTER ->
                statement.noun().matches("TABLE|EVENT") && statement.words().is("ALTER");
            default -> false;
        };
    }

    /** A statement that it {@link #covers} as the target must get it, or nothing if it is left out. */
    static Optional<SqlText> apply(Policy policy, Statement statement, StatementFilter filter) {
        SqlText sql = SqlText.of(statement.sql(), statement.settings().dialect());
        if (statement.isAboutSchema()) {
            return Optional.of(policy.schemaOptions(
                    statement.renamed(sql, filter.renames()), filter.target(statement.subjectSchema())));
        }
        ObjectName subject = statement.subject();
        String current = statement.currentSchema().orElse(subject.schema());
        return switch (statement.verb()) {
            case CREATE_CODE -> policy.code(code(statement), current).map(StoredObject::sql);
            case CREATE_TABLE -> {
                ObjectName name = filter.target(subject);
                yield policy.table(subject, definition(statement).orElseThrow())
                        .map(table -> table.withName(new QualifiedName(name.schema(), name.name()))
                                .sql());
            }
            default ->
                Optional.of(
                        statement.noun().equals("EVENT")
                                ? policy.eventAlteration(code(statement), current)
                                : policy.alteration(subject, sql, current));
        };
    }

    /** What a CREATE VIEW, TRIGGER, EVENT or routine creates, or an ALTER EVENT changes. */
    static StoredObject code(Statement statement) {
        TouchedObject object = TouchedObject.of(statement).get(0);
        SessionSettings settings = statement.settings();
        return new StoredObject(
                object.kind(),
                object.noun(),
                object.name(),
                new Definition(
                        RawSql.of(statement.sql()),
                        settings.value("sql_mode"),
                        settings.dialect().characterSet(),
                        "",
                        null,
                        null),
                object.table());
    }

    /** With its versioned comments if it can be parsed so, since the policy names those that the target ignores. */
    private static Optional<SqlText> definition(Statement create) {
        return Stream.of(SqlText.of(create.sql(), create.settings().dialect()), create.text())
                .filter(sql -> CreateTable.parse(sql).isPresent())
                .findFirst();
    }
}
