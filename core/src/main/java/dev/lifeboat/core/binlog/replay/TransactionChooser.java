package dev.lifeboat.core.binlog.replay;

import dev.lifeboat.core.binlog.archive.History;
import dev.lifeboat.core.binlog.event.Opening;
import dev.lifeboat.core.binlog.event.Position;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.server.Gtid;
import dev.lifeboat.core.server.GtidSet;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Is offered each transaction between a backup and a target, and enters those that are to be replayed in the plan. */
final class TransactionChooser {
    private final Repository repository;
    private final ReplayPlan plan;
    private final Scope scope;
    private final Job job;
    private final PreparedTransactions prepared = new PreparedTransactions();

    /** Where the first transaction is that the backup lacks. */
    private Map.@Nullable Entry<History, Position> firstNew;

    private long skipped;
    private long bytes;
    private @Nullable Instant lastCommit;

    TransactionChooser(Repository repository, ReplayPlan plan, Job job) {
        this.repository = repository;
        this.plan = plan;
        this.scope = plan.scope;
        this.job = job;
    }

    /** Only the first call counts. */
    void beginAt(History history, Position position) {
        firstNew = firstNew == null ? Map.entry(history, position) : firstNew;
    }

    boolean hasBegun() {
        return firstNew != null;
    }

    /** {@code place} is its place in the passage. */
    void offer(Transaction transaction, ReplayPlan.Passage passage, int place, long size) {
        Optional<String> xid = transaction.prepares();
        if (xid.isPresent()) {
            prepared.add(xid.get(), new PreparedTransactions.Prepared(transaction, passage, place, size));
        } else if (transaction
                .concludes()
                .map(name -> replayFirstHalf(name, transaction))
                .orElseGet(() -> belongs(transaction))) {
            replay(transaction, passage, place, size);
            lastCommit = transaction.opening().time();
        } else {
            skipped++;
        }
    }

    /** Of all that are replayed so far. */
    long bytes() {
        return bytes;
    }

    /** Of the last that is replayed. */
    Optional<Instant> lastCommit() {
        return Optional.ofNullable(lastCommit);
    }

    /** Names the XA transactions that are still only prepared, and returns their GTIDs. They are never replayed. */
    GtidSet rollBackPrepared() {
        GtidSet gtids = new GtidSet();
        prepared.unconcluded().forEach((xid, half) -> {
            Optional.ofNullable(half.transaction().opening().gtid()).ifPresent(gtids::add);
            if (half.transaction().verdict() == Transaction.Verdict.REPLAY) {
                job.emit(PreparedTransactions.rolledBack(xid));
            }
        });
        return gtids;
    }

    ReplayPlan.Summary summary(RecoveryTarget target, @Nullable Opening stop, String gtidPosition) {

        return new ReplayPlan.Summary(
                target.toString(),
                plan.transactions(),
                skipped,
                bytes,
                lastCommit,
                stop == null ? null : stop.describe(),
                gtidPosition);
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
            Map.Entry<History, Position> end = Objects.requireNonNull(firstNew);
            first = PreparedTransactions.findBefore(end.getValue(), xid, end.getKey(), repository, scope);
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

        if (!belongs(half.transaction())) {
            skipped++;
            return false;
        }
        replay(half.transaction(), half.passage(), half.place(), half.bytes());
        return true;
    }

    private void replay(Transaction transaction, ReplayPlan.Passage where, int place, long size) {
        where.replayed().set(place);
        plan.needs.add(transaction.needs);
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
}
