package dev.lifeboat.core.restore.tuning;

import dev.lifeboat.core.server.Session;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A server's global variables at one moment, as SHOW spells them. */
public record Variables(Map<String, String> values) {
    /** Not a variable: only ALTER INSTANCE changes it. It is listed as one so that one journal covers it. */
    static final String REDO_LOG = "innodb_redo_log";

    public Variables {
        values = Map.copyOf(values);
    }

    public static Variables read(Session session) {
        Map<String, String> values = new HashMap<>();
        session.query("SHOW GLOBAL VARIABLES").forEach(row -> values.put(row.text(0), row.text(1)));
        session.first("SHOW GLOBAL STATUS LIKE 'Innodb_redo_log_enabled'")
                .ifPresent(row -> values.put(REDO_LOG, row.text(1)));
        return new Variables(values);
    }

    public boolean has(String name) {
        return values.containsKey(name);
    }

    /** Empty where the server has no such variable. */
    public String text(String name) {
        return values.getOrDefault(name, "");
    }

    public boolean isOn(String name) {
        return text(name).equals("ON");
    }

    /** 0 where the server has no such variable; at most the largest {@code long}. */
    public long number(String name) {
        return has(name) ? (long) Double.parseDouble(text(name)) : 0;
    }

    /** The values once these changes are undone. */
    public Variables before(List<SettingChange> changes) {
        Map<String, String> originals = new HashMap<>(values);
        changes.forEach(change -> originals.put(change.name(), change.original()));
        return new Variables(originals);
    }
}
