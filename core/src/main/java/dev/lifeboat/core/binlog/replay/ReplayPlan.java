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

    /**
     * A transaction that the target includes by name.
     *
     * @param before the bytes that are replayed before it
     */
    record Cut(Passage passage, int place, Position start, long before, long bytes) {}

    final ServerVersion source;
    final String sourceIdentity;
    final String backupId;
    final Scope scope;
    final Instant snapshot;
    final List<Passage> passages = new ArrayList<>();
    final GtidSet gtids = new GtidSet();
    final ReplayNeeds needs = new ReplayNeeds();
    final List<Cut> cuts = new ArrayList<>();

    /** The first that is replayed of each of MariaDB's servers and domains. */
    final Map<String, Gtid> firsts = new HashMap<>();

    /** Null where the events are in the files of a physical backup, which only a private server opens. */
    final @Nullable HeldEvents events;

    /** Whether it is one of {@link #steps()} that ends before the point, so that nothing may be concluded after it. */
    boolean intermediate;

    /** Whether it goes on past the last of its cuts. */
    boolean goesOn;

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

    /** A plan of the same backup without transactions. */
    private ReplayPlan(ReplayPlan whole) {
        this.scope = whole.scope;
        this.source = whole.source;
        this.sourceIdentity = whole.sourceIdentity;
        this.backupId = whole.backupId;
        this.snapshot = whole.snapshot;
        this.events = whole.events;
        this.longestStatement = whole.longestStatement;
    }

    /**
     * The plan for a server that is thrown away, and needs no GTIDs. Where the target includes transactions by name,
     * each has two steps: up to it, and itself, and one more has what follows the last, if that is included. Otherwise
     * there is one step.
     */
    public List<ReplayPlan> steps() {
        if (cuts.isEmpty()) {
            return List.of(step(passages, summary.bytes()));
        }
        List<ReplayPlan> steps = new ArrayList<>();
        Cut previous = null;
        for (Cut cut : cuts) {
            steps.add(step(
                    between(previous, cut),
                    cut.before() - (previous == null ? 0 : previous.before() + previous.bytes())));
            BitSet itself = cut.passage().replayed().get(cut.place(), cut.place() + 1);
            steps.add(step(List.of(new Passage(cut.passage().chain(), cut.start(), itself)), cut.bytes()));
            previous = cut;
        }
        if (goesOn) {
            Cut last = cuts.get(cuts.size() - 1);
            steps.add(step(between(last, null), summary.bytes() - last.before() - last.bytes()));
        }
        return steps;
    }

    private List<Passage> between(@Nullable Cut from, @Nullable Cut to) {
        List<Passage> parts = new ArrayList<>();
        int first = from == null ? 0 : passages.indexOf(from.passage());
        int last = to == null ? passages.size() - 1 : passages.indexOf(to.passage());
        for (int i = first; i <= last; i++) {
            Passage passage = passages.get(i);
            BitSet replayed = passage.replayed()
                    .get(
                            0,
                            i == last && to != null
                                    ? to.place()
                                    : passage.replayed().length());
            if (i == first && from != null) {
                replayed.clear(from.place());
                parts.add(new Passage(
                        passage.chain(),
                        from.start(),
                        replayed.get(from.place(), Math.max(from.place(), replayed.length()))));
            } else {
                parts.add(new Passage(passage.chain(), passage.start(), replayed));
            }
        }
        return parts;
    }

    private ReplayPlan step(List<Passage> parts, long bytes) {
        ReplayPlan step = new ReplayPlan(this);
        step.passages.addAll(parts);
        step.intermediate = !cuts.isEmpty();
        step.summary = new Summary(summary.target(), step.transactions(), 0, bytes, summary.lastCommit(), null, "");
        return step;
    }

    long transactions() {
        return passages.stream()
                .mapToLong(each -> each.replayed().cardinality())
                .sum();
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
