package dev.lifeboat.core.dump;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.job.Event;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Tells which part of a backup an omission is about, from the words in which a backup stores its object. */
public final class OmissionScope {
    /** The object of the omission that says that whole schemas may be missing. */
    public static final String UNSEEN_SCHEMAS = "other schemas";

    /** The object of the omission that says that no account was saved. */
    public static final String ACCOUNTS = "accounts";

    /** Starts the object of an omission about a part of the server's environment. */
    public static final String ENVIRONMENT = "the server's ";

    /** Starts the object of an omission about a schema that a replica's filters keep changes from. */
    static final String CHANGES = "changes of ";

    private static final Pattern OBJECT = Pattern.compile("(?s)(\\w+s of|package body|\\w+) (.+)");

    private OmissionScope() {}

    /** Whether the selection could have taken the object, had the backup held it. In doubt, it could. */
    public static boolean concerns(Event.Omission omission, Selection selection, boolean accounts) {
        if (omission.object().equals(ACCOUNTS) || omission.object().startsWith(ENVIRONMENT)) {
            return accounts;
        }
        Matcher object = OBJECT.matcher(omission.object());
        if (omission.object().equals(UNSEEN_SCHEMAS) || !object.matches()) {
            return !selection.namesEverySchema();
        }
        String name = object.group(2);
        return switch (object.group(1)) {
            case "account" -> accounts;
            case "schema", "tables of" -> selection.reachesInto(name) && !selection.namesEveryTable();
            case "triggers of", "changes of" -> selection.reachesInto(name);
            case "routines of", "events of" -> selection.includesSchema(name);
            case "table", "view", "sequence" ->
                ObjectName.parse(name).map(selection::includes).orElse(true);
            case "trigger" ->
                ObjectName.parse(name)
                        .map(ObjectName::schema)
                        .map(selection::reachesInto)
                        .orElse(true);
            default ->
                ObjectName.parse(name)
                        .map(ObjectName::schema)
                        .map(selection::includesSchema)
                        .orElse(true);
        };
    }
}
