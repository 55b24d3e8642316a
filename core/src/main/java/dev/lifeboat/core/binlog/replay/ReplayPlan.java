package dev.lifeboat.core.binlog.replay;

import dev.lifeboat.core.binlog.archive.BinlogArchive;
import dev.lifeboat.core.binlog.archive.Segment;
import dev.lifeboat.core.binlog.event.Position;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.server.Capability;
import dev.lifeboat.core.server.Gtid;
import dev.lifeboat.core.server.GtidSet;
import dev.lifeboat.core.server.ServerVersion;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Which archived transactions lead from a backup to a target. Everything in it has been read once and found whole. */
public final class ReplayPlan {
    /**
     * The plan in figures.
     *
     * @param skipped transactions on the way that concern only what is not restored
     * @param lastCommit the time of the last transaction replayed; null if there is none
     * @param stopsBefore the first transaction that is left out; null if the archive has no more
     * @param gtidPosition what a replica of the recovered data starts from; empty without GTIDs
     */
    public record Summary(
            String target,
            long transactions,
            long skipped,
            long bytes,
            @Nullable Instant lastCommit,
            @Nullable String stopsBefore,
            String gtidPosition) {}

    /**
     * A stretch of one server's log.
     *
     * @param replayed by each transaction's place in the order, from 0 at {@code start}
     */
    record Passage(List<Segment> chain, Position start, BitSet replayed) {}

    final ServerVersion source;
    final String sourceIdentity;
    final String backupId;
    final Scope scope;
    final Instant snapshot;
    final List<Passage> passages = new ArrayList<>();
    final GtidSet gtids = new GtidSet();
    final ReplayNeeds needs = new ReplayNeeds();

    /** The first that is replayed of each of MariaDB's servers and domains. */
    final Map<String, Gtid> firsts = new HashMap<>();

    /** Null where the events are in the files of a physical backup, which only a private server opens. */
    final @Nullable HeldEvents events;

    boolean hasAnonymous;
    long longestStatement;
    Summary summary = new Summary("", 0, 0, 0, null, null, "");

    ReplayPlan(Manifest backup, Manifest.Source source, Scope scope, @Nullable HeldEvents events) {
        this.scope = scope;
        ServerVersion stated = ServerVersion.parse(source.version());
        ServerVersion.Flavour flavour = ServerVersion.Flavour.ofKey(source.flavor());
        this.source = new ServerVersion(flavour, stated.major(), stated.minor(), stated.patch(), stated.text());
        this.sourceIdentity = source.server();
        this.backupId = backup.id();
        this.snapshot = BinlogArchive.snapshot(backup);
        this.events = events;
    }

    public Summary summary() {
        return summary;
    }

    public ReplayNeeds needs() {
        return needs;
    }

    public ServerVersion source() {
        return source;
    }

    /** What a private server needs in order to record the replayed transactions under their own GTIDs. */
    public List<String> serverOptions() {
        return source.has(Capability.UUID_GTIDS) && !gtids.isEmpty() && !hasAnonymous
                ? List.of("--gtid-mode=ON", "--enforce-gtid-consistency=ON")
                : List.of();
    }
}
