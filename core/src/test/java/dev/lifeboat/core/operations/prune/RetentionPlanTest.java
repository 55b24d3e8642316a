package dev.lifeboat.core.operations.prune;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.core.config.Retention;
import dev.lifeboat.core.repository.BackupEntry;
import dev.lifeboat.core.repository.BackupEntry.State;
import dev.lifeboat.core.repository.Manifest;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.IsoFields;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

@PropertyDefaults(tries = 150)
class RetentionPlanTest {
    private static final Instant NOW = Instant.parse("2027-01-10T12:00:00Z");

    private static final RetentionPlan.Events NO_EVENTS =
            new RetentionPlan.Events(Set.of(), Set.of(), Set.of(), Map.of());

    /** A backup, taken some hours after the one before it. */
    record Step(int hours, String series, State state, boolean skipped, boolean increment) {}

    @Test
    void calendarRulesPickTheNewestOfEachPeriod() {
        List<BackupEntry> nightly = IntStream.range(0, 100)
                .mapToObj(days -> NOW.minus(Duration.ofDays(days)))
                .map(time -> entry(time.toString().substring(0, 10), "a", time, State.COMPLETE, false, null))
                .toList();
        assertThat(names(kept(nightly, new Retention(1, 3, 3, 4, 0))))
                .containsExactly(
                        "2027-01-10",
                        "2027-01-09",
                        "2027-01-08",
                        "2027-01-03",
                        "2026-12-31",
                        "2026-12-27",
                        "2026-11-30",
                        "2026-10-31");
    }

    @Test
    void theYearlyRuleKeepsTheLastOfEachYear() {
        List<BackupEntry> sparse = IntStream.range(0, 12)
                .mapToObj(step -> NOW.minus(Duration.ofDays(100L * step)))
                .map(time -> entry(time.toString().substring(0, 10), "a", time, State.COMPLETE, false, null))
                .toList();
        assertThat(names(kept(sparse, new Retention(0, 0, 0, 0, 3))))
                .containsExactly("2027-01-10", "2026-10-02", "2025-12-06");
    }

    @Test
    void backupFromAWrongClockTakesNoPlace() {
        List<BackupEntry> listing = List.of(
                entry("old", "a", NOW.minusSeconds(60), State.COMPLETE, false, null),
                entry("new", "a", NOW, State.COMPLETE, false, null),
                entry("future", "a", NOW.plus(Duration.ofDays(400)), State.COMPLETE, false, null));
        assertThat(names(kept(listing, new Retention(1, 0, 0, 0, 0)))).containsExactly("new", "future");
    }

    @Property(seed = "1")
    void neverRemovesWhatARestoreNeeds(
            @ForAll("histories") List<BackupEntry> listing, @ForAll("rules") Retention rules) {
        List<BackupEntry> kept = kept(listing, rules);
        Map<String, BackupEntry> newestWhole = new HashMap<>();
        for (BackupEntry entry : listing) {
            if (entry.state() == State.COMPLETE && entry.manifest().skipped() == 0) {
                newestWhole.put(entry.series(), entry);
            } else if (entry.state() != State.COMPLETE) {
                assertThat(kept.contains(entry)).isEqualTo(entry.state() != State.INCOMPLETE);
            }
        }
        assertThat(newestWhole.values()).allMatch(kept::contains);
        complete(kept)
                .forEach(backup -> backup.parent()
                        .ifPresent(parent -> assertThat(names(kept)).contains(parent.name())));
    }

    @Property(seed = "2")
    void everyRuleGetsItsPeriods(@ForAll("histories") List<BackupEntry> listing, @ForAll("rules") Retention rules) {
        List<BackupEntry> kept = kept(listing, rules);
        Map<Function<Manifest, Object>, Integer> periods = Map.of(
                Manifest::name,
                rules.last(),
                RetentionPlanTest::day,
                rules.daily(),
                backup -> day(backup).get(IsoFields.WEEK_BASED_YEAR) * 100
                        + day(backup).get(IsoFields.WEEK_OF_WEEK_BASED_YEAR),
                rules.weekly(),
                backup -> day(backup).withDayOfMonth(1),
                rules.monthly());
        for (String series : List.of("a", "b")) {
            periods.forEach((period, count) -> {
                List<Object> all =
                        complete(of(series, listing)).map(period).distinct().toList();
                List<Object> covered = complete(of(series, kept)).map(period).toList();
                assertThat(all.subList(Math.max(0, all.size() - count), all.size()))
                        .allMatch(covered::contains);
            });
        }
    }

    @Property(seed = "3")
    void keepsNoMoreThanTheRulesAskFor(
            @ForAll("histories") List<BackupEntry> listing, @ForAll("rules") Retention rules) {
        List<BackupEntry> fulls = of("a", listing).stream()
                .filter(entry -> entry.state() == State.COMPLETE
                        && entry.manifest().parent().isEmpty())
                .toList();
        int places = rules.last() + rules.daily() + rules.weekly() + rules.monthly();
        Map<Boolean, Long> byWholeness = complete(kept(fulls, rules))
                .collect(Collectors.partitioningBy(backup -> backup.skipped() == 0, Collectors.counting()));
        int newest = 1;
        assertThat(byWholeness.get(true)).isLessThanOrEqualTo(places);
        assertThat(byWholeness.get(false)).isLessThanOrEqualTo(places + newest);
    }

    @Property(seed = "4")
    void secondPruneRemovesNothingAndSeriesAreIndependent(
            @ForAll("histories") List<BackupEntry> listing, @ForAll("rules") Retention rules) {
        List<BackupEntry> kept = kept(listing, rules);
        assertThat(kept(kept, rules)).isEqualTo(kept);
        assertThat(kept(of("a", listing), rules)).isEqualTo(of("a", kept));
        RetentionPlan onlyA = new RetentionPlan(listing, NO_EVENTS, rules, "a", NOW);
        assertThat(of("b", listing))
                .noneMatch(entry -> onlyA.reasons(entry.name()).isEmpty());
    }

    @Provide
    Arbitrary<Retention> rules() {
        Arbitrary<Integer> count = Arbitraries.integers().between(0, 4);
        return Combinators.combine(count, count, count, count)
                .as((last, daily, weekly, monthly) -> new Retention(last, daily, weekly, monthly, last % 3))
                .filter(Retention::hasRule);
    }

    @Provide
    Arbitrary<List<BackupEntry>> histories() {
        Arbitrary<State> states = Arbitraries.oneOf(
                Arbitraries.just(State.COMPLETE), Arbitraries.just(State.COMPLETE), Arbitraries.of(State.class));
        Arbitrary<Boolean> coin = Arbitraries.of(false, true);
        return Combinators.combine(Arbitraries.of(1, 5, 24, 24, 170), Arbitraries.of("a", "b"), states, coin, coin)
                .as(Step::new)
                .list()
                .ofMaxSize(60)
                .map(RetentionPlanTest::history);
    }

    private static List<BackupEntry> history(List<Step> steps) {
        Instant time =
                NOW.minus(Duration.ofHours(steps.stream().mapToInt(Step::hours).sum()));
        Map<String, String> newest = new HashMap<>();
        List<BackupEntry> listing = new ArrayList<>();
        for (Step step : steps) {
            time = time.plus(Duration.ofHours(step.hours()));
            String name = "b" + listing.size();
            listing.add(entry(
                    name,
                    step.series(),
                    time,
                    step.state(),
                    step.skipped(),
                    step.increment() ? newest.get(step.series()) : null));
            if (step.state() == State.COMPLETE) {
                newest.put(step.series(), name);
            }
        }
        return listing;
    }

    private static BackupEntry entry(
            String name, String series, Instant time, State state, boolean skipped, String parent) {
        Manifest.Physical physical = new Manifest.Physical(
                "tool",
                "1",
                "full",
                parent == null ? 0 : 1,
                2,
                parent == null ? null : new Manifest.Parent(parent, parent),
                null);
        Manifest manifest = new Manifest(
                1,
                List.of(),
                name,
                name,
                series,
                Manifest.Kind.PHYSICAL,
                time,
                time,
                skipped ? 1 : 0,
                "none",
                List.of(),
                0,
                0,
                0,
                0,
                null,
                null,
                null,
                physical,
                null,
                null,
                "",
                List.of());
        return new BackupEntry(
                name,
                state,
                name,
                series,
                manifest.kind(),
                time,
                time,
                time,
                state == State.COMPLETE ? manifest : null,
                null);
    }

    private static List<BackupEntry> kept(List<BackupEntry> listing, Retention rules) {
        RetentionPlan plan = new RetentionPlan(listing, NO_EVENTS, rules, null, NOW);
        return listing.stream()
                .filter(entry -> !plan.reasons(entry.name()).isEmpty())
                .toList();
    }

    private static List<BackupEntry> of(String series, List<BackupEntry> listing) {
        return listing.stream().filter(entry -> entry.series().equals(series)).toList();
    }

    private static Stream<Manifest> complete(List<BackupEntry> listing) {
        return listing.stream().map(BackupEntry::manifest).filter(Objects::nonNull);
    }

    private static List<String> names(List<BackupEntry> listing) {
        return listing.stream().map(BackupEntry::name).toList();
    }

    private static LocalDate day(Manifest backup) {
        return LocalDate.ofInstant(backup.finished(), ZoneOffset.UTC);
    }
}
