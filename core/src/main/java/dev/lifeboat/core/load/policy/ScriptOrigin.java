package dev.lifeboat.core.load.policy;

import dev.lifeboat.core.sql.Renames;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the {@link Policy} must know about a script beyond its definitions.
 *
 * @param moved the schema that the script was dumped from, and the destination that takes its place
 * @param unnamed the destination of a script that does not say where it comes from, and so may be a copy
 * @param preparesServer whether it may create accounts or change globals, which a plan cannot foresee
 */
public record ScriptOrigin(
        Map<String, String> moved, @Nullable String unnamed, boolean preparesServer) {

    static final ScriptOrigin NONE = new ScriptOrigin(Map.of(), null, false);

    boolean isCopy(String schema, Renames renames) {
        return !renames.schema(schema).equals(schema) || moved.containsValue(schema);
    }

    /** Whether the schema gets no trigger or event that reaches live data. */
    public boolean mayBeCopy(String schema, Renames renames) {
        return isCopy(schema, renames) || schema.equals(unnamed);
    }
}
