package dev.lifeboat.core.operations.prune;

import dev.lifeboat.core.config.Retention;
import dev.lifeboat.core.repository.BackupEntry;
import dev.lifeboat.core.repository.BackupEntry.State;
import dev.lifeboat.core.repository.Lineage;
import dev.lifeboat.core.repository.Manifest;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.time.temporal.TemporalAdjusters;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Why each backup of a listing is kept. One without a reason may go. It looks at nothing but its arguments. */
final class RetentionPlan {

    private static final Comparator<Manifest> NEWEST_FIRST = Comparator.comparing(Manifest::finished)
            .thenComparing(Manifest::started)
            .thenComparing(Manifest::name)
            .reversed();

    /** Backups that stand in for one another. A profile can put a plain stream into a server's series, where it is none. */
    record Peers(String series, boolean plainStreams) {
        static Peers of(Manifest backup) {
            return new Peers(backup.series(), backup.kind() == Manifest.Kind.STREAM);
        }
    }

    private final Lineage lineage;
    private final Map<String, Set<String>> reasons = new HashMap<>();
    private final Set<Manifest> lastResorts = new LinkedHashSet<>();

    /** With a null {@code series}, the rules apply to each. */
    RetentionPlan(List<BackupEntry> listing, Retention rules, @Nullable String series, Instant now) {
        lineage = new Lineage(listing);
        List<Manifest> complete =
                lineage.backups().stream().sorted(NEWEST_FIRST).toList();
        complete.stream().collect(Collectors.groupingBy(Peers::of)).forEach((peers, backups) -> {
            if (series == null || series.equals(peers.series())) {
                applyRules(backups, rules, now);
            } else {
                backups.forEach(backup -> keep(backup.name(), "in another series"));
            }
        });
        for (BackupEntry entry : listing) {
            if (entry.state() == State.RUNNING || entry.state() == State.UNREADABLE) {
                keep(entry.name(), entry.state().toString());
                keepLikelyParents(entry, complete);
            } else if (series != null && !series.equals(entry.series())) {
                keep(entry.name(), "in another series");
            }
        }
        complete.stream()
                .filter(backup -> reasons.containsKey(backup.name()))
                .toList()
                .forEach(this::keepAncestors);
    }

    /** Empty for a backup that may go. */
    List<String> reasons(String name) {
        return List.copyOf(reasons.getOrDefault(name, Set.of()));
    }

    /** What the deletion of older backups relies on: of each series the newest, and the newest that skipped nothing. */
    List<Manifest> lastResorts() {
        return List.copyOf(lastResorts);
    }

    Lineage lineage() {
        return lineage;
    }

    private void applyRules(List<Manifest> all, Retention rules, Instant now) {
        // A wrong clock must not let one backup fill every rule's first place for years.
        Map<Boolean, List<Manifest>> byFuture = all.stream()
                .collect(
                        Collectors.partitioningBy(backup -> backup.finished().isAfter(now.plus(Manifest.CLOCK_SLACK))));
        byFuture.getOrDefault(true, List.of()).forEach(backup -> keep(backup.name(), "dated in the future"));
        List<Manifest> backups = byFuture.getOrDefault(false, List.of());

        backups.stream().limit(rules.last()).forEach(backup -> keep(backup.name(), "last " + rules.last()));
        keepOneEach(backups, rules.daily(), day -> "daily " + day);
        keepOneEach(
                backups,
                rules.weekly(),
                day -> "weekly " + day.with(TemporalAdjusters.previousOrSame(DayOfWeek.MONDAY)));
        keepOneEach(backups, rules.monthly(), day -> "monthly " + YearMonth.from(day));
        backups.stream().findFirst().ifPresent(backup -> keepUnlessKept(backup, "newest"));
        backups.stream().filter(this::isWhole).findFirst().ifPresent(backup -> {
            keepUnlessKept(backup, "newest that skipped nothing");
            lastResorts.add(backup);
        });
        backups.stream().filter(lineage::isIntact).findFirst().ifPresent(backup -> {
            keepUnlessKept(backup, "newest that can be restored");
            lastResorts.add(backup);
        });
    }

    /** Only periods that have a backup count, so a month without backups expires nothing. */
    private void keepOneEach(List<Manifest> newestFirst, int periods, Function<LocalDate, String> period) {
        Map<String, Manifest> best = new LinkedHashMap<>();
        for (Manifest backup : newestFirst) {
            String name = period.apply(LocalDate.ofInstant(backup.finished(), ZoneOffset.UTC));
            if (best.containsKey(name) || best.size() < periods) {
                best.merge(name, backup, (newer, older) -> !isWhole(newer) && isWhole(older) ? older : newer);
            }
        }
        best.forEach((name, backup) -> keep(backup.name(), name));
    }

    /** Only its manifest would say what such a backup builds on. An increment takes the newest before it. */
    private void keepLikelyParents(BackupEntry entry, List<Manifest> newestFirst) {
        if (entry.kind() != Manifest.Kind.LOGICAL) {
            newestFirst.stream()
                    .filter(backup -> backup.kind() == Manifest.Kind.PHYSICAL
                            && !backup.finished().isAfter(entry.started()))
                    .filter(backup -> entry.series().isEmpty() || entry.series().equals(backup.series()))
                    .findFirst()
                    .ifPresent(backup -> keep(backup.name(), "may be the parent of " + entry.name()));
        }
    }

    private void keepAncestors(Manifest backup) {
        List<Manifest> chain = lineage.chain(backup);
        for (int i = 1; i < chain.size(); i++) {
            keep(chain.get(i - 1).name(), "parent of " + chain.get(i).name());
        }
    }

    private boolean isWhole(Manifest backup) {
        return backup.skipped() == 0 && lineage.isIntact(backup);
    }

    private void keepUnlessKept(Manifest backup, String reason) {
        if (!reasons.containsKey(backup.name())) {
            keep(backup.name(), reason);
        }
    }

    private void keep(String name, String reason) {
        reasons.computeIfAbsent(name, absent -> new LinkedHashSet<>()).add(reason);
    }
}
