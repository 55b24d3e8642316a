package dev.lifeboat.core.load.table;

import dev.lifeboat.core.job.Event.TableProgress.Step;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.load.AttemptContext;
import dev.lifeboat.core.load.SourceTable;
import dev.lifeboat.core.load.TargetConnection;
import dev.lifeboat.core.load.plan.PlanFindings;
import dev.lifeboat.core.server.SqlError;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;

/** Compares loaded tables with their source: all of them under {@code --verify}, and always what a load cannot vouch for. */
final class ReadBack {
    private record Doubt(TableTask table, SourceTable.Check check) {}

    private final LoadScheduler scheduler;
    private final boolean everything;
    private final Job job;
    private final AtomicInteger verified = new AtomicInteger();

    ReadBack(LoadScheduler scheduler, AttemptContext run) {
        this.scheduler = scheduler;
        this.everything = run.options().verify();
        this.job = run.job();
    }

    /** The tables that {@code --verify} has found equal to the source. */
    int verified() {
        return verified.get();
    }

    void check(List<TableTask> tables) {
        if (everything) {
            verify(tables);
        }
        List<Doubt> doubts = doubts(tables);
        if (!doubts.isEmpty()) {
            job.phase("Checking values", 0);
            scheduler.forEach(doubts, this::settle);
        }
    }

    private void verify(List<TableTask> tables) {
        job.phase(
                "Verifying",
                tables.stream()
                        .mapToLong(table -> Math.max(table.source.bytes(), 0))
                        .sum());
        Queue<String> differences = new ConcurrentLinkedQueue<>();
        scheduler.forEach(tables, (connection, table) -> {
            SourceTable.Check check = table.source.check();
            if (check != null) {
                table.report(Step.VERIFY, job);
                connection.retry("verify " + table.name, TargetConnection.UNKNOWN_STATE, (session, inDoubt) -> {
                    Optional<String> difference = check.difference(session, table.place, job);
                    difference.ifPresentOrElse(
                            how -> differences.add(table.name + " " + how), verified::incrementAndGet);
                    table.report(difference.isEmpty() ? Step.DONE : Step.FAILED, job);
                });
            }
        });
        if (!differences.isEmpty()) {
            throw Failure.damaged(
                    Subject.SERVER,
                    "What was restored differs from the source: %s.".formatted(PlanFindings.some(differences)),
                    "Unless other clients wrote to these tables meanwhile, the target stores some value differently. Restore into a server like the source.");
        }
    }

    private List<Doubt> doubts(List<TableTask> tables) {
        List<Doubt> doubts = new ArrayList<>();
        for (TableTask table : tables) {
            SourceTable.Check check = table.source.check();
            if (check != null) {
                if (!everything && check.isCalledFor(table.past.rows() > 0)) {
                    doubts.add(new Doubt(table, check));
                }
                check.ofComputedColumns().ifPresent(computed -> doubts.add(new Doubt(table, computed)));
            }
        }
        return doubts;
    }

    /** A difference is named and ends nothing: nobody asked for this check, and the rows are all there. */
    private void settle(TargetConnection connection, Doubt doubt) {
        TableTask table = doubt.table();
        try {
            connection.retry(
                    "check " + table.name,
                    TargetConnection.UNKNOWN_STATE,
                    (session, inDoubt) -> doubt.check()
                            .difference(session, table.place, job)
                            .ifPresent(how -> job.omit(table.name.toString(), "it " + how)));
        } catch (SqlError e) {
            if (e.connectionLost()) {
                throw e;
            }
            job.omit(
                    table.name.toString(), "some values may have changed, and it could not be read back: " + e.words());
        }
    }
}
