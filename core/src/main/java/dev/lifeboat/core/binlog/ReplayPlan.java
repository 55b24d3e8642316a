package dev.lifeboat.core.binlog;

import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.server.ServerVersion;
import java.time.Instant;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Which archived transactions lead from a backup to a target. Everything in it has been read once and found whole. */
public final class ReplayPlan {
    /**
     * The plan in figures.
     *
     * @param skipped transactions on the way that concern only what is not restored
     * @param lastCommit the time of the last transaction replayed; null if there is none
     * @param stopsBefore the first transaction that is left out; null if the archive has no more
     */
    public record Summary(
            String target,
            long transactions,
            long skipped,
            long bytes,
            @Nullable Instant lastCommit,
            @Nullable String stopsBefore) {}

    final ServerVersion source;
    final String sourceIdentity;
    final List<Segment> chain;
    final Position start;
    /** By each transaction's place in the order, from 0 at the start. */
    final BitSet replayed = new BitSet();

    final GtidRanges gtids = new GtidRanges();
    boolean hasAnonymous;
    long longestStatement;
    Summary summary = new Summary("", 0, 0, 0, null, null);

    ReplayPlan(Manifest.Source source, List<Segment> chain, Position start) {
        ServerVersion stated = ServerVersion.parse(source.version());
        ServerVersion.Flavour flavour = ServerVersion.Flavour.ofKey(source.flavor());
        this.source = new ServerVersion(flavour, stated.major(), stated.minor(), stated.patch(), stated.text());
        this.sourceIdentity = source.server();
        this.chain = chain;
        this.start = start;
    }

    public Summary summary() {
        return summary;
    }

    public ServerVersion source() {
        return source;
    }

    /** What a private server needs in order to record the replayed transactions under their own GTIDs. */
    public List<String> serverOptions() {
        return source.mysql() && !gtids.isEmpty() && !hasAnonymous
                ? List.of("--gtid-mode=ON", "--enforce-gtid-consistency=ON")
                : List.of();
    }
}
