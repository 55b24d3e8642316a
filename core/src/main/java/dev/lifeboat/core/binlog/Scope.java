package dev.lifeboat.core.binlog;

import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What a restore brings back, and so which transactions belong to its replay.
 *
 * @param schemas says which users' schemas are restored, each of them whole; null if all are
 * @param accounts whether accounts and the rest of the {@code mysql} schema are restored
 * @param restoringUser the account that a replay must not change, because it runs as it; empty if there is none
 */
public record Scope(@Nullable Predicate<String> schemas, boolean accounts, String restoringUser) {
    /** Everything, as after a physical backup. */
    public static final Scope SERVER = new Scope(null, true, "");

    boolean isPartial() {
        return schemas != null;
    }

    boolean includes(String schema) {
        return schema.equals("mysql") ? accounts : schemas == null || schemas.test(schema);
    }
}
