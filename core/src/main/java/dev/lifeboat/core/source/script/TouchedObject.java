package dev.lifeboat.core.source.script;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.load.plan.RestorePlan;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An object that the script creates, changes or drops.
 *
 * @param noun as it follows CREATE and DROP
 * @param name for a schema, with an empty second part
 * @param table a trigger's, where that is known
 */
record TouchedObject(String noun, ObjectName name, @Nullable ObjectName table) {
    private static final Set<String> TABLE_LIKE = Set.of("TABLE", "VIEW", "SEQUENCE");

    static TouchedObject ofTable(ObjectName name) {
        return new TouchedObject("TABLE", name, null);
    }

    /** What a statement creates, drops or writes to. */
    static List<TouchedObject> of(Statement statement) {
        return switch (statement.verb()) {
            case DROP_SCHEMA ->
                List.of(new TouchedObject("SCHEMA", new ObjectName(statement.subjectSchema(), ""), null));
            case CREATE_CODE ->
                List.of(new TouchedObject(
                        statement.noun(),
                        statement.subject(),
                        statement
                                .text()
                                .triggerTable()
                                .map(table -> new ObjectName(statement.subject().schema(), table.name()))
                                .orElse(null)));
            case INSERT, WRITE, CREATE_TEMPORARY, DROP_TEMPORARY ->
                statement.subjects().stream().map(TouchedObject::ofTable).toList();
            case CREATE_TABLE, DROP, ALTER -> {
                String noun = statement.noun().equals("INDEX") ? "TABLE" : statement.noun();
                yield statement.subjects().stream()
                        .map(name -> new TouchedObject(noun, name, null))
                        .toList();
            }
            default -> List.of();
        };
    }

    /** Tables, views and sequences share their names. */
    boolean isTableLike() {
        return TABLE_LIKE.contains(noun);
    }

    boolean isSchema() {
        return noun.equals("SCHEMA");
    }

    /** Equal for all mentions of the same object. */
    TouchedObject key() {
        if (isTableLike()) {
            return ofTable(name);
        }
        return new TouchedObject(
                noun,
                noun.equals("TRIGGER")
                        ? name
                        : new ObjectName(name.schema(), name.name().toLowerCase(Locale.ROOT)),
                null);
    }

    TouchedObject moved(Map<String, String> schemas) {
        Function<ObjectName, ObjectName> move =
                old -> new ObjectName(schemas.getOrDefault(old.schema(), old.schema()), old.name());
        return new TouchedObject(noun, move.apply(name), table == null ? null : move.apply(table));
    }

    /** A view under a new name, or a trigger once its table has that name. */
    TouchedObject afterRename(ObjectName to) {
        return table == null ? new TouchedObject(noun, to, null) : new TouchedObject(noun, name, to);
    }

    RestorePlan.Kind kind() {
        return noun.matches("FUNCTION|PROCEDURE|PACKAGE.*") ? RestorePlan.Kind.ROUTINE : RestorePlan.Kind.valueOf(noun);
    }

    @Override
    public String toString() {
        return noun.toLowerCase(Locale.ROOT) + " " + (isSchema() ? name.schema() : name);
    }
}
