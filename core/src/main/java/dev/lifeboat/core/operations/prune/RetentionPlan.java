package dev.lifeboat.core.operations.prune;

import dev.lifeboat.core.config.Retention;
import dev.lifeboat.core.repository.BackupDeleter;
import dev.lifeboat.core.repository.BackupEntry;
import dev.lifeboat.core.repository.BackupEntry.State;
import dev.lifeboat.core.repository.Holds;
import dev.lifeboat.core.repository.Layout;
import dev.lifeboat.core.repository.Lineage;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.StandIns;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.time.temporal.TemporalAdjusters;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Why each backup of a listing is kept. One without a reason may go. It looks at nothing but its arguments. */
final class RetentionPlan {
    /**
     * What the events of a repository say, as sets of names.
     *
     * @param proven those whose last drill passed
     * @param disproven those whose last drill or {@code verify} failed
     * @param inUse those that are being read, built on or copied here
     * @param held one hold on each that has any
     */
    record Events(Set<String> proven, Set<String> disproven, Set<String> inUse, Map<String, Holds.Hold> held) {}

    private final StandIns standIns;
    private final Events events;
    private final Instant now;
    private final Map<String, Set<String>> reasons = new HashMap<>();
    private final Set<Manifest> reliedOn = new LinkedHashSet<>();

    /** With a null {@code series}, the rules apply to each. */
    RetentionPlan(List<BackupEntry> listing, Events events, Retention rules, @Nullable String series, Instant now) {
        this.standIns = new StandIns(listing);
        this.events = events;
        this.now = now;
        for (BackupEntry entry : listing) {
            if (entry.state() == State.RUNNING || entry.state() == State.UNREADABLE) {
                keep(entry.name(), entry.state().toString());
                keepLikelyParents(entry, listing);
            } else if (series != null && !series.equals(entry.series())) {
                keep(entry.name(), "in another series");
            } else if (events.inUse().contains(entry.name())) {
                keep(entry.name(), entry.state() == State.COMPLETE ? "in use" : "being copied or read");
            } else if (entry.manifest() != null && hasNoSeries(entry.manifest())) {
                keep(entry.name(), "given no series");
            }
        }
        events.held().forEach((name, hold) -> keep(name, hold.toString()));
        List<List<Manifest>> groups = standIns.peers().stream()
                .filter(peers -> !hasNoSeries(peers.get(0)))
                .filter(peers -> series == null || series.equals(peers.get(0).series()))
                .map(this::withoutFutureDates)
                .toList();
        groups.forEach(peers -> applyRules(peers, rules));
        standIns.newestFirst().stream().filter(this::isKept).toList().forEach(this::keepAncestors);
        groups.forEach(this::keepThoseWithoutAStandIn);
    }

    /** Empty for a backup that may go. */
    List<String> reasons(String name) {
        return List.copyOf(reasons.getOrDefault(name, Set.of()));
    }

    /** The kept backups that stand in for those that may go. */
    List<Manifest> reliedOn() {
        return List.copyOf(reliedOn);
    }

    Lineage lineage() {
        return standIns.lineage();
    }

    /** Nobody chose the series xbcloud, so its plain streams have nothing in common either. */
    private static boolean hasNoSeries(Manifest backup) {
        return backup.series().equals(Layout.NO_SERIES)
                || (backup.inXbcloudLayout() && backup.kind() == Manifest.Kind.STREAM);
    }

    /** A wrong clock must not let one backup fill every rule's first place for years. */
    private List<Manifest> withoutFutureDates(List<Manifest> peers) {
        Predicate<Manifest> future = backup -> standIns.finished(backup, now).isAfter(now.plus(Manifest.CLOCK_SLACK));
        peers.stream().filter(future).forEach(backup -> keep(backup.name(), "dated in the future"));
        return peers.stream().filter(future.negate()).toList();
    }

    /** Once for the whole backups alone, so that others take none of their places. */
    private void applyRules(List<Manifest> newestFirst, Retention rules) {
        // If the newest has failed a drill it keeps its place, so that prune stops and says so.
        List<Manifest> whole = newestFirst.stream()
                .filter(backup -> isWhole(backup) || (backup.equals(newestFirst.get(0)) && standIns.isWhole(backup)))
                .toList();
        for (List<Manifest> backups : List.of(newestFirst, whole)) {
            backups.stream().limit(rules.last()).forEach(backup -> keep(backup.name(), "last " + rules.last()));
            keepOneEach(backups, rules.daily(), day -> "daily " + day);
            keepOneEach(
                    backups,
                    rules.weekly(),
                    day -> "weekly " + day.with(TemporalAdjusters.previousOrSame(DayOfWeek.MONDAY)));
            keepOneEach(backups, rules.monthly(), day -> "monthly " + YearMonth.from(day));
            keepOneEach(backups, rules.yearly(), day -> "yearly " + day.getYear());
        }
        keepNewest(newestFirst, backup -> true, "newest");
        keepNewest(whole, backup -> true, "newest that skipped nothing");
        keepNewest(newestFirst, backup -> events.proven().contains(backup.name()), "newest that passed a drill");
    }

    /** Only periods that have a backup count, so a month without backups expires nothing. */
    private void keepOneEach(List<Manifest> newestFirst, int periods, Function<LocalDate, String> period) {
        Map<String, Manifest> best = new TreeMap<>(Comparator.reverseOrder());
        for (Manifest backup : newestFirst) {
            String name = period.apply(LocalDate.ofInstant(standIns.finished(backup, now), ZoneOffset.UTC));
            best.merge(name, backup, (newer, older) -> !isWhole(newer) && isWhole(older) ? older : newer);
        }
        best.entrySet().stream()
                .limit(periods)
                .forEach(entry -> keep(entry.getValue().name(), entry.getKey()));
    }

    private void keepNewest(List<Manifest> newestFirst, Predicate<Manifest> wanted, String reason) {
        newestFirst.stream()
                .filter(wanted)
                .findFirst()
                .filter(backup -> !isKept(backup))
                .ifPresent(backup -> keep(backup.name(), reason));
    }

    private void keepThoseWithoutAStandIn(List<Manifest> newestFirst) {
        List<Manifest> kept = new ArrayList<>();
        for (Manifest backup : newestFirst) {
            if (!isKept(backup)) {
                kept.stream()
                        .filter(newer -> standIns.standsIn(newer, backup))
                        .findFirst()
                        .ifPresentOrElse(reliedOn::add, () -> {
                            keep(backup.name(), "nothing newer stands in for it");
                            keepAncestors(backup);
                        });
            }
            if (isKept(backup)) {
                kept.add(backup);
            }
        }
    }

    /** Only its manifest would say what such a backup builds on. An increment takes the newest before it. */
    private void keepLikelyParents(BackupEntry entry, List<BackupEntry> listing) {
        String reason = "may be the parent of " + entry.name();
        listing.stream()
                .filter(other -> other.state() == State.COMPLETE && BackupDeleter.mayBuildOn(entry, other))
                .forEach(other -> keep(other.name(), reason));
        // A running logical increment has a lease on its parent.
        if (entry.kind() != Manifest.Kind.LOGICAL || entry.state() == State.UNREADABLE) {
            Manifest.Kind kind = entry.kind() == Manifest.Kind.LOGICAL ? Manifest.Kind.LOGICAL : Manifest.Kind.PHYSICAL;
            standIns.newestFirst().stream()
                    .filter(backup ->
                            backup.kind() == kind && !backup.finished().isAfter(entry.started()))
                    .filter(backup -> entry.series().isEmpty() || entry.series().equals(backup.series()))
                    .findFirst()
                    .ifPresent(backup -> keep(backup.name(), reason));
        }
    }

    private void keepAncestors(Manifest backup) {
        List<Manifest> chain = lineage().chain(backup);
        for (int i = 1; i < chain.size(); i++) {
            keep(chain.get(i - 1).name(), "parent of " + chain.get(i).name());
        }
    }

    private boolean isWhole(Manifest backup) {
        return standIns.isWhole(backup) && !events.disproven().contains(backup.name());
    }

    private boolean isKept(Manifest backup) {
        return reasons.containsKey(backup.name());
    }

    private void keep(String name, String reason) {
        reasons.computeIfAbsent(name, absent -> new LinkedHashSet<>()).add(reason);
    }
}
