package dev.lifeboat.core.recovery;

import dev.lifeboat.core.binlog.replay.Replayer;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.load.RestoreOptions;
import dev.lifeboat.core.load.RestoreSource;
import dev.lifeboat.core.load.plan.Planner;
import dev.lifeboat.core.load.plan.RestorePlan;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.ServerSettings;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import java.util.Optional;

/** Settles whether a restore brings back the accounts, where the user has not said. */
public final class DefaultAccounts {
    private DefaultAccounts() {}

    /**
     * A whole restore into an empty server or a private one creates those that are missing.
     *
     * @param server empty for a private server
     */
    public static RestoreOptions settle(
            RestoreOptions asked, RecoveryPoint point, RestoreSource source, Optional<ServerSettings> server, Job job) {
        RestoreOptions.Builder options = asked.toBuilder();
        if (!asked.only().isEmpty()) {
            boolean replaces = asked.existing() != RestoreOptions.Existing.REFUSE;
            RestoreOptions.Accounts chosen = replaces ? RestoreOptions.Accounts.ALL : RestoreOptions.Accounts.MISSING;
            return asked.users()
                    ? asked
                    : options.accounts(asked.restores(RestorePlan.Kind.ACCOUNT) ? chosen : RestoreOptions.Accounts.NONE)
                            .build();
        }
        if (asked.accounts() != RestoreOptions.Accounts.AUTO) {
            return asked;
        }
        boolean whole = source.selection().isEverything() && asked.renames().isEmpty();
        if (source.outline().objects().accounts().isEmpty()) {
            // Left as it is, it has the plan name accounts that the backup failed to save.
            return whole ? asked : options.users(false).build();
        }
        if (whole
                && server.map(target -> startsEmpty(target, asked, point, source, job))
                        .orElse(true)) {
            return options.accounts(RestoreOptions.Accounts.MISSING).build();
        }
        job.note(
                "The backup's accounts are left out, since this is not a whole restore into an empty server. %s restores them."
                        .formatted(Option.USERS));
        return options.users(false).build();
    }

    private static boolean startsEmpty(
            ServerSettings target, RestoreOptions asked, RecoveryPoint point, RestoreSource source, Job job) {
        try (Server server = Server.connect(target, job);
                Session session = server.open()) {
            Optional<Boolean> earlier = asked.resume() && point.until().isPresent()
                    ? Replayer.unfinishedHasAccounts(session, point.backup())
                    : Optional.empty();
            return earlier.orElseGet(() -> new Planner(server, session, source, job).startsEmpty(asked));
        } catch (SqlError e) {
            throw e.failure("inspect the target");
        }
    }
}
