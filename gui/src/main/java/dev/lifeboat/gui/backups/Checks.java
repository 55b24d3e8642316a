package dev.lifeboat.gui.backups;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.operations.Verify;
import dev.lifeboat.core.operations.drill.Drill;
import dev.lifeboat.core.recovery.PrivateServerOptions;
import dev.lifeboat.gui.connections.Connection;
import dev.lifeboat.gui.connections.Parties;
import dev.lifeboat.gui.progress.Activity;
import dev.lifeboat.gui.progress.Outcome;
import java.util.List;
import java.util.Optional;

/** The two ways to check a backup. */
public final class Checks {
    private Checks() {}

    /** Restores it on a private server. {@code assertions} are queries that must then come out true. */
    public static Activity drill(String repository, String backup, List<String> assertions) {
        return Activity.of("Proof of " + backup, Parties.ofRepository(repository), (connections, job) -> {
            Connection source = connections.repository(repository);
            PrivateServerOptions workspace = source.privateServer();
            Drill.Result result = Drill.run(
                    new Drill.Options(
                            source.repository(job),
                            backup,
                            Optional.empty(),
                            workspace.serverBin(),
                            workspace.folder(),
                            Optional.empty(),
                            assertions,
                            workspace.serverOptions(),
                            workspace.prepareOptions(),
                            Optional.empty(),
                            true),
                    job);
            requireNone(result.verdict(), result.faults(), job);
            Outcome outcome = new Outcome(
                    (result.recorded() ? "%s is proven." : "%s restores, but is not recorded as proven.")
                            .formatted(backup),
                    "A private server had %s back in %s."
                            .formatted(Units.count(result.tables(), "table"), Units.duration(result.recoveryTime())));
            return result.replay() == null
                    ? outcome
                    : outcome.and("It replayed %s from the binary logs."
                            .formatted(Units.count(result.replay().transactions(), "transaction")));
        });
    }

    /** Reads every object. */
    static Activity verification(String repository, String backup) {
        return Activity.of("Verification of " + backup, Parties.ofRepository(repository), (connections, job) -> {
            Verify.Result result = Verify.run(
                    new Verify.Options(connections.repository(repository).repository(job), backup, Optional.empty()),
                    job);
            requireNone(result.verdict(), result.damage(), job);
            Outcome whole = new Outcome(
                    "%s is whole.".formatted(backup),
                    "All of its %s (%s) match their checksums."
                            .formatted(Units.count(result.objects(), "object"), Units.size(result.storedBytes())));
            return result.decoded()
                    ? whole
                    : whole.and("It was not decrypted. Give its identity file first to check that too.");
        });
    }

    /** The verdict names the first fault. */
    private static void requireNone(Optional<Failure> verdict, List<String> faults, Job job) {
        faults.stream().skip(1).forEach(job::warn);
        verdict.ifPresent(failure -> {
            throw failure;
        });
    }
}
