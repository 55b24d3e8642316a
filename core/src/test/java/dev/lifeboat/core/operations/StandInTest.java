package dev.lifeboat.core.operations;

import static dev.lifeboat.core.operations.FolderRepository.NOW;
import static dev.lifeboat.core.operations.FolderRepository.SERVER;
import static dev.lifeboat.core.operations.FolderRepository.installation;
import static dev.lifeboat.core.operations.FolderRepository.jobAt;
import static dev.lifeboat.core.operations.FolderRepository.rows;
import static dev.lifeboat.core.operations.FolderRepository.source;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lifeboat.core.config.Retention;
import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.operations.prune.Prune;
import dev.lifeboat.core.repository.BackupWriter;
import dev.lifeboat.core.repository.Coverage;
import dev.lifeboat.core.repository.EventLog;
import dev.lifeboat.core.repository.Installation;
import dev.lifeboat.core.repository.Layout;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.core.repository.Sketch;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which backup stands in for which, as {@code prune}, {@code latest}, {@code check} and {@code copy} show it. */
class StandInTest {
    private static final List<String> TABLES = List.of("shop.orders", "shop.items", "shop.users");
    private static final Sketch OTHER_ROWS = rows(2000, 3500);

    @TempDir
    Path path;

    private FolderRepository folder;
    private int hoursAgo = 11;

    @BeforeEach
    void createRepository() {
        folder = new FolderRepository(path.resolve("repo"));
    }

    static Stream<Arguments> newcomers() {
        Sketch rows = SERVER.rows();
        return Stream.of(
                Arguments.of(
                        "another server", "other", Coverage.of(installation("other"), TABLES, 90_000L, OTHER_ROWS)),
                Arguments.of("another server", "db", Coverage.of(installation("twin"), TABLES, 90_000L, OTHER_ROWS)),
                Arguments.of(
                        "another server", "other", Coverage.of(installation("stale clone"), TABLES, 70_000L, rows)),
                Arguments.of(
                        "another selection",
                        "db",
                        Coverage.of(installation("db"), TABLES.subList(0, 2), 89_000L, rows)
                                .selecting("--table x", Coverage.Choice.TABLES, true)),
                Arguments.of(
                        "another server",
                        "tenant",
                        Coverage.of(installation("shares lookup tables"), TABLES, 95_000L, rows(600, 2100))),
                Arguments.of(
                        "another server",
                        "db",
                        Coverage.of(Installation.of("db", "", "twin"), TABLES, 90_000L, OTHER_ROWS)),
                Arguments.of(
                        "cannot see",
                        "db",
                        Coverage.of(installation("db"), TABLES.subList(0, 2), 89_000L, rows)
                                .selecting("", Coverage.Choice.VISIBLE, true)),
                Arguments.of("0 tables instead of 3", "db", Coverage.of(installation("db"), List.of(), 0L, rows(0, 0))),
                Arguments.of("of data instead of", "db", Coverage.of(installation("db"), TABLES, 40_000L, rows)),
                Arguments.of(
                        "lacks most",
                        "db",
                        Coverage.of(installation("db"), List.of("a.b", "c.d", "e.f"), 90_000L, rows)));
    }

    @ParameterizedTest
    @MethodSource("newcomers")
    void aBackupOfOtherDataDisplacesNothingAndSaysSoEveryTime(String reason, String server, Coverage coverage) {
        backUp("good", "db", SERVER);
        assertThat(backUp("odd1", server, coverage))
                .singleElement()
                .asString()
                .contains("does not stand in for good", reason);
        assertThat(backUp("odd2", server, coverage)).hasSize(1);

        assertThat(pruned()).containsExactly("good", "odd2");
        assertThatThrownBy(this::latest).hasMessageContainingAll("odd2", "good");
        Job check = jobAt(NOW);
        assertThat(check(Duration.ofDays(1), check).findings().get(0).name()).isEqualTo("good");
        assertThat(check.omissions()).extracting(Event.Omission::object).containsExactly("odd2");
        assertThat(check(Duration.ofMinutes(570), jobAt(NOW)).ok()).isFalse();

        assertThat(backUp("good again", "db", SERVER)).isEmpty();
        assertThat(latest()).isEqualTo("good-again");
        assertThat(pruned()).containsExactly("odd2", "good-again");
    }

    @Test
    void aSeriesMovesOnWhenToldToOrWhenItsOldBackupsAreDeleted() {
        Coverage other = Coverage.of(installation("other"), TABLES, 90_000L, OTHER_ROWS);
        backUp("old", "db", SERVER);
        backUp("new1", "other", other);
        Delete.run(new Delete.Options(folder.settings(), "old"), jobAt(NOW));
        assertThat(latest()).isEqualTo("new1");
        assertThat(backUp("new2", "other", other)).isEmpty();

        Job job = jobAt(NOW);
        try (Repository repository =
                        Repository.open(folder.settings().with(RepositorySettings.Consent.SUPERSEDE, true), job);
                BackupWriter writer = repository.begin("back", "a", Manifest.Kind.LOGICAL)) {
            writer.commit(source("db", job), SERVER);
        }

        assertThat(job.omissions()).isEmpty();
        assertThat(pruned()).containsExactly("back");
    }

    @Test
    void aFailoverCarriesTheSeriesOnByItsRowsOrItsGtids() {
        backUp("primary", "db", SERVER);
        String origin = "3e11fa47-71ca-11e1-9e33-c80aa9429562";
        assertThat(backUp(
                        "replica",
                        "db2",
                        origin + ":1-9",
                        Coverage.of(installation("db2"), TABLES, 95_000L, rows(50, 2500))))
                .isEmpty();
        assertThat(backUp(
                        "third",
                        "db3",
                        origin + ":1-20",
                        Coverage.of(installation("db3"), TABLES, 95_000L, OTHER_ROWS)))
                .isEmpty();

        assertThat(pruned()).containsExactly("third");
    }

    @Test
    void anAccountThatCannotSeeTheSystemTablesIsStillOnTheSameServer() {
        backUp("as root", "db", SERVER);

        assertThat(backUp("new rows", "db", Coverage.of(Installation.of("db", "", "db"), TABLES, 90_000L, OTHER_ROWS)))
                .isEmpty();
        assertThat(backUp(
                        "rebuilt", "db", Coverage.of(Installation.of("db", "", "later"), TABLES, 90_000L, OTHER_ROWS)))
                .isEmpty();
    }

    @Test
    void oneNightOnReleaseOneLeavesNoDoubt() {
        backUp("new", "db", SERVER);
        backUp("old", "db", SERVER);
        folder.asReleaseOne("old");

        assertThat(latest()).isEqualTo("old");
    }

    @Test
    void backupsOfReleaseOneTakePartWithTheirServerAndSize() {
        for (String name : List.of("real1", "real2", "emptied", "elsewhere")) {
            backUp(name, name.equals("elsewhere") ? "other" : "db", SERVER);
            folder.edit(name, manifest -> manifest.put("rawBytes", name.equals("emptied") ? 300 : 90_000));
        }
        List.of("real1", "real2", "emptied", "elsewhere").forEach(folder::asReleaseOne);

        assertThat(pruned()).containsExactly("real2", "emptied", "elsewhere");
        assertThatThrownBy(this::latest).hasMessageContaining("elsewhere, does not stand in");
    }

    @Test
    void aSeriesOfReleaseOneCarriesOn() {
        backUp("before", "db", SERVER);
        folder.asReleaseOne("before");

        assertThat(backUp("after", "db", SERVER)).isEmpty();
        assertThat(pruned()).containsExactly("after");
    }

    @Test
    void aBackupThatSkippedSomethingOrHasNoAccountsTakesNoPlaceOfABetterOne() {
        backUp("whole1", "db", SERVER);
        backUp("whole2", "db", SERVER.selecting("", Coverage.Choice.SCHEMAS, false));
        backUp("whole3", "db", SERVER.selecting("", Coverage.Choice.SCHEMAS, false));
        Job blind = jobAt(NOW);
        blind.omit("schemas", "hidden");
        folder.add("partial", "a", SERVER.selecting("", Coverage.Choice.SCHEMAS, false), source("db", blind), blind);

        assertThat(pruned()).containsExactly("whole1", "whole3", "partial");
    }

    @Test
    void kindsAreCountedApartAndTheNewestProvenOneStays() {
        folder.drilled(folder.add("proven", "a", 9), EventLog.PROVEN, 8);
        folder.addIncrement("increment", folder.addFull("full", "a", 7), 6);
        folder.add("unproven1", "a", 5);
        folder.add("unproven2", "a", 4);

        assertThat(pruned()).containsExactly("proven", "full", "increment", "unproven2");
    }

    @Test
    void streamsWithoutASeriesStayAndAnUncheckedOneDisplacesNoCheckedOne() {
        folder.addStream("etc-config", Layout.NO_SERIES, 5);
        folder.addStream("uploads", Layout.NO_SERIES, 4);
        folder.addStream("good", "a", 3);
        folder.addPiped("cut", "a", 1);

        assertThat(pruned()).containsExactly("etc-config", "uploads", "good", "cut");
        assertThatThrownBy(this::latest).hasMessageContaining("cut, does not stand in for good");
        assertThat(check(Duration.ofHours(2), jobAt(NOW)).verdict())
                .get()
                .asString()
                .contains("good, is 3h");
        Delete.run(new Delete.Options(folder.settings(), "good"), jobAt(NOW));
        assertThat(check(Duration.ofHours(2), jobAt(NOW)).verdict())
                .get()
                .asString()
                .contains("cut, came through a pipe");
    }

    @ParameterizedTest
    @ValueSource(ints = {30, -30})
    void theLatestIsTheLastStoredWhateverTheWritersClocksSay(int days) {
        for (String name : List.of("first", "second")) {
            Duration skew = Duration.ofDays(name.equals("first") ? Math.max(0, days) : Math.min(0, days));
            Job job = new Job(event -> {}, Clock.offset(Clock.systemUTC(), skew));
            try (Repository repository = folder.open(job);
                    BackupWriter writer = repository.begin(name, "a", Manifest.Kind.LOGICAL)) {
                writer.commit(source("db", job), SERVER);
            }
        }
        assertThat(latest()).isEqualTo("second");
    }

    @Test
    void aCopyIntoAnotherServersSeriesSaysSo() {
        backUp("theirs", "other", Coverage.of(installation("other"), TABLES, 90_000L, OTHER_ROWS));
        FolderRepository ours = new FolderRepository(path.resolve("ours"));
        ours.add("mine", "a", 1);
        Job job = jobAt(NOW);

        Copy.run(new Copy.Options(ours.settings(), folder.settings(), "latest", null, false), job);

        assertThat(job.omissions()).singleElement().asString().contains("does not stand in for theirs");
        assertThat(pruned()).containsExactly("theirs", "mine");
        assertThatThrownBy(this::latest).hasMessageContaining("in doubt");
    }

    private List<Event.Omission> backUp(String name, String server, Coverage coverage) {
        return backUp(name, server, "", coverage);
    }

    private List<Event.Omission> backUp(String name, String server, String gtids, Coverage coverage) {
        Job job = jobAt(NOW.minus(Duration.ofHours(--hoursAgo)));
        Manifest.Source source = new Manifest.Source(
                "mysql",
                "8.4.2",
                server,
                "snapshot",
                job.clock().instant(),
                new Manifest.Binlog("bin.000001", 4, gtids),
                null);
        folder.add(name.replace(' ', '-'), "a", coverage, source, job);
        return job.omissions();
    }

    private List<String> pruned() {
        Prune.run(new Prune.Options(folder.settings(), new Retention(0, 7, 0, 0, 0), null, null, false), jobAt(NOW));
        return folder.states().stream()
                .map(state -> state.replace(" complete", ""))
                .toList();
    }

    private String latest() {
        try (Repository repository = folder.open(jobAt(NOW))) {
            return repository.resolve("latest", "a").name();
        }
    }

    private Check.Result check(Duration maxAge, Job job) {
        return Check.run(new Check.Options(folder.settings(), "a", maxAge, null, null), job);
    }
}
