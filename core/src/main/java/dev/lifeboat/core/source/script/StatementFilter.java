package dev.lifeboat.core.source.script;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.sql.QualifiedName;
import dev.lifeboat.core.sql.Renames;
import dev.lifeboat.core.sql.Words;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Which of a script's objects are imported, and what they are called on the target.
 *
 * @param users whether the server's own tables, which hold the accounts, are wanted
 */
record StatementFilter(Selection selection, boolean excludesTables, Renames renames, boolean users) {
    private static final Set<String> SYSTEM_SCHEMAS =
            Set.of("mysql", "sys", "information_schema", "performance_schema");
    private static final Pattern DROP_SCHEMA = Pattern.compile("(?i)['\"]\\s*DROP\\s+(DATABASE|SCHEMA)\\b");

    static boolean isSystem(String schema) {
        return SYSTEM_SCHEMAS.contains(schema.toLowerCase(Locale.ROOT));
    }

    /** Whether the options keep the script from any name that it spells out. */
    boolean confines() {
        return !selection.isEverything() || !renames.equals(Renames.NONE);
    }

    String target(String schema) {
        return renames.schema(schema);
    }

    /** What the script calls a schema of the target that its code could change. The original of a copy is refused. */
    String requireSource(String schema) {
        return Stream.concat(renames.schemas().keySet().stream(), Stream.of(schema))
                .filter(source -> target(source).equals(schema))
                .findFirst()
                .orElseThrow(() -> Failure.refused(
                        Failure.Subject.SERVER,
                        "The script calls code that could change %s, although that is renamed.".formatted(schema),
                        "Take the call out of the script, or import it under its own names."));
    }

    /** Of a table, view or sequence. */
    ObjectName target(ObjectName table) {
        QualifiedName renamed = renames.table(table.schema(), table.name());
        return new ObjectName(renamed.schemaOr(table.schema()), renamed.name());
    }

    TouchedObject target(TouchedObject touched) {
        ObjectName name = touched.name();
        ObjectName table = touched.table() == null ? null : target(touched.table());
        return new TouchedObject(
                touched.noun(),
                touched.isTableLike() ? target(name) : new ObjectName(target(name.schema()), name.name()),
                table);
    }

    /** Whether a table has a rename of its own. */
    boolean isRenamedAlone(ObjectName table) {
        return renames.tables().containsKey(new QualifiedName(table.schema(), table.name()));
    }

    /** Whether no table of the schema is left out, or has a rename of its own. */
    boolean takesEveryTableOf(String schema) {
        return selection.includesSchema(schema)
                && !excludesTables
                && renames.tables().keySet().stream().noneMatch(table -> schema.equals(table.schema()));
    }

    boolean reaches(String schema) {
        return selection.reachesInto(schema) && !isWithheld(schema);
    }

    /** Whether it is the server's own, and was not asked for. */
    boolean isWithheld(String schema) {
        return isSystem(target(schema)) && !users && !selection.spellsOut(schema);
    }

    boolean includes(TouchedObject touched) {
        String schema = touched.name().schema();
        if (!reaches(schema)) {
            return false;
        }
        if (touched.isSchema()) {
            return true;
        }
        if (touched.isTableLike()) {
            return selection.includes(touched.name());
        }
        // A trigger's name would clash with the one on the table that was not to be touched.
        return touched.table() == null
                ? selection.includesSchema(schema)
                : selection.includes(touched.table()) && !isRenamedAlone(touched.table());
    }

    /** What a DROP DATABASE may take with it. {@code object} is on the target, and {@code schema} is the script's. */
    boolean mayClear(String schema, TouchedObject object) {
        TouchedObject own = object.moved(Map.of(object.name().schema(), schema));
        return includes(own) && !(own.isTableLike() && isRenamedAlone(own.name()));
    }

    /** Whether the statement runs. One that would change both what is chosen and what is not is refused. */
    boolean wants(Statement statement) {
        if (statement.isAboutSchema()) {
            String schema = statement.subjectSchema();
            return reaches(schema) || (statement.verb() == Verb.USE && isSystem(schema));
        }
        List<TouchedObject> touchedObjects = TouchedObject.of(statement);
        if (touchedObjects.isEmpty() || statement.verb() == Verb.CREATE_TEMPORARY) {
            return selection.isEverything() || wantsOther(statement);
        }
        long chosen = touchedObjects.stream().filter(this::includes).count();
        if (chosen > 0 && chosen < touchedObjects.size() && statement.verb() != Verb.DROP) {
            throw statement
                    .place()
                    .failure(
                            "the statement names both tables that are chosen and tables that are not.",
                            "Choose them all, or none.");
        }
        if (chosen > 0 && readsFromSchemaLeftOut(statement)) {
            throw statement
                    .place()
                    .failure(
                            "the statement reads from the current schema, which is not chosen.",
                            "Choose that schema too, or write its name in front of the table's.");
        }
        return chosen > 0;
    }

    /** Its USE has not run, so a bare name would mean a table of some other schema. */
    private boolean readsFromSchemaLeftOut(Statement statement) {
        return statement.verb() != Verb.CREATE_CODE
                && statement
                        .currentSchema()
                        .filter(home -> !reaches(home) && !isSystem(home))
                        .isPresent()
                && statement.words().seek("SELECT", "LIKE")
                && StatementSubject.tables(statement.text()).stream().anyMatch(table -> table.schema() == null);
    }

    /** Whether stored code, or a compound statement, drops a schema that is out of reach. */
    boolean dropsOtherSchema(Statement statement) {
        Words words = statement.words();
        while (confines() && words.seek("DROP", "REPLACE")) {
            if (words.accept("DATABASE", "SCHEMA")) {
                words.acceptCondition();
                if (!reaches(
                        statement.resolve(new QualifiedName(words.text(), "")).schema())) {
                    return true;
                }
            }
        }
        return confines() && !statement.noun().equals("EXECUTE") && preparesDropOfSchema(statement);
    }

    /** In a body, the text of a prepared statement is known only when it runs. */
    private static boolean preparesDropOfSchema(Statement code) {
        return code.words().seek("PREPARE", "IMMEDIATE")
                && DROP_SCHEMA.matcher(new String(code.sql(), ISO_8859_1)).find();
    }

    private boolean wantsOther(Statement statement) {
        Verb verb = statement.verb();
        if (verb != Verb.QUERY && verb != Verb.UNKNOWN && verb != Verb.ADMINISTER && verb != Verb.CREATE_TEMPORARY) {
            return true;
        }
        if (statement.noun().equals("CALL")) {
            return reaches(statement.subject().schema());
        }
        Optional<String> home = statement.currentSchema();
        List<ObjectName> tables = StatementSubject.tables(statement.text()).stream()
                .filter(table -> table.schema() != null || home.isPresent())
                .map(statement::resolve)
                .toList();
        if (tables.isEmpty() || verb == Verb.CREATE_TEMPORARY) {
            return verb == Verb.ADMINISTER
                    || home.map(schema -> reaches(schema) || isSystem(schema)).orElse(true);
        }
        // A query in a chosen schema may read from any other.
        boolean readsOnly = verb == Verb.QUERY
                && !statement.words().seek("SETVAL", "NEXTVAL")
                && home.filter(selection::includesSchema).isPresent();
        return readsOnly
                || tables.stream()
                        .anyMatch(table -> isSystem(table.schema()) || includes(TouchedObject.ofTable(table)));
    }
}
