package dev.lifeboat.core.operations;

import static dev.lifeboat.core.operations.FolderRepository.NOW;
import static dev.lifeboat.core.operations.FolderRepository.jobAt;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lifeboat.core.config.Retention;
import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.operations.prune.Prune;
import dev.lifeboat.core.recovery.RecoveryPoint;
import dev.lifeboat.core.repository.Coverage;
import dev.lifeboat.core.repository.EventLog;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.Proofs;
import dev.lifeboat.core.repository.Repository;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CheckTest {
    private static final Duration LIMIT = Duration.ofHours(26);

    private final Job job = jobAt(NOW);
    private FolderRepository folder;

    @BeforeEach
    void createRepository(@TempDir Path path) {
        folder = new FolderRepository(path);
    }

    @Test
    void emptyRepositoryAndUnknownSeriesFail() {
        assertThat(problems(null, null)).containsExactly("There is no complete backup.");
        folder.add("new", "a", 1);
        assertThat(problems("typo", null)).containsExactly("There is no complete backup.");
    }

    @Test
    void neitherAnotherSeriesNorAFailedRunHidesAnOldBackup() throws IOException {
        folder.add("full", "all", 27);
        folder.add("failed", "all", 2);
        Files.delete(folder.manifestFile("failed"));
        folder.add("table", "one", 26);
        assertThat(problems(null, null)).containsExactly("The newest backup, full, is 1d 3h old; the limit is 1d 2h.");
        assertThat(problems("one", null)).isEmpty();
    }

    @Test
    void backupFromAWrongClockDoesNotSilenceTheAlarm() {
        folder.add("old", "a", 48);
        folder.add("future", "a", -1000);
        folder.storedAt("future", NOW.minus(Duration.ofHours(47)));

        assertThat(problems(null, null)).singleElement().asString().contains("future, is 1d 23h old");
    }

    @Test
    void recentBackupMustBeThereAndReadable() throws IOException {
        folder.add("older", "a", 2);
        folder.add("new", "a", 1);
        Files.delete(folder.object("new", 1));
        assertThat(problems(null, null)).singleElement().asString().contains("new/schema/000001.sql.zst is missing");
        Files.writeString(folder.manifestFile("new"), "{");
        assertThat(problems(null, null)).singleElement().asString().contains("new.manifest.json");
    }

    @Test
    void recentBackupThatSkippedSomethingIsNamed() {
        Job partial = jobAt(NOW);
        partial.omit("shop.log", "unreadable");
        folder.add("partial", "a", partial);
        assertThat(problems(null, null)).isEmpty();
        assertThat(job.omissions()).extracting(Event.Omission::object).containsExactly("partial");
    }

    @Test
    void drillOfAnyBackupOfTheSeriesCounts() {
        Manifest old = folder.add("old", "a", 72);
        folder.add("new", "a", 1);
        assertThat(problems(null, Duration.ofDays(3))).containsExactly("No backup has passed a drill.");
        try (Repository repository = folder.open(jobAt(NOW.minus(Duration.ofDays(2))))) {
            repository.events().append(old, EventLog.PROVEN, Map.of());
        }
        assertThat(problems(null, Duration.ofDays(3))).isEmpty();
        assertThat(problems(null, Duration.ofDays(1)))
                .singleElement()
                .asString()
                .contains("last drill, of old, is 2d");
    }

    @Test
    void failedDrillRaisesTheAlarmUntilItsBackupPassesOne() {
        Manifest old = folder.add("old", "a", 72);
        Manifest newest = folder.add("new", "a", 10);
        folder.drilled(newest, EventLog.PROVEN, 9);
        folder.drilled(old, EventLog.PROVEN, 8);
        folder.drilled(newest, Proofs.DISPROVEN, 7);
        assertThat(problems(null, LIMIT))
                .containsExactly("The newest backup, new, failed its last drill.", "The last drill, of new, failed.");
        folder.drilled(old, EventLog.PROVEN, 6);
        assertThat(problems(null, LIMIT)).containsExactly("The newest backup, new, failed its last drill.");
        folder.drilled(newest, EventLog.PROVEN, 5);
        assertThat(problems(null, LIMIT)).isEmpty();
    }

    @Test
    void newIncrementDoesNotSilenceTheFailedDrillOfItsParent() throws IOException {
        Manifest full = folder.addFull("full", "a", 20);
        Manifest first = folder.addIncrement("first", full, 15);
        folder.drilled(first, EventLog.PROVEN, 14);
        folder.drilled(full, Proofs.DISPROVEN, 13);
        folder.addIncrement("second", first, 10);
        assertThat(problems(null, null))
                .containsExactly("The newest backup, second, builds on full, which failed its last drill.");
        folder.drilled(first, EventLog.PROVEN, 5);
        assertThat(problems(null, null)).isEmpty();
    }

    @Test
    void damageThatVerifyFoundRaisesTheAlarmAndStopsPruneUntilItIsMended() throws IOException {
        folder.add("old", "a", 20);
        folder.add("new", "a", 10);
        byte[] sound = Files.readAllBytes(folder.object("new", 1));
        Files.write(folder.object("new", 1), new byte[sound.length]);
        assertThat(verify("new", 3)).isNotEmpty();

        String problem = "The newest backup, new, was found damaged by `lifeboat verify`";
        assertThat(problems(null, null)).containsExactly(problem + ".");
        assertThat(Status.below(folder.settings(), null, new Status.Limits(null, null, null), job))
                .extracting(Status.Line::healthy)
                .containsExactly(false);
        Prune.Options keepOne = new Prune.Options(folder.settings(), new Retention(1, 0, 0, 0, 0), null, null, false);
        assertThatThrownBy(() -> Prune.run(keepOne, job)).hasMessage(problem + ", so nothing was deleted.");

        Files.write(folder.object("new", 1), sound);
        assertThat(verify("new", 2)).isEmpty();
        assertThat(problems(null, null)).isEmpty();
    }

    @Test
    void verifyingAPhysicalIncrementDoesNotClearItsParent() {
        Manifest full = folder.addFull("full", "a", 20);
        folder.drilled(full, EventLog.DAMAGED, 15);
        folder.drilled(folder.addIncrement("first", full, 10), EventLog.SOUND, 5);
        assertThat(problems(null, null)).singleElement().asString().contains("builds on full, which was found damaged");
    }

    @Test
    void filteredBackupIsCarriedOnByNoLogAndIsNotPreferredToAWholeOne() {
        folder.addFull("whole", "a", 2);
        Coverage filtered = FolderRepository.SERVER.selecting("--schema-only", Coverage.Choice.FILTERED, false);
        folder.add("bare", "b", filtered, FolderRepository.source("db", job), job);

        assertThat(Check.run(new Check.Options(folder.settings(), "b", null, null, LIMIT), job)
                        .findings())
                .extracting(Check.Finding::problem)
                .containsExactly("The newest backup, bare, is filtered, so no binary log can be replayed onto it.");
        try (Repository repository = folder.open(job)) {
            assertThatThrownBy(() -> repository.resolve("latest", null, Manifest.Kind.LOGICAL::equals))
                    .hasMessageContaining("bare is filtered");
            assertThatThrownBy(() ->
                            RecoveryPoint.resolveForPart(repository, "latest", Optional.empty(), Optional.empty(), job))
                    .hasMessageContaining("series");
            assertThat(RecoveryPoint.resolveForPart(repository, "latest", Optional.of("b"), Optional.empty(), job)
                            .backup()
                            .name())
                    .isEqualTo("bare");
        }
    }

    /** Encrypted, as far as verify can tell, so that it checks the stored bytes alone. */
    private List<String> verify(String name, int hoursAgo) {
        folder.edit(name, manifest -> manifest.putArray("recipients").add("age1"));
        return Verify.run(
                        new Verify.Options(folder.settings(), name, Optional.empty()),
                        jobAt(NOW.minus(Duration.ofHours(hoursAgo))))
                .damage();
    }

    @Test
    void plainStreamDoesNotStandInForABackupOfTheServer() {
        folder.addStream("config", "a", 1);
        assertThat(problems(null, null)).isEmpty();
        folder.add("old", "a", 48);
        assertThat(problems(null, null)).singleElement().asString().contains("old, is 2d 0h old");
    }

    private List<String> problems(String series, Duration maxDrillAge) {
        Check.Result result = Check.run(new Check.Options(folder.settings(), series, LIMIT, maxDrillAge, null), job);
        List<String> problems = result.findings().stream()
                .map(Check.Finding::problem)
                .filter(Objects::nonNull)
                .toList();
        assertThat(result.ok()).isEqualTo(problems.isEmpty());
        return problems;
    }
}
