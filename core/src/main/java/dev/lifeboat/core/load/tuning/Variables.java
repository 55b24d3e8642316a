package dev.lifeboat.core.load.tuning;

import dev.lifeboat.core.server.Session;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A server's global variables at one moment, as SHOW spells them. */
public record Variables(Map<String, String> values) {
    /** Not a variable: only ALTER INSTANCE changes it. It is listed as one so that one journal covers it. */
    static final String REDO_LOG = "innodb_redo_log";

    static final String REDO_CAPACITY = "innodb_redo_log_capacity";

    public Variables {
        values = Map.copyOf(values);
    }

    public static Variables read(Session session) {
        Map<String, String> values = new HashMap<>();
        session.query("SHOW GLOBAL VARIABLES").forEach(row -> values.put(row.text(0), row.text(1)));
        status(session, "Innodb_redo_log_enabled").ifPresent(state -> values.put(REDO_LOG, state));
        // Where innodb_log_file_size has sized the redo log, the variable shows its default and not the truth.
        if (status(session, "Innodb_redo_log_resize_status").equals(Optional.of("OK"))) {
            status(session, "Innodb_redo_log_capacity_resized").ifPresent(bytes -> values.put(REDO_CAPACITY, bytes));
        }
        return new Variables(values);
    }

    /** One setting as it was last set, which the server may still be working towards. */
    static String current(Session session, String name) {
        return (name.equals(REDO_LOG) ? status(session, "Innodb_redo_log_enabled") : session.globalVariable(name))
                .orElse("");
    }

    private static Optional<String> status(Session session, String name) {
        return session.first("SHOW GLOBAL STATUS LIKE '" + name + "'").map(row -> row.text(1));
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
