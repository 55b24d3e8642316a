package dev.lifeboat.core.binlog.archive;

import dev.lifeboat.core.binlog.archive.Checkpoint.Hole;
import dev.lifeboat.core.binlog.event.LogEvent;
import dev.lifeboat.core.binlog.event.Opening;
import dev.lifeboat.core.binlog.event.Position;
import dev.lifeboat.core.binlog.event.PreviousGtids;
import dev.lifeboat.core.server.Gtid;
import dev.lifeboat.core.server.GtidSet;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** Follows the events of one server's log, to know what it had executed and what it had left out of the log. */
public final class GtidTracker {

    /** No MariaDB server has this id. It stands for the unknown one that committed what a log skips. */
    static final String UNKNOWN_ORIGIN = "0";

    private final GtidSet gtids;
    private final List<Hole> holes;
    private Instant lastCommit;
    private long serverId;

    GtidTracker(GtidSet gtids, List<Hole> holes, Instant lastCommit) {
        this.gtids = gtids.copy();
        this.holes = new ArrayList<>(holes);
        this.lastCommit = lastCommit;
    }

    /**
     * What lies between the transactions that are held and MariaDB's next one. A server that goes on from a transaction
     * of its own may leave numbers out, unless it also replicates without logging.
     */
    public static GtidSet skippedBefore(Gtid next, GtidSet held, boolean replicatesUnlogged) {
        GtidSet skipped = new GtidSet();
        if (next.mariaDb() && !held.lists(new Gtid(next.source(), next.number() - 1, true))) {
            Optional<Gtid> last = held.lastOfSequence(next);
            boolean sameServer =
                    last.filter(gtid -> gtid.source().equals(next.source())).isPresent();
            if (last.map(Gtid::number).orElse(0L) < next.number() - 1 && (replicatesUnlogged || !sameServer)) {
                skipped.add(new Gtid(next.sequence() + "-" + UNKNOWN_ORIGIN, next.number() - 1, true));
            }
        }
        return skipped;
    }

    /** Names the transactions among {@code wanted} that are not held. */
    public static String describeMissing(GtidSet wanted, GtidSet held) {
        GtidSet missing = wanted.lackingIn(held);
        GtidSet unknown = missing.from(UNKNOWN_ORIGIN);
        GtidSet known = missing.minus(unknown);
        if (!known.isEmpty()) {
            return "transactions " + known.describe();
        }
        return unknown.lasts().stream()
                .map(last -> "transactions %d to %d of domain %s"
                        .formatted(
                                held.lastOfSequence(last).map(Gtid::number).orElse(0L) + 1,
                                last.number(),
                                last.sequence()))
                .collect(Collectors.joining(", "));
    }

    /** Returns whether the event said what came before its file. */
    boolean follow(LogEvent event, Position start, boolean replicatesUnlogged) {
        if (event.type() == LogEvent.FORMAT_DESCRIPTION) {
            serverId = event.serverId();
        } else if (event.beginsTransaction()) {
            Opening opening = Opening.of(event);
            Gtid gtid = opening.gtid();
            if (gtid != null) {
                lacks(skippedBefore(gtid, gtids, replicatesUnlogged), start, lastCommit, true);
                gtids.add(gtid);
            }
            lastCommit = opening.time();
        }
        Optional<GtidSet> previous = PreviousGtids.of(event);
        previous.ifPresent(gtids::addAll);
        return previous.isPresent();
    }

    /** Compares the log, read to its head, with what the server says of itself. It was last found whole at {@code at}. */
    void reconcile(ServerLog log, Position at, Instant until) {
        if (log.executedMustBeLogged()) {
            lacks(log.executed().lackingIn(gtids), at, until, false);
        }
        gtids.addAll(GtidSet.of(
                log.executed().lasts().stream().filter(gtids::contains).toList()));
    }

    GtidSet gtids() {
        return gtids.copy();
    }

    List<Hole> holes() {
        return holes;
    }

    /** The epoch if there has been none. */
    Instant lastCommit() {
        return lastCommit;
    }

    /** 0 until the start of a file has been read. */
    long serverId() {
        return serverId;
    }

    private void lacks(GtidSet missing, Position at, Instant until, boolean exact) {
        if (!missing.isEmpty()
                && holes.stream().noneMatch(hole -> hole.missing().containsAll(missing))) {
            holes.add(new Hole(at, until, exact ? gtids.copy() : new GtidSet(), missing, exact));
        }
        gtids.addAll(missing);
    }
}
