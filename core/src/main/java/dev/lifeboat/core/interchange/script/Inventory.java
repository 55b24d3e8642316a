package dev.lifeboat.core.interchange.script;

import dev.lifeboat.core.catalog.ObjectName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What a script has named so far. */
final class Inventory {
    /** What a script does to one object, in all. */
    static final class Entry {
        Claim claim;
        boolean defined;
        /** Whether an object of this name that is there beforehand would lose something. */
        boolean harmful;

        long rowBytes;

        Entry(Claim claim) {
            this.claim = claim;
        }

        Entry moved(Map<String, String> schemas) {
            Entry copy = new Entry(claim.moved(schemas));
            copy.defined = defined;
            copy.harmful = harmful;
            copy.rowBytes = rowBytes;
            return copy;
        }
    }

    private final Map<Claim, Entry> entries = new LinkedHashMap<>();
    private final Set<String> schemas = new LinkedHashSet<>();
    private final Set<ObjectName> temporary = new HashSet<>();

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
        List<Entry> touched = new ArrayList<>();
        for (Claim claim : Claim.of(statement)) {
            if (verb == Verb.CREATE_TEMPORARY) {
                temporary.add(claim.name());
            } else if (verb == Verb.DROP_TEMPORARY || (verb == Verb.DROP && hidesTable(claim))) {
                temporary.remove(claim.name());
            } else if (verb == Verb.CREATE_TABLE || !hidesTable(claim)) {
                touched.add(note(claim, statement));
            }
        }
        return touched;
    }

    private Entry note(Claim claim, Statement statement) {
        Verb verb = statement.verb();
        Entry entry = entries.computeIfAbsent(claim.key(), key -> new Entry(claim));
        entry.harmful |= verb != Verb.INSERT;
        if (verb == Verb.CREATE_TABLE || verb == Verb.CREATE_CODE) {
            entry.defined = true;
            entry.claim = claim;
        }
        if (verb == Verb.INSERT || verb == Verb.WRITE) {
            entry.rowBytes += statement.subject().equals(claim.name()) ? statement.sql().length : 0;
        }
        if (!claim.isSchema()) {
            schemas.add(claim.name().schema());
        }
        return entry;
    }

    private boolean hidesTable(Claim claim) {
        return claim.noun().equals("TABLE") && temporary.contains(claim.name());
    }
}
