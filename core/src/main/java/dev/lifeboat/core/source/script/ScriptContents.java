package dev.lifeboat.core.source.script;

import dev.lifeboat.core.catalog.ObjectName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The schemas and objects that the statements read so far have named, and what they do to each. */
final class ScriptContents {
    /** What a script does to one object, in all. */
    static final class Entry {
        TouchedObject touched;
        boolean defined;
        /** Whether an object of this name that is there beforehand would lose something. */
        boolean harmful;

        long rowBytes;

        Entry(TouchedObject touched) {
            this.touched = touched;
        }

        Entry moved(Map<String, String> schemas) {
            Entry copy = new Entry(touched.moved(schemas));
            copy.defined = defined;
            copy.harmful = harmful;
            copy.rowBytes = rowBytes;
            return copy;
        }
    }

    private final Map<TouchedObject, Entry> entries = new LinkedHashMap<>();
    private final Set<String> schemas = new LinkedHashSet<>();
    private final Set<ObjectName> temporary = new HashSet<>();
    private final Set<String> unseen = new LinkedHashSet<>();
    private final NestedStatements nested = new NestedStatements();
    private boolean mindsTriggers;

    /**
     * Whether it has a statement that any trigger on its table disturbs. MariaDB's LOAD DATA then renumbers an
     * AUTO_INCREMENT 0, and the table cannot move to another schema.
     */
    boolean mindsTriggers() {
        return mindsTriggers;
    }

    /** The schemas in which statements run that cannot be seen into. The empty name stands for any. */
    Set<String> unseen() {
        return unseen;
    }

    Collection<Entry> entries() {
        return entries.values();
    }

    /** Those that it chooses, creates or puts something in. */
    Set<String> schemas() {
        return schemas;
    }

    boolean isTemporary(ObjectName table) {
        return temporary.contains(table);
    }

    /** Returns the entries that the statement bears on. Temporary tables have none. */
    List<Entry> note(Statement statement) {
        Verb verb = statement.verb();
        if (verb == Verb.USE || verb == Verb.CREATE_SCHEMA) {
            schemas.add(statement.subjectSchema());
        }
        mindsTriggers |= statement.noun().equals("LOAD");
        List<Entry> noted = new ArrayList<>();
        nested.in(statement)
                .ifPresentOrElse(
                        inner -> inner.forEach(each -> noted.addAll(note(each))),
                        () -> unseen.add(
                                statement.noun().equals("CALL")
                                        ? statement.subject().schema()
                                        : statement.currentSchema().orElse("")));
        for (TouchedObject touched : TouchedObject.of(statement)) {
            if (verb == Verb.CREATE_TEMPORARY) {
                temporary.add(touched.name());
            } else if (verb == Verb.DROP_TEMPORARY || (verb == Verb.DROP && hidesTable(touched))) {
                temporary.remove(touched.name());
            } else if (verb == Verb.CREATE_TABLE
                    || !hidesTable(touched)
                    || statement.words().is("RENAME")) { // MySQL's RENAME TABLE moves the table that is hidden.
                noted.add(note(touched, statement));
            }
        }
        statement.forEachRename((from, to) -> {
            mindsTriggers |= !from.schema().equals(to.schema());
            if (temporary.remove(from)) {
                temporary.add(to);
            }
        });
        return noted;
    }

    private Entry note(TouchedObject touched, Statement statement) {
        Verb verb = statement.verb();
        Entry entry = entries.computeIfAbsent(touched.key(), key -> new Entry(touched));
        entry.harmful |= verb != Verb.INSERT;
        if (verb == Verb.CREATE_TABLE || verb == Verb.CREATE_CODE) {
            entry.defined = true;
            entry.touched = touched;
        }
        if (verb == Verb.INSERT || verb == Verb.WRITE) {
            entry.rowBytes += statement.subject().equals(touched.name()) ? statement.sql().length : 0;
        }
        if (!touched.isSchema()) {
            schemas.add(touched.name().schema());
        }
        return entry;
    }

    private boolean hidesTable(TouchedObject touched) {
        return touched.noun().equals("TABLE") && temporary.contains(touched.name());
    }
}
