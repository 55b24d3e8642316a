package dev.lifeboat.core.binlog.replay;

import com.google.common.base.Suppliers;
import dev.lifeboat.core.binlog.archive.ArchiveIndex;
import dev.lifeboat.core.binlog.archive.ArchiveReader;
import dev.lifeboat.core.binlog.archive.BinlogArchive;
import dev.lifeboat.core.binlog.archive.GtidTracker;
import dev.lifeboat.core.binlog.archive.Route;
import dev.lifeboat.core.binlog.event.LogEvent;
import dev.lifeboat.core.binlog.event.Opening;
import dev.lifeboat.core.binlog.event.Position;
import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.logical.AppliedPosition;
import dev.lifeboat.core.repository.Lineage;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.server.Capability;
import dev.lifeboat.core.server.Gtid;
import dev.lifeboat.core.server.GtidSet;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the archive from a backup up to a target, and refuses whatever could not be replayed exactly. */
public final class ReplayPlanner {
    private final Repository repository;
    private final ReplayPlan plan;
    private final RecoveryTarget target;
    private final Scope scope;
    private final Job job;
    private final TransactionChooser chooser;

    /** What the data holds so far. */
    private final GtidSet held;

    /** Transactions of a branch that was given up. */
    private final GtidSet dropped = new GtidSet();

    /** Whether {@code held} began as all that the backup holds, which a position in a file alone does not tell. */
    private final boolean knowsGtids;

    private ReplayPlan.Passage passage = new ReplayPlan.Passage(List.of(), new Position(0, 0), new BitSet());
    private @Nullable Transaction current;
    private Position currentStart = new Position(0, 0);
    private long currentBytes;
    private int seen;

    /** The target's transactions that have not been read yet. */
    private final List<RecoveryTarget.Name> awaited;

    private final ReplayObserver observer;
    private boolean inFirstLeg = true;
    private boolean currentIsNamed;

    private boolean stoppedAtIncident;

    private ReplayPlanner(
            Repository repository,
            ReplayPlan plan,
            AppliedPosition applied,
            RecoveryTarget target,
            ReplayObserver observer,
            Job job) {
        this.awaited = new ArrayList<>(target.names());
        this.observer = observer;
        this.repository = repository;
        this.plan = plan;
        this.held = applied.gtids().copy();
        this.knowsGtids = applied.complete() || !held.isEmpty();
        this.chooser = new TransactionChooser(repository, plan, job);
        this.target = target;
        this.scope = plan.scope;
        this.job = job;
    }

    /** {@code events} are those of a logical backup, and null for a physical one. */
    public static ReplayPlan plan(
            Repository repository,
            Manifest backup,
            AppliedPosition applied,
            RecoveryTarget target,
            Scope scope,
            @Nullable HeldEvents events,
            ReplayObserver observer,
            Job job) {
        Manifest.Source source = backup.source();
        boolean placed = Position.of(backup).isPresent()
                || !applied.gtids().isEmpty()
                || applied.sources().stream()
                        .anyMatch(upstream -> !upstream.file().isEmpty());
        if (source == null || source.server().isEmpty() || !placed) {
            throw Failure.refused(
                    Subject.STORAGE,
                    "Backup %s does not record which server's binary log follows it, and from where."
                            .formatted(backup.name()),
                    "Recovery to a point in time needs a `lifeboat backup` of a server with a binary log, or of a replica; `lifeboat doctor` checks the account.");
        }
        Supplier<Route> found =
                Suppliers.memoize(() -> BinlogArchive.read(repository).route(backup, applied));
        if (!target.follows(backup, found)
                && (target.time() != null || !found.get().legs().isEmpty())) {
            throw alreadyPast(backup, "it is of " + BinlogArchive.snapshot(backup), target);
        }
        Route route = found.get();
        if (route.legs().isEmpty()) {
            throw Failure.refused(
                    Subject.STORAGE,
                    "The archive does not have what follows backup %s: %s."
                            .formatted(
                                    backup.name(),
                                    Objects.requireNonNullElse(
                                            route.gap(),
                                            "no log of its server, or of one that it shares transactions with, reaches it")),
                    "Run `lifeboat binlog archive` while the server still has its logs, or choose another backup.");
        }
        job.phase("Checking the binary logs", 0);
        return new ReplayPlanner(
                        repository, new ReplayPlan(backup, source, scope, events), applied, target, observer, job)
                .follow(route, backup, applied);
    }

    private ReplayPlan follow(Route route, Manifest backup, AppliedPosition applied) {
        List<Route.Leg> legs = route.legs();
        int wanted = 1;
        while (wanted < legs.size() && !endsIn(legs.get(wanted - 1))) {
            wanted++;
        }
        for (Route.Leg leg : legs.subList(0, wanted)) {
            Optional.ofNullable(leg.fork()).ifPresent(fork -> {
                dropped.addAll(fork.dropped());
                job.emit(fork.omission());
            });
        }
        Opening stop = null;
        for (int i = 0; i < legs.size() && stop == null && !stoppedAtIncident && !isThrough(); i++) {
            if (i >= wanted) { // A leg that was thought to pass the target may fall short of it after all.
                Optional.ofNullable(legs.get(i).fork()).ifPresent(fork -> job.emit(fork.omission()));
            }
            stop = read(legs.get(i), backup);
            inFirstLeg = false;
        }
        if (stop == null && !stoppedAtIncident && !isThrough()) {
            requireReached(route);
            if (target.time() == null) {
                route.possibleSuccessors(backup, Suppliers.memoize(() -> new Lineage(repository.list()).backups()))
                        .forEach(job::emit);
            }
        }
        Instant point = stop == null
                ? Objects.requireNonNullElse(target.time(), Instant.MAX)
                : Objects.requireNonNullElse(target.time(), stop.time());
        Stream.concat(legs.stream().skip(wanted).map(Route.Leg::fork).filter(Objects::nonNull), route.forks().stream())
                .filter(fork -> !fork.theirs().isEmpty() && beginsBefore(fork, point))
                .forEach(fork -> job.emit(
                        route.forks().contains(fork)
                                ? fork.omission()
                                : new Event.Omission(
                                        "transactions " + fork.theirs().describe(),
                                        "the histories diverge: only %s has them, and some are before the point, but they are left out"
                                                .formatted(fork.history().server()))));
        nameHoles(applied.gtids());
        return finish(stop, applied);
    }

    /** Whether the target is sure to lie in that leg, so that what became of the history afterwards does not matter. */
    private boolean endsIn(Route.Leg leg) {
        Instant time = target.time();
        return time != null
                ? !leg.lastCommit().isBefore(time)
                : !target.names().isEmpty()
                        && !target.goesOn()
                        && target.names().stream()
                                .allMatch(name ->
                                        name.gtid() == null || leg.reached().lists(name.gtid()));
    }

    private boolean isThrough() {
        return target.isInclusive()
                && !target.goesOn()
                && plan.cuts.size() == target.names().size();
    }

    private @Nullable Opening read(Route.Leg leg, Manifest backup) {
        passage = new ReplayPlan.Passage(leg.chain(), leg.start(), new BitSet());
        plan.passages.add(passage);
        seen = 0;
        GtidSet known = leg.known();
        GtidSet shared = known == null ? null : held.common(known);
        try (ArchiveReader reader = new ArchiveReader(repository, leg.chain(), leg.start())) {
            Opening stop = scan(reader, leg, shared);
            reader.preceding().ifPresent(before -> {
                Gtid gtid = before.gtid();
                if (shared != null && gtid != null && !shared.contains(gtid)) {
                    throw ArchiveReader.otherLog(leg.start());
                }
                // The backup's own time is by our clock, which may be behind the server's.
                if (isPastTime(before) || target.names().stream().anyMatch(name -> name.isOf(before, null))) {
                    throw alreadyPast(backup, "it holds " + before.describe(), target);
                }
            });
            new ArchiveIndex(repository, leg.history().id())
                    .filters(leg.start().file(), reader.position().file())
                    .forEach(filter -> scope.requireLogged(filter, job));
            return stop;
        }
    }

    /** Whether the other branch had been written to by then, or may have been. */
    private boolean beginsBefore(Route.Fork fork, Instant point) {
        Route.Leg leg = fork.leg();
        if (leg == null || point.equals(Instant.MAX)) {
            return true;
        }
        try (ArchiveReader reader = new ArchiveReader(repository, leg.chain(), leg.start())) {
            for (LogEvent event = reader.next(); event != null; event = reader.next()) {
                Opening opening = event.beginsTransaction() ? Opening.of(event) : null;
                if (opening != null && opening.gtid() != null && fork.theirs().lists(opening.gtid())) {
                    return opening.time().isBefore(point);
                }
            }
        }
        return true;
    }

    /** MySQL numbers each server's transactions without holes, so one that the replay leaves shows that a log lacks some. */
    private void nameHoles(GtidSet inBackup) {
        GtidSet holes = new GtidSet();
        for (Gtid last : held.minus(inBackup).lasts()) {
            holes.add(
                    last.source(),
                    inBackup.lastOfSequence(last).map(Gtid::number).orElse(0L) + 1,
                    last.mariaDb() ? 0 : last.number());
        }
        GtidSet missing = holes.minus(held).minus(dropped);
        if (!missing.isEmpty()) {
            job.omit(
                    "transactions " + missing.describe(),
                    "later ones are replayed, but up to that point no archived log has these");
        }
    }

    private static Failure alreadyPast(Manifest backup, String evidence, RecoveryTarget target) {
        return Failure.refused(
                Subject.STORAGE,
                "Backup %s is already past %s: %s.".formatted(backup.name(), target, evidence),
                "Choose an earlier backup; `lifeboat list` shows the window of each.");
    }

    /**
     * Returns the opening of the first transaction that the target leaves out, if the leg has it.
     *
     * @param shared the transactions of this log that are held already; null if it starts exactly after them
     */
    private @Nullable Opening scan(ArchiveReader reader, Route.Leg leg, @Nullable GtidSet shared) {
        boolean passingOver = false;
        for (LogEvent event = reader.next(); event != null; event = reader.next()) {
            if (event.beginsTransaction()) {
                end(true);
                if (leg.stop() != null && reader.position().compareTo(leg.stop()) >= 0) {
                    return null;
                }
                Opening opening = Opening.of(event);
                passingOver = isHeldOrDropped(opening, leg, shared);
                if (passingOver) {
                    seen = Math.incrementExact(seen);
                    continue;
                }
                requireNoneSkipped(opening);
                currentIsNamed = isAwaited(opening, reader.position());
                if (isThrough() || (currentIsNamed && !target.isInclusive()) || stopsAt(opening)) {
                    return opening;
                }
                currentStart = reader.position();
                observer.begin(opening, leg.history(), currentStart, currentIsNamed);
                chooser.beginAt(leg.history(), reader.position());
                current = new Transaction(opening, scope);
            } else if (event.isHousekeeping()) {
                // A file that begins without the last having ended follows a crash, which may have cut a transaction
                // short.
                end(event.type() != LogEvent.FORMAT_DESCRIPTION);
            } else if (event.type() == LogEvent.INCIDENT) {
                if (event.time().isBefore(plan.snapshot) && shared != null && !chooser.hasBegun()) {
                    continue;
                }
                end(true);
                if (isThrough() || (target.time() != null && event.time().isAfter(target.time()))) {
                    stoppedAtIncident = true;
                    break;
                }
                throw Failure.refused(
                        Subject.STORAGE,
                        "The server noted at %s that its binary log has a gap: some changes could not be logged."
                                .formatted(event.time()),
                        "Recover to an earlier time, or from a later backup.");
            } else if (current != null) {
                current.add(event, reader.checksums());
                observer.add(event, reader.checksums());
            } else if (!passingOver) {
                throw ArchiveReader.otherLog(passage.start());
            }
            currentBytes += event.size();
        }
        end(false);
        return null;
    }

    private boolean isHeldOrDropped(Opening opening, Route.Leg leg, @Nullable GtidSet shared) {
        Gtid gtid = opening.gtid();
        if (gtid == null && shared != null) {
            throw Failure.refused(
                    Subject.STORAGE,
                    "In the log of %s, %s has no GTID, so nothing shows whether it is held already."
                            .formatted(leg.history().server(), opening.describe()),
                    "Recover to an earlier time, or from a backup of that server.");
        }
        return gtid != null && (dropped.lists(gtid) || (shared != null && shared.contains(gtid)));
    }

    /** The index knows such gaps, but not in what release 1.0.0 archived. */
    private void requireNoneSkipped(Opening opening) {
        Gtid gtid = opening.gtid();
        GtidSet missing = (gtid == null || !knowsGtids) ? new GtidSet() : GtidTracker.skippedBefore(gtid, held, false);
        if (!missing.isEmpty() && !dropped.containsAll(missing)) {
            throw gap(
                    chooser.lastCommit().orElse(plan.snapshot),
                    GtidTracker.describeMissing(missing, held) + " are in no archived log");
        }
    }

    private boolean isPastTime(Opening opening) {
        Instant time = target.time();
        return time != null && !opening.time().isBefore(time);
    }

    private boolean isAwaited(Opening opening, Position start) {
        for (RecoveryTarget.Name name : awaited) {
            if (inFirstLeg && name.position() != null && name.position().compareTo(start) < 0) {
                throw Failure.refused(
                        Subject.INPUT,
                        "No transaction starts at %s.".formatted(name.text()),
                        "Give it just as `lifeboat binlog search` prints it.");
            }
        }
        return awaited.removeIf(name -> name.isOf(opening, inFirstLeg ? start : null));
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
        return undecided || isPastTime(opening);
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
        Optional.ofNullable(transaction.opening().gtid()).ifPresent(held::add);
        long before = chooser.bytes();
        chooser.offer(transaction, passage, place, size);
        if (currentIsNamed) {
            plan.cuts.add(new ReplayPlan.Cut(passage, place, currentStart, before, size));
        }
    }

    private Failure gap(Instant after, String cause) {
        return Failure.refused(
                Subject.STORAGE,
                "The archived binary logs have a gap after %s, before they reach %s: %s."
                        .formatted(after, target, cause),
                "Recover to an earlier time, or from a backup that was taken after the gap. If a server still has those transactions in its log, archive it to this repository.");
    }

    private void requireReached(Route route) {
        Instant archivedUntil = Collections.max(List.of(route.until().orElseThrow(), plan.snapshot));
        Instant time = target.time();
        if (time != null && !time.isAfter(archivedUntil)) {
            return;
        }
        if (route.gap() != null) {
            throw gap(archivedUntil, route.gap());
        }
        if (time == null && (target.names().isEmpty() || target.goesOn())) {
            if (route.reset()) {
                job.omit(
                        "binary logs after " + archivedUntil,
                        "the server's log was reset, so what has been archived since cannot follow this backup");
            }
            return;
        }
        throw Failure.refused(
                Subject.STORAGE,
                "The archived binary logs end at %s, and do not reach %s.".formatted(archivedUntil, target),
                "Run `lifeboat binlog archive` if the server still has its logs."
                        + (target.isInclusive()
                                ? ""
                                : " `%s end` replays all that is archived.".formatted(Option.UNTIL)));
    }

    private ReplayPlan finish(@Nullable Opening stop, AppliedPosition applied) {
        GtidSet rolledBack = chooser.rollBackPrepared();
        // A replica has yet to get what is rolled back, which only MySQL's sets can say.
        GtidSet position = plan.source.has(Capability.DOMAIN_GTIDS)
                ? GtidSet.parse(applied.seed()).plus(held.minus(applied.gtids()))
                : held.minus(rolledBack);
        plan.goesOn = target.goesOn();
        plan.summary = chooser.summary(target, stop, knowsGtids ? position.position() : "");
        return plan;
    }
}
