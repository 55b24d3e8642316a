package dev.lifeboat.core.load.policy;

import dev.lifeboat.core.server.Cluster;
import dev.lifeboat.core.server.ServerVersion;
import dev.lifeboat.core.sql.Definer;
import dev.lifeboat.core.sql.SqlText;
import java.util.Optional;

/** All that the {@link Policy} needs to know about the target. */
public interface TargetFacts {

    ServerVersion version();

    boolean hasSchema(String name);

    /** The name is in its {@linkplain Compatibility#canonical canonical} form. */
    boolean hasCollation(String name);

    /** An empty name stands for the default engine. */
    boolean hasEngine(String name);

    boolean hasSqlMode(String name);

    /** False where the account may not look. */
    boolean lacksTablespace(String name);

    /** False where the account may not look. */
    boolean lacksAccount(Definer account);

    /** Whether there is an account for this definer. False where the account may not look. */
    boolean hasAccount(Definer definer);

    /** Whether the restoring account may create stored code for this definer. */
    boolean mayDefineAs(Definer account);

    /** Whether it has a binary log, and {@code log_bin_trust_function_creators} is off. */
    boolean distrustsFunctions();

    /** The cluster to which it passes on what is restored. */
    Optional<Cluster> cluster();

    /** Whether it takes no rows for a table that has no key to tell them apart. */
    boolean needsKeys();

    /** Whether it gives a table without a primary key an invisible one. */
    boolean addsInvisibleKeys();

    /** Where its parser gives up on the statement, if it does. */
    Optional<String> syntaxError(SqlText sql, String sqlMode);
}
