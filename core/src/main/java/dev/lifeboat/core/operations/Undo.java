package dev.lifeboat.core.operations;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.lifeboat.core.binlog.replay.RecoveryTarget;
import dev.lifeboat.core.binlog.search.LoggedTransaction;
import dev.lifeboat.core.compare.undo.UndoReport;
import dev.lifeboat.core.compare.undo.UndoRun;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.recovery.Footprint;
import dev.lifeboat.core.recovery.PrivateRecovery;
import dev.lifeboat.core.recovery.PrivateServerOptions;
import dev.lifeboat.core.recovery.RecoveryPoint;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.ServerSettings;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reverses transactions on a live server, and keeps all that was written since. */
public final class Undo {
    /**
     * What to undo, and whether for real.
     *
     * @param transactions each a GTID or {@code FILE:POSITION}
     * @param backup a name, or {@code latest} for the newest that holds none of them
     * @param output a new file for the statements
     * @param limit how many changes the result lists, and how many conflicts
     * @param otherServer whether to go on although nothing shows that the server has the transactions
     */
    public record Options(
            RepositorySettings repository,
            ServerSettings server,
            List<String> transactions,
            String backup,
            Optional<String> series,
            PrivateServerOptions workspace,
            Optional<Path> output,
            boolean apply,
            long limit,
            boolean otherServer) {}

    /** {@code transactions} are in the order of the log. */
    public record Result(
            List<LoggedTransaction> transactions,
            PrivateRecovery.Plan privateServer,
            boolean applied,
            @Nullable Path output,
            @JsonUnwrapped UndoReport report) {}

    private Undo() {}

    public static Result run(Options options, Job job) {
        Optional<RecoveryTarget> through = Optional.of(RecoveryTarget.through(options.transactions()));
        try (Repository repository = Repository.open(options.repository(), job);
                Server live = Server.connect(options.server(), job);
                PrivateRecovery recovery = new PrivateRecovery(
                        RecoveryPoint.resolve(repository, options.backup(), options.series(), through, true, job),
                        options.workspace(),
                        job);
                UndoRun undo = new UndoRun(recovery, live, job)) {
            PrivateRecovery.Plan plan = undo.plan(options.apply(), options.otherServer());
            UndoReport report = undo.run(options.output(), options.apply(), options.limit());
            return new Result(
                    recovery.footprints().stream().map(Footprint::transaction).toList(),
                    plan,
                    options.apply(),
                    options.output().orElse(null),
                    report);
        }
    }
}
