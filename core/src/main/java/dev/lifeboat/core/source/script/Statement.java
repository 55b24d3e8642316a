package dev.lifeboat.core.source.script;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.server.ServerVersion;
import dev.lifeboat.core.server.SqlError;
import dev.lifeboat.core.sql.QualifiedName;
import dev.lifeboat.core.sql.Renames;
import dev.lifeboat.core.sql.SqlText;
import dev.lifeboat.core.sql.Words;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A statement of a script, with all that it depends on: the session's settings and its current schema. */
final class Statement {
    private final SourcePosition place;
    private final byte[] sql;
    private final SessionSettings settings;
    private final ServerVersion version;
    private final @Nullable String schema;
    private final Map<String, String> moved;
    private final StatementSubject meaning;

    /**
     * @param schema the current one, as the script spells it
     * @param moved the schema that {@code --database} puts in the place of the script's own, if any
     */
    Statement(
            SourcePosition place,
            byte[] sql,
            SessionSettings settings,
            ServerVersion version,
            @Nullable String schema,
            Map<String, String> moved) {
        this.place = place;
        this.sql = sql;
        this.settings = settings;
        this.version = version;
        this.schema = schema;
        this.moved = moved;
        this.meaning = StatementSubject.of(sql, settings.dialect(), version);
    }

    /** Another statement in the same place and session. */
    Statement with(byte[] other) {
        return new Statement(place, other, settings, version, schema, moved);
    }

    /** The same statement once the destination is known to take the place of the script's own schema. */
    Statement moved(Map<String, String> schemas) {
        return new Statement(place, sql, settings, version, schema, schemas);
    }

    SourcePosition place() {
        return place;
    }

    /** Not a copy. */
    byte[] sql() {
        return sql;
    }

    SessionSettings settings() {
        return settings;
    }

    StatementSubject meaning() {
        return meaning;
    }

    Verb verb() {
        return meaning.verb();
    }

    String noun() {
        return meaning.noun();
    }

    Words words() {
        return new Words(sql, settings.dialect(), version);
    }

    Assignments assignments() {
        return noun().equals("SET")
                ? Assignments.of(sql, settings.dialect(), version)
                : new Assignments(verb(), Set.of(), Set.of());
    }

    /** What the server would act on. */
    SqlText text() {
        return SqlText.of(Words.effective(sql, settings.dialect(), version), settings.dialect());
    }

    /** {@code text}, which is or comes from this statement, with the names that it has on the target. */
    SqlText renamed(SqlText text, Renames renames) {
        String home = schema == null ? "" : schema;
        SqlText placed = moved.isEmpty() ? text : text.renamed(new Renames(moved, Map.of()), home);
        return renames.equals(Renames.NONE) ? placed : placed.renamed(renames, move(home));
    }

    Optional<String> currentSchema() {
        return Optional.ofNullable(schema).map(this::move);
    }

    /** The schema that a USE, or a statement about a schema, names. */
    String subjectSchema() {
        return meaning.subjects().isEmpty()
                ? requireSchema()
                : move(meaning.subjects().get(0).name());
    }

    /** The objects that it creates, drops or writes to, before {@code --rename}. */
    List<ObjectName> subjects() {
        return meaning.subjects().stream().map(this::resolve).toList();
    }

    ObjectName subject() {
        return resolve(meaning.subjects().get(0));
    }

    /** Gives the old and the new name of each table or view that it renames, in order. */
    void forEachRename(BiConsumer<ObjectName, ObjectName> action) {
        if (verb() == Verb.ALTER && noun().equals("TABLE") && words().seek("RENAME")) {
            List<ObjectName> names = subjects();
            // RENAME TABLE lists pairs. In an ALTER TABLE, all names after the first are new.
            int step = words().is("RENAME") ? 2 : 1;
            for (int i = 1; i < names.size(); i += step) {
                action.accept(names.get(i - 1), names.get(i));
            }
        }
    }

    ObjectName resolve(QualifiedName name) {
        return new ObjectName(name.schema() == null ? requireSchema() : move(name.schema()), name.name());
    }

    boolean isAboutSchema() {
        return verb() == Verb.USE || noun().equals("SCHEMA");
    }

    Failure failure(SqlError error) {
        String object = meaning.subjects().isEmpty()
                ? ""
                : isAboutSchema() ? subjectSchema() : subject().toString();
        return place.failure(object, error);
    }

    private String move(String name) {
        return moved.getOrDefault(name, name);
    }

    private String requireSchema() {
        return currentSchema()
                .orElseThrow(() -> Failure.usage(
                        "The script does not say which schema the statement at %s belongs in.".formatted(place),
                        "Name one with %s DB.".formatted(Option.DATABASE)));
    }

    /** The schema of its subject, or else the current one. Empty if it has neither. */
    String home() {
        return meaning.subjects().isEmpty()
                ? currentSchema().orElse("")
                : subject().schema();
    }
}
