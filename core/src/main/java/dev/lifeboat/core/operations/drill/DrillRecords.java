package dev.lifeboat.core.operations.drill;

import static java.util.Objects.requireNonNull;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.recovery.RecoveryPoint;
import dev.lifeboat.core.repository.EventLog;
import dev.lifeboat.core.repository.Proofs;
import java.time.Duration;
import java.util.Map;

/** Writes a drill's outcome where {@code list}, {@code check} and {@code prune} find it. A host may have read access only. */
final class DrillRecords {
    /** Stored in the clear, so it names no table and holds no query. */
    record Proof(String serverVersion, Duration recoveryTime, int tables, int assertions) {}

    private DrillRecords() {}

    /** Returns whether the record was written. */
    static boolean prove(RecoveryPoint point, Drill.Result result, Job job) {
        EventLog events = point.repository().events();
        try {
            events.append(
                    point.backup(),
                    EventLog.PROVEN,
                    new Proof(
                            result.serverVersion(),
                            result.recoveryTime(),
                            result.tables(),
                            result.assertions().size()));
            if (result.replayProven()) {
                events.append(
                        point.backup(),
                        Proofs.REPLAYED,
                        Map.of("transactions", requireNonNull(result.replay()).transactions()));
            }
            return true;
        } catch (Failure failure) {
            job.checkCancelled();
            job.warn("The drill passed, but `list` and `check` will not know of it. " + failure.problem());
            return false;
        }
    }

    static void withdraw(RecoveryPoint point, Job job) {
        try {
            point.repository()
                    .events()
                    .append(
                            point.backup(),
                            Proofs.DISPROVEN,
                            Map.of("id", point.backup().id()));
        } catch (Failure failure) {
            job.warn("The drill failed, but `list` and `check` will not know of it. " + failure.problem());
        }
    }
}
