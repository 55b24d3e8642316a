package dev.lifeboat.core.binlog;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.Repository;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads the archive from a backup up to a target, and refuses whatever could not be replayed exactly. */
public final class ReplayPlanner {
    private final ReplayPlan plan;
    private final RecoveryTarget target;
    private final Scope scope;
    private final Job job;
    private @Nullable Transaction current;
    private long currentBytes;
    private int seen;
    private long skipped;
    private long bytes;
    private @Nullable Instant lastCommit;

    private ReplayPlanner(ReplayPlan plan, RecoveryTarget target, Scope scope, Job job) {
        this.plan = plan;
        this.target = target;
        this.scope = scope;
        this.job = job;
    }

    public static ReplayPlan plan(Repository repository, Manifest backup, RecoveryTarget target, Scope scope, Job job) {
        Manifest.Source source = backup.source();
        Optional<Position> start = Position.of(backup);
        if (source == null || source.server().isEmpty() || start.isEmpty()) {
            throw Failure.refused(
                    "Backup %s does not record which server's binary log follows it, and from where."
                            .formatted(backup.name()),
                    "Recovery to a point in time needs a `lifeboat backup` of a server with a binary log; `lifeboat doctor` checks the account.");
        }
        if (!target.follows(backup)) {
            throw alreadyPast(backup, "it is of " + BinlogArchive.snapshot(backup), target);
        }
        BinlogArchive archive = BinlogArchive.read(repository);
        List<Segment> chain = archive.chain(backup);
        if (chain.isEmpty()) {
            throw Failure.refused(
                    "The archive does not have %s of %s, where backup %s stands: it ends sooner, or has a gap there."
                            .formatted(start.get(), source.server(), backup.name()),
                    "Run `lifeboat binlog archive` while the server still has its logs, or choose another backup.");
        }
        boolean gap = !chain.get(chain.size() - 1)
                .extent()
                .equals(archive.historyOf(backup).orElseThrow().tail());
        ReplayPlanner planner = new ReplayPlanner(new ReplayPlan(source, chain, start.get()), target, scope, job);
        job.phase("Checking the binary logs", 0);
        try (ArchiveReader reader = new ArchiveReader(repository, chain, start.get())) {
            Opening stop = planner.scan(reader);
            // The backup's own time is by our clock, which may be behind the server's.
            reader.preceding().filter(planner::isAtOrPastTarget).ifPresent(held -> {
                throw alreadyPast(backup, "it holds " + held.describe(), target);
            });
            if (stop == null) {
                Segment.Extent last = chain.get(chain.size() - 1).extent();
                planner.requireReached(last.until(), gap);
                if (target.time() == null
                        && archive.newest(last.server()).orElseThrow().generation() > last.generation()) {
                    job.omit(
                            "binary logs after " + last.until(),
                            "the server's log was reset, so what has been archived since cannot follow this backup");
                }
            }
            return planner.finish(stop);
        }
    }

    private static Failure alreadyPast(Manifest backup, String evidence, RecoveryTarget target) {
        return Failure.refused(
                "Backup %s is already past %s: %s.".formatted(backup.name(), target, evidence),
                "Choose an earlier backup; `lifeboat list` shows the window of each.");
    }

    static Failure otherLog(Position start) {
        return Failure.refused(
                "No transaction starts at %s in the archive, so that is not the log that the backup belongs to."
                        .formatted(start),
                "The server's log was probably reset. Choose a later backup.");
    }

    /** Returns the opening of the first transaction that the target leaves out, if the archive has it. */
    private @Nullable Opening scan(ArchiveReader reader) {
        for (LogEvent event = reader.next(); event != null; event = reader.next()) {
            if (event.beginsTransaction()) {
                end(true);
                Opening opening = Opening.of(event);
                if (stopsAt(opening)) {
                    return opening;
                }
                current = new Transaction(opening, scope);
            } else if (event.isHousekeeping()) {
                // A file that begins without the last having ended follows a crash, which may have cut a transaction
                // short.
                end(event.type() != LogEvent.FORMAT_DESCRIPTION);
            } else if (event.type() == LogEvent.INCIDENT) {
                if (target.time() != null && event.time().isAfter(target.time())) {
                    break;
                }
                throw Failure.refused(
                        "The server noted at %s that its binary log has a gap: some changes could not be logged."
                                .formatted(event.time()),
                        "Recover to an earlier time, or from a later backup.");
            } else if (current == null) {
                throw otherLog(plan.start);
            } else {
                current.add(event, reader.checksums());
            }
            currentBytes += event.size();
        }
        end(false);
        return null;
    }

    private boolean isAtOrPastTarget(Opening opening) {
        Instant time = target.time();
        return time != null
                ? !opening.time().isBefore(time)
                : target.gtid() != null && target.gtid().equals(opening.gtid());
    }

    private boolean stopsAt(Opening opening) {
        Instant time = target.time();
        boolean undecided = time != null
                && time.getNano() != 0
                && !opening.precise()
                && opening.time().getEpochSecond() == time.getEpochSecond();
        if (undecided) {
            job.omit(
                    opening.describe() + " and the rest of that second",
                    "this server logs whole seconds, so they may be before the target or after it, and are not replayed; a GTID is exact");
        }
        return undecided || isAtOrPastTarget(opening);
    }

    /** @param followed whether the log went on after it, which shows that the server finished writing it */
    private void end(boolean followed) {
        Transaction transaction = current;
        long size = currentBytes;
        current = null;
        currentBytes = 0;
        if (transaction == null) {
            return;
        }
        job.advance(size);
        int place = seen;
        seen = Math.incrementExact(seen);
        if (!followed && !transaction.isWhole()) {
            return;
        }
        Opening opening = transaction.opening();
        Transaction.Verdict verdict = transaction.verdict();
        if (verdict != Transaction.Verdict.REPLAY) {
            skipped++;
            if (verdict == Transaction.Verdict.SKIP_OWN_ACCOUNT) {
                job.omit(opening.describe(), "it changes the account that the restore runs as");
            }
            return;
        }
        plan.replayed.set(place);
        plan.longestStatement = Math.max(plan.longestStatement, transaction.longestStatement());
        if (opening.gtid() == null) {
            plan.hasAnonymous = true;
        } else {
            plan.gtids.add(opening.gtid());
        }
        bytes += size;
        lastCommit = opening.time();
    }

    private void requireReached(Instant archivedUntil, boolean gap) {
        Instant time = target.time();
        if (time != null ? !time.isAfter(archivedUntil) : target.gtid() == null && !gap) {
            return;
        }
        if (gap) {
            throw Failure.refused(
                    "The archived binary logs have a gap after %s, before they reach %s."
                            .formatted(archivedUntil, target),
                    "Recover to an earlier time, or from a backup that was taken after the gap.");
        }
        throw Failure.refused(
                "The archived binary logs end at %s, and do not reach %s.".formatted(archivedUntil, target),
                "Run `lifeboat binlog archive` if the server still has its logs. `--until end` replays all that is archived.");
    }

    private ReplayPlan finish(@Nullable Opening stop) {
        plan.summary = new ReplayPlan.Summary(
                target.toString(),
                plan.replayed.cardinality(),
                skipped,
                bytes,
                lastCommit,
                stop == null ? null : stop.describe());
        return plan;
    }
}
