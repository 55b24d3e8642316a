package dev.lifeboat.core.binlog.archive;

import dev.lifeboat.core.binlog.archive.Checkpoint.Hole;
import dev.lifeboat.core.binlog.archive.HistoryGtids.State;
import dev.lifeboat.core.binlog.archive.Route.Fork;
import dev.lifeboat.core.binlog.archive.Route.Leg;
import dev.lifeboat.core.binlog.archive.Segment.Extent;
import dev.lifeboat.core.binlog.event.LogEvent;
import dev.lifeboat.core.binlog.event.Position;
import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.logical.AppliedPosition;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.server.Gtid;
import dev.lifeboat.core.server.GtidSet;
import dev.lifeboat.core.server.ServerIdentity;
import dev.lifeboat.core.server.ServerVersion;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the {@link Route} of one backup. It starts from the backup's position in its own server's log, or a replica's
 * position in its source's. With GTIDs it then goes on into any log that holds what is still lacking.
 */
final class RouteFinder {

    /** Another server's history, which has transactions in common with the backup. */
    private record Candidate(History history, State end) {}

    private final BinlogArchive archive;
    private final Manifest backup;
    private final AppliedPosition applied;
    private final boolean mariaDb;
    private final Instant snapshot;
    private final List<Leg> legs = new ArrayList<>();

    /** What the data holds at the end of the legs, as far as that is known. */
    private GtidSet held;

    /** What has been left out at forks. */
    private final GtidSet dropped = new GtidSet();

    private @Nullable History head;
    private @Nullable String gap;

    RouteFinder(BinlogArchive archive, Manifest backup, AppliedPosition applied) {
        this.archive = archive;
        this.backup = backup;
        this.applied = applied;
        this.mariaDb = backup.source() != null && backup.source().flavor().equals(ServerVersion.Flavour.MARIADB.key());
        this.snapshot = BinlogArchive.snapshot(backup);
        this.held = applied.gtids().copy();
    }

    Route find() {
        List<History> others = archive.current().stream()
                .filter(history -> !history.server().equals(backup.server()))
                .map(history -> archive.generationAt(history.server(), backup).orElseThrow())
                .toList();
        archive.generationAt(backup.server(), backup)
                .ifPresent(own -> Position.of(backup)
                        .ifPresentOrElse(
                                position -> beginAt(own, position, !others.isEmpty() || !held.isEmpty()), () -> {
                                    head = own;
                                    gap = "the backup does not record its position";
                                }));
        if (legs.isEmpty() && held.isEmpty() && !applied.sources().isEmpty()) {
            others.forEach(history -> sourcePosition(history).ifPresent(position -> beginAt(history, position, false)));
        }
        // Each leg adds transactions or time. The limit is for an index that contradicts itself.
        for (int limit = 4 * archive.histories().size(); limit > 0; limit--) {
            Optional<Leg> next = candidates(others)
                    .flatMap(candidate -> next(candidate).stream())
                    .max(Comparator.comparing(Leg::until));
            if (next.isEmpty()) {
                break;
            }
            take(next.get());
        }
        List<Fork> forks = new ArrayList<>();
        candidates(others).toList().forEach(candidate -> explain(candidate).ifPresent(forks::add));
        if (gap == null && head != null && head.lacksItsEnd()) {
            gap = "the end of the log of %s was archived, and is missing".formatted(head.server());
        }
        boolean reset = !legs.isEmpty() && !archive.current().contains(last().history());
        return new Route(
                List.copyOf(legs),
                head == null ? null : archive.newest(head.server()).orElseThrow(),
                gap,
                reset,
                forks,
                legs.isEmpty() ? List.of() : unlinked(others));
    }

    private List<History> unlinked(List<History> others) {
        List<History> linked = candidates(others).map(Candidate::history).toList();
        return archive.current().stream()
                .filter(history -> history.server()
                        .startsWith(Objects.requireNonNull(backup.source()).flavor()))
                .filter(history -> !linked.contains(history)
                        && legs.stream().noneMatch(leg -> leg.history().server().equals(history.server())))
                .filter(history -> wasWrittenAfter(history, last().until()))
                .filter(history -> !follows(history, last().history()) && !hasOtherGtids(history))
                .toList();
    }

    /** MariaDB logs whole seconds. Without a checkpoint, only the time of archiving is at hand. */
    private boolean wasWrittenAfter(History history, Instant time) {
        Checkpoint checkpoint = history.checkpoint();
        return checkpoint != null
                ? history.tail().until().isAfter(time)
                        && !checkpoint.lastCommit().isBefore(time.truncatedTo(ChronoUnit.SECONDS))
                : history.segments().stream()
                        .map(Segment::extent)
                        .anyMatch(
                                extent -> extent.length() > 0 && extent.until().isAfter(time));
    }

    /** A MySQL server that took over has some of the GTIDs of the one before it. */
    private boolean hasOtherGtids(History history) {
        return !mariaDb
                && !held.isEmpty()
                && archive.gtids(history)
                        .atEnd()
                        .map(State::gtids)
                        .filter(theirs ->
                                !theirs.isEmpty() && theirs.common(held).isEmpty())
                        .isPresent();
    }

    private void beginAt(History history, Position position, boolean mayGoOn) {
        head = history;
        if (!legs.isEmpty() || !BinlogArchive.hasCaughtUp(history, backup)) {
            return;
        }
        List<Segment> chain = history.chainFrom(position);
        if (chain.isEmpty() || BinlogArchive.begunAfter(chain.get(0).extent(), backup)) {
            gap = "%s of %s is not archived".formatted(position, history.server());
        } else {
            take(leg(history, chain, position, null, mayGoOn));
        }
    }

    /** Where the backup stands in the log of a server that it replicated from. */
    private Optional<Position> sourcePosition(History history) {
        return applied.sources().stream()
                .filter(source -> isLogOf(source, history))
                // With GTIDs, a position that is too early does no harm.
                .filter(source -> source.exact() || !held.isEmpty())
                .flatMap(source -> Position.of(source.file(), source.position()).stream())
                .findFirst();
    }

    /** The log of one source lacks what the others sent to a replica of several. */
    private Leg withOtherSourcesNamed(Leg leg) {
        History history = leg.history();
        if (applied.sources().size() < 2 || applied.sources().stream().noneMatch(source -> isLogOf(source, history))) {
            return leg;
        }
        Optional<Fork> fork = Optional.ofNullable(leg.fork());
        Event.Omission omission = new Event.Omission(
                "changes from other sources than " + history.server(),
                "the backup is of a replica of %d sources, and recovery follows one log at a time. Archive the replica's own log, which has them all"
                        .formatted(applied.sources().size()));
        return leg.after(new Fork(
                history,
                leg,
                fork.map(Fork::theirs).orElseGet(GtidSet::new),
                fork.map(Fork::dropped).orElseGet(GtidSet::new),
                fork.filter(known -> !known.dropped().isEmpty())
                        .map(Fork::omission)
                        .orElse(omission)));
    }

    private boolean isLogOf(Manifest.Upstream source, History history) {
        return mariaDb
                ? source.serverId() == serverId(history)
                : source.server().equals(history.server());
    }

    private void take(Leg leg) {
        legs.add(withOtherSourcesNamed(leg));
        Optional<Hole> hole = firstHole(leg.history(), leg.start(), leg.known() == null);
        Optional.ofNullable(leg.fork()).map(Fork::dropped).ifPresent(dropped::addAll);
        held = withoutUnknown(held.plus(leg.reached()).minus(dropped));
        head = leg.history();
        gap = null;
        if (leg.stop() != null) {

            gap = "%s executed %s without logging them"
                    .formatted(
                            head.server(),
                            GtidTracker.describeMissing(hole.orElseThrow().missing(), held));
        } else if (!leg.chain().get(leg.chain().size() - 1).extent().equals(head.tail())) {
            gap = "a part of the log of %s is missing".formatted(head.server());
        }
    }

    private Stream<Candidate> candidates(List<History> others) {
        // The backup's own server may come back, after a gap that another has bridged or as the primary once more.
        Stream<History> own = legs.stream()
                .map(Leg::history)
                .filter(history -> history.server().equals(backup.server()))
                .limit(1);
        return held.isEmpty()
                ? Stream.empty()
                : Stream.concat(own, others.stream())
                        .flatMap(history ->
                                archive.gtids(history).atEnd().map(end -> new Candidate(history, end)).stream())
                        .filter(this::isRelated);
    }

    private boolean isRelated(Candidate candidate) {
        History history = candidate.history();
        GtidSet theirs = candidate.end().gtids();
        if (legs.stream().anyMatch(leg -> leg.history().equals(history))) {
            return true;
        }
        // A server that a replay has filled has the later transactions of its source, and not the first.
        boolean sameOrigin = held.firsts().stream().anyMatch(theirs::lists);
        // A MariaDB replica that logged nothing until it was promoted shows only the number that it went on from.
        boolean goesOn = theirs.from(GtidTracker.UNKNOWN_ORIGIN).lasts().stream()
                .anyMatch(unlogged -> held.lastOfSequence(unlogged)
                        .filter(last -> last.number() == unlogged.number())
                        .isPresent());
        if (!sameOrigin && !goesOn) {
            return false;
        }
        if (history.tail().until().isBefore(snapshot)
                && !ours(candidate).isEmpty()
                && !adds(candidate).isEmpty()) {
            return false; // A branch that was given up before the backup.
        }
        return !mariaDb || isInTopology(candidate);
    }

    /** Unrelated MariaDB servers have the same GTIDs if they have the same id, which servers that replicate never do. */
    private boolean isInTopology(Candidate candidate) {
        long id = candidate.end().serverId();
        Set<Long> taken = Stream.concat(legs.stream().map(Leg::history), archive.newest(backup.server()).stream())
                .map(this::serverId)
                .collect(Collectors.toCollection(HashSet::new));
        taken.add(applied.serverId());
        taken.remove(0L);
        boolean mayBeItself = taken.isEmpty()
                && applied.sources().isEmpty()
                && !applied.gtids().from(String.valueOf(id)).isEmpty();
        return !taken.contains(id) && !mayBeItself;
    }

    /** The leg by which to go on into that history, if that gets any further. */
    private Optional<Leg> next(Candidate candidate) {
        Optional<Leg> entered = enter(candidate);
        if (entered.isEmpty()) {
            return entered;
        }
        Leg leg = entered.get();
        GtidSet adds = leg.reached().lackingIn(shared(candidate)).minus(dropped);
        GtidSet errant = errant(candidate);
        GtidSet ours = ours(candidate);
        if (adds.minus(errant).isEmpty()) {
            // Nothing new, but it may show that nothing happened for longer. A replica does not: it may have stopped.
            Checkpoint checkpoint = candidate.history().checkpoint();
            boolean knowsMore = legs.isEmpty()
                    ? !leg.until().isBefore(snapshot)
                    : leg.until().isAfter(last().until())
                            && ours.isEmpty()
                            && leg.reached().common(dropped).isEmpty();
            return knowsMore && leg.stop() == null && errant.isEmpty() && (checkpoint == null || !checkpoint.replica())
                    ? entered
                    : Optional.empty();
        }
        if (!errant.isEmpty()) {
            return Optional.of(leg.after(notFollowed(candidate, leg, errant)));
        }
        // Two servers that replicate from each other each have some transactions that are still on their way.
        if (ours.isEmpty()
                || (!legs.isEmpty()
                        && follows(candidate.history(), last().history())
                        && follows(last().history(), candidate.history()))) {
            return entered;
        }
        if (!outlives(candidate)) {
            return Optional.empty();
        }
        GtidSet inBackup = ours.common(applied.gtids());
        GtidSet leftOut = ours.minus(inBackup);
        String outcome = (leftOut.isEmpty() ? "" : ", and leaves out " + leftOut.describe())
                + (inBackup.isEmpty() ? "" : ", but the backup holds " + inBackup.describe());
        Event.Omission omission = new Event.Omission(
                "transactions " + ours.describe(),
                "the histories diverge: %s went on without them, with %s. Recovery follows that server%s"
                        .formatted(
                                candidate.history().server(),
                                withoutUnknown(adds).describe(),
                                outcome));
        return Optional.of(leg.after(new Fork(candidate.history(), leg, adds, leftOut, omission)));
    }

    /** Accounts for a history that has more than the legs hold, as a gap or as a fork. */
    private Optional<Fork> explain(Candidate candidate) {
        History history = candidate.history();
        GtidSet adds = adds(candidate);
        if (adds.isEmpty()) {
            if (legs.isEmpty()
                    && gap == null
                    && (head == null || history.archivedAt().isAfter(head.archivedAt()))) {
                head = history;
            }
            return Optional.empty();
        }
        GtidSet errant = errant(candidate);
        boolean givenUp = !ours(candidate).isEmpty() && !outlives(candidate);
        if (givenUp
                && errant.isEmpty()
                && candidate.end().lastCommit().isBefore(snapshot)
                && !ours(candidate).common(applied.gtids()).isEmpty()) {
            return Optional.empty(); // The backup is itself of the branch that went on.
        }
        if (givenUp || !errant.isEmpty()) {
            return Optional.of(notFollowed(candidate, enter(candidate).orElse(null), errant.isEmpty() ? adds : errant));
        }
        boolean leads = !legs.isEmpty() && last().history().equals(history);
        if (!(gap == null && followsTheLastLeg(candidate)) && !(leads && last().stop() != null)) {
            // The earliest that it can be entered shows what is needed for that.
            HistoryGtids gtids = archive.gtids(history);
            List<Long> files = gtids.files();
            long after = gtids.entryFor(shared(candidate)).orElse(-1);
            Stream<GtidSet> holes = Stream.ofNullable(history.checkpoint())
                    .flatMap(known -> known.holes().stream())
                    .map(Hole::missing);
            GtidSet needed = Stream.concat(
                            files.stream()
                                    .filter(file -> file > after)
                                    .limit(1)
                                    .flatMap(file -> gtids.before(file).stream()),
                            holes)
                    .filter(set -> !shared(candidate).containsAll(set))
                    .findFirst()
                    .orElse(adds);
            gap = "%s, which %s has, are in no archived log"
                    .formatted(GtidTracker.describeMissing(needed, shared(candidate)), history.server());
            head = history;
        }
        return Optional.empty();
    }

    private Fork notFollowed(Candidate candidate, @Nullable Leg leg, GtidSet theirs) {
        return new Fork(
                candidate.history(),
                leg,
                theirs,
                theirs,
                new Event.Omission(
                        "transactions " + theirs.describe(),
                        "the histories diverge: only %s has them, and they are left out"
                                .formatted(candidate.history().server())));
    }

    private Optional<Leg> enter(Candidate candidate) {
        History history = candidate.history();
        HistoryGtids gtids = archive.gtids(history);
        GtidSet shared = shared(candidate);
        OptionalLong file = gtids.entryFor(shared);
        if (file.isEmpty()) {
            return Optional.empty();
        }
        // With MariaDB's small numbers, it is the replica's own position that shows this to be the right log.
        Position start = Optional.of(candidate)
                .filter(first -> mariaDb && legs.isEmpty())
                .flatMap(first -> sourcePosition(history))
                .orElse(new Position(file.getAsLong(), LogEvent.FIRST_OFFSET));
        List<Segment> chain = history.chainFrom(start);
        if (chain.isEmpty() || start.file() > file.getAsLong()) {
            return Optional.empty();
        }
        // What a server committed before the backup cannot be in a file that it began afterwards, but for a reset.
        GtidSet own = applied.gtids().from(origin(candidate));
        boolean renumbered = BinlogArchive.begunAfter(chain.get(0).extent(), backup)
                && gtids.before(start.file())
                        .filter(before -> !before.containsAll(own))
                        .isPresent();
        return renumbered
                ? Optional.empty()
                : Optional.of(leg(history, chain, start, candidate.end().gtids(), true));
    }

    /** {@code mayGoOn} says whether it is worth finding out what its server had at its end. */
    private Leg leg(History history, List<Segment> chain, Position start, @Nullable GtidSet known, boolean mayGoOn) {
        Extent end = chain.get(chain.size() - 1).extent();
        Optional<Hole> hole = firstHole(history, start, known == null).filter(found -> end.reaches(found.at()));
        if (hole.isPresent()) {
            Instant until = hole.get().until();
            return new Leg(
                    history,
                    chain,
                    start,
                    hole.get().at(),
                    until,
                    known,
                    hole.get().before(),
                    until,
                    null);
        }
        Optional<State> state =
                mayGoOn || !end.equals(history.tail()) ? archive.gtids(history).after(end) : Optional.empty();
        return new Leg(
                history,
                chain,
                start,
                null,
                history.completeUntil(end),
                known,
                state.map(State::gtids).orElseGet(GtidSet::new),
                state.map(State::lastCommit).orElse(Instant.EPOCH),
                null);
    }

    private Optional<Hole> firstHole(History history, Position start, boolean fromBackup) {
        // What release 1.0.0 archived has to be read for this, which pays only where another log could fill a hole.
        long firstRead = (!mariaDb || archive.current().size() < 2)
                ? Long.MAX_VALUE
                : (fromBackup && !applied.sources().isEmpty())
                        ? start.file()
                        : history.tail().file();
        return archive.gtids(history).holes(firstRead).stream()
                .filter(hole -> hole.exact() ? hole.at().compareTo(start) >= 0 : !fromBackup || applied.complete())
                .filter(hole -> !held.containsAll(hole.missing()))
                .min(Comparator.comparing(Hole::at));
    }

    private GtidSet shared(Candidate candidate) {
        GtidSet theirs = candidate.end().gtids();
        GtidSet unlogged = theirs.from(GtidTracker.UNKNOWN_ORIGIN);
        return held.common(theirs)
                .plus(GtidSet.of(
                        unlogged.lasts().stream().filter(held::contains).toList()));
    }

    private GtidSet adds(Candidate candidate) {
        return candidate.end().gtids().lackingIn(shared(candidate)).minus(dropped);
    }

    /** What is held, and that server never had. One that was seeded from a copy does not name all that it had. */
    private GtidSet ours(Candidate candidate) {
        GtidSet theirs = candidate.end().gtids();
        return held.minus(theirs).lackingIn(theirs.from(GtidTracker.UNKNOWN_ORIGIN));
    }

    /** What a running replica has written itself, and its source does not have. */
    private GtidSet errant(Candidate candidate) {
        return followsTheLastLeg(candidate) ? adds(candidate).from(origin(candidate)) : new GtidSet();
    }

    private boolean followsTheLastLeg(Candidate candidate) {
        if (legs.isEmpty()) {
            return false;
        }
        History source = last().history();
        return follows(candidate.history(), source)
                && !follows(source, candidate.history())
                && source.archivedAt()
                        .plus(Manifest.CLOCK_SLACK)
                        .isAfter(candidate.history().archivedAt());
    }

    private boolean follows(History replica, History source) {
        Checkpoint checkpoint = replica.checkpoint();
        return checkpoint != null && checkpoint.following().contains(serverId(source));
    }

    /** Of two branches, the one that was written to last is the one that the application went on with. */
    private boolean outlives(Candidate candidate) {
        if (legs.isEmpty() || follows(last().history(), candidate.history())) {
            return true;
        }
        Instant theirs = candidate.end().lastCommit();
        boolean comparable = !theirs.equals(last().lastCommit())
                && !theirs.equals(Instant.EPOCH)
                && !last().lastCommit().equals(Instant.EPOCH);
        return comparable
                ? theirs.isAfter(last().lastCommit())
                : candidate.history().tail().until().isAfter(last().until());
    }

    /** As {@link Gtid#origin()} spells that server. */
    private String origin(Candidate candidate) {
        return mariaDb
                ? String.valueOf(candidate.end().serverId())
                : candidate.end().gtids().lasts().stream()
                        .map(Gtid::origin)
                        .filter(uuid -> ServerIdentity.ofUuid(uuid)
                                .equals(candidate.history().server()))
                        .findFirst()
                        .orElse("");
    }

    private long serverId(History history) {
        return archive.gtids(history).atEnd().map(State::serverId).orElse(0L);
    }

    private Leg last() {
        return legs.get(legs.size() - 1);
    }

    private static GtidSet withoutUnknown(GtidSet gtids) {
        return gtids.minus(gtids.from(GtidTracker.UNKNOWN_ORIGIN));
    }
}
