package dev.lifeboat.core.binlog.replay;

import dev.lifeboat.core.binlog.archive.ArchiveIndex;
import dev.lifeboat.core.binlog.archive.ArchiveReader;
import dev.lifeboat.core.binlog.archive.BinlogArchive;
import dev.lifeboat.core.binlog.archive.History;
import dev.lifeboat.core.binlog.archive.Segment;
import dev.lifeboat.core.binlog.event.LogEvent;
import dev.lifeboat.core.binlog.event.Opening;
import dev.lifeboat.core.binlog.event.Position;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.server.Gtid;
import dev.lifeboat.core.server.GtidSet;
import java.time.Instant;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads the archive from a backup up to a target, and refuses whatever could not be replayed exactly. */
public final class ReplayPlanner {
    private final Repository repository;
    private final ReplayPlan plan;
    private final RecoveryTarget target;
    private final Scope scope;
    private final Job job;
    private final PreparedTransactions prepared = new PreparedTransactions();

    /** What the data holds so far. */
    private final GtidSet held = new GtidSet();

    private final History history;
    private final ReplayPlan.Passage passage;
    private @Nullable Transaction current;
    private long currentBytes;
    private int seen;
    private long skipped;
    private long bytes;
    private @Nullable Instant lastCommit;

    private ReplayPlanner(
            Repository repository,
            ReplayPlan plan,
            History history,
            ReplayPlan.Passage passage,
            RecoveryTarget target,
            Scope scope,
            Job job) {
        this.repository = repository;
        this.history = history;
        this.passage = passage;
        plan.passages.add(passage);
        this.plan = plan;
        this.target = target;
        this.scope = scope;
        this.job = job;
    }

    /** {@code events} are those of a logical backup, and null for a physical one. */
    public static ReplayPlan plan(
            Repository repository,
            Manifest backup,
            RecoveryTarget target,
            Scope scope,
            @Nullable HeldEvents events,
            Job job) {
        Manifest.Source source = backup.source();
        Optional<Position> start = Position.of(backup);
        if (source == null || source.server().isEmpty() || start.isEmpty()) {
            throw Failure.refused(
                    Subject.STORAGE,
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
                    Subject.STORAGE,
                    "The archive does not have %s of %s, where backup %s stands: it ends sooner, or has a gap there."
                            .formatted(start.get(), source.server(), backup.name()),
                    "Run `lifeboat binlog archive` while the server still has its logs, or choose another backup.");
        }
        boolean gap = !chain.get(chain.size() - 1)
                .extent()
                .equals(archive.historyOf(backup).orElseThrow().tail());
        History history = archive.historyOf(backup).orElseThrow();
        ReplayPlanner planner = new ReplayPlanner(
                repository,
                new ReplayPlan(backup, source, events),
                history,
                new ReplayPlan.Passage(chain, start.get(), new BitSet()),
                target,
                scope,
                job);
        planner.held.addAll(
                GtidSet.parse(Objects.requireNonNull(source.binlog()).gtids()));
        job.phase("Checking the binary logs", 0);
        try (ArchiveReader reader = new ArchiveReader(repository, chain, start.get())) {
            Opening stop = planner.scan(reader);
            // The backup's own time is by our clock, which may be behind the server's.
            reader.preceding().filter(planner::isAtOrPastTarget).ifPresent(held -> {
                throw alreadyPast(backup, "it holds " + held.describe(), target);
            });
            new ArchiveIndex(repository, history.id())
                    .filters(start.get().file(), reader.position().file())
                    .forEach(filter -> scope.requireLogged(filter, job));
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
                Subject.STORAGE,
                "Backup %s is already past %s: %s.".formatted(backup.name(), target, evidence),
                "Choose an earlier backup; `lifeboat list` shows the window of each.");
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
                        Subject.STORAGE,
                        "The server noted at %s that its binary log has a gap: some changes could not be logged."
                                .formatted(event.time()),
                        "Recover to an earlier time, or from a later backup.");
            } else if (current == null) {
                throw ArchiveReader.otherLog(passage.start());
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
        Optional<String> xid = transaction.prepares();
        if (xid.isPresent()) {
            prepared.add(xid.get(), new PreparedTransactions.Prepared(transaction, passage, place, size));
            return;
        }
        Optional.ofNullable(opening.gtid()).ifPresent(held::add);
        if (transaction
                .concludes()
                .map(name -> replayFirstHalf(name, transaction))
                .orElseGet(() -> belongs(transaction))) {
            replay(transaction, passage, place, size);
            lastCommit = opening.time();
        } else {
            skipped++;
        }
    }

    private boolean belongs(Transaction transaction) {
        Transaction.Verdict verdict = transaction.verdict();
        if (verdict == Transaction.Verdict.SKIP_OWN_ACCOUNT) {
            job.omit(transaction.opening().describe(), "it changes the account that the restore runs as");
        }
        return verdict == Transaction.Verdict.REPLAY;
    }

    /** Returns whether the XA transaction will be prepared on the target, so that its conclusion can be replayed. */
    private boolean replayFirstHalf(String xid, Transaction conclusion) {
        Optional<PreparedTransactions.Prepared> first = prepared.conclude(xid);
        if (first.isEmpty()) {
            if (scope.restored() == null || conclusion.isRollback()) {
                // The files of a physical backup hold it as prepared, and a logical backup has no trace of it.
                return scope.restored() == null;
            }
            first = PreparedTransactions.findBefore(passage.start(), xid, history, repository, scope);
            plan.passages.add(
                    0,
                    first.orElseThrow(() -> Failure.refused(
                                    Subject.STORAGE,
                                    "Cannot replay exactly: %s commits the XA transaction %s, which was prepared before the backup, in a binary log that is not archived."
                                            .formatted(conclusion.opening().describe(), xid),
                                    "Recover to just before it, or from another backup."))
                            .passage());
        }
        PreparedTransactions.Prepared half = first.get();
        Optional.ofNullable(half.transaction().opening().gtid()).ifPresent(held::add);
        if (!belongs(half.transaction())) {
            skipped++;
            return false;
        }
        replay(half.transaction(), half.passage(), half.place(), half.bytes());
        return true;
    }

    private void replay(Transaction transaction, ReplayPlan.Passage where, int place, long size) {
        where.replayed().set(place);
        plan.longestStatement = Math.max(plan.longestStatement, transaction.longestStatement());
        Gtid gtid = transaction.opening().gtid();
        if (gtid == null) {
            plan.hasAnonymous = true;
        } else {
            plan.gtids.add(gtid);
            plan.firsts.putIfAbsent(gtid.source(), gtid);
        }
        if (plan.events != null) {
            transaction.onEvents().ifPresent(plan.events::follow);
        }
        bytes += size;
    }

    private void requireReached(Instant archivedUntil, boolean gap) {
        Instant time = target.time();
        if (time != null ? !time.isAfter(archivedUntil) : target.gtid() == null && !gap) {
            return;
        }
        if (gap) {
            throw Failure.refused(
                    Subject.STORAGE,
                    "The archived binary logs have a gap after %s, before they reach %s."
                            .formatted(archivedUntil, target),
                    "Recover to an earlier time, or from a backup that was taken after the gap.");
        }
        throw Failure.refused(
                Subject.STORAGE,
                "The archived binary logs end at %s, and do not reach %s.".formatted(archivedUntil, target),
                "Run `lifeboat binlog archive` if the server still has its logs. `%s end` replays all that is archived."
                        .formatted(Option.UNTIL));
    }

    private ReplayPlan finish(@Nullable Opening stop) {
        prepared.unconcluded().forEach((xid, half) -> {
            if (half.transaction().verdict() == Transaction.Verdict.REPLAY) {
                job.emit(PreparedTransactions.rolledBack(xid));
            }
        });
        plan.summary = new ReplayPlan.Summary(
                target.toString(),
                plan.passages.stream()
                        .mapToLong(each -> each.replayed().cardinality())
                        .sum(),
                skipped,
                bytes,
                lastCommit,
                stop == null ? null : stop.describe(),
                held.position());
        return plan;
    }
}
