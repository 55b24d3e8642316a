package dev.lifeboat.core.operations.prune;

import static dev.lifeboat.core.operations.FolderRepository.NOW;
import static dev.lifeboat.core.operations.FolderRepository.jobAt;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.lifeboat.core.config.Retention;
import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.operations.FolderRepository;
import dev.lifeboat.core.repository.BackupWriter;
import dev.lifeboat.core.repository.EventLog;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.Proofs;
import dev.lifeboat.core.repository.Repository;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PruneTest {
    private static final Retention LAST_ONE = new Retention(1, 0, 0, 0, 0);

    private FolderRepository folder;

    @BeforeEach
    void createRepository(@TempDir Path path) {
        folder = new FolderRepository(path);
    }

    @Test
    void deletesExpiredAndAbandonedBackupsAndNothingElse() throws IOException {
        folder.add("old", "a", 72);
        folder.add("old2", "b", 60);
        folder.add("failed", "a", 48);
        Files.delete(folder.manifestFile("failed"));
        folder.add("new", "a", 24);
        Path foreign = Files.writeString(
                Files.createDirectory(folder.path().resolve("notes")).resolve("todo"), "mine");

        try (Repository repository = folder.open(jobAt(NOW));
                BackupWriter running = repository.begin("running", "a", Manifest.Kind.LOGICAL)) {
            List<String> before = folder.states();
            Prune.Result preview = prune(true, jobAt(NOW));
            assertThat(folder.states()).isEqualTo(before);
            assertThat(prune(false, jobAt(NOW)).backups()).isEqualTo(preview.backups());
            assertThat(preview.backups())
                    .extracting(
                            backup -> backup.name() + ": " + backup.reasons().get(0))
                    .containsExactly(
                            "old: no rule keeps it",
                            "old2: last 1",
                            "failed: abandoned",
                            "new: last 1",
                            "running: running");
            assertThat(folder.states()).containsExactly("old2 complete", "new complete", running.name() + " running");
        }
        assertThat(foreign).exists();
        assertThat(folder.object("failed", 1)).doesNotExist();
    }

    @Test
    void refusesWithoutARule() {
        assertThatThrownBy(() -> new Prune.Options(folder.settings(), Retention.NONE, null, null, false))
                .hasMessageContaining("No retention rule");
    }

    @Test
    void keepsEverythingWhenTheNewestHasLostAnObject() throws IOException {
        folder.add("old", "a", 48);
        folder.add("new", "a", 24);
        Files.delete(folder.object("new", 2));
        Failure failure = catchThrowableOfType(Failure.class, () -> prune(false, jobAt(NOW)));
        assertThat(failure.kind()).isEqualTo(Failure.Kind.DAMAGED);
        assertThat(failure.problem()).contains("new/schema/000002.sql.zst");
        assertThat(folder.states()).containsExactly("old complete", "new complete");
    }

    @Test
    void keepsEverythingWhenTheNewestFailedItsDrill() {
        folder.add("old", "a", 48);
        Manifest newest = folder.add("new", "a", 24);
        folder.drilled(newest, Proofs.DISPROVEN, 0);
        assertThatThrownBy(() -> prune(false, jobAt(NOW))).hasMessageContaining("new, failed its last drill");
        assertThat(folder.states()).containsExactly("old complete", "new complete");
    }

    @Test
    void keepsEverythingWhenTheNewestBuildsOnOneThatFailedItsDrill() throws IOException {
        folder.addFull("old", "a", 72);
        Manifest full = folder.addFull("full", "a", 48);
        folder.drilled(full, Proofs.DISPROVEN, 40);
        Manifest newest = folder.addIncrement("new", full, 24);
        assertThatThrownBy(() -> prune(false, jobAt(NOW))).hasMessageContaining("builds on full, which failed");

        folder.drilled(newest, EventLog.PROVEN, 1);
        prune(false, jobAt(NOW));
        assertThat(folder.states()).containsExactly("full complete", "new complete");
    }

    @Test
    void looksAtTheNewestAlsoWhereEveryBackupSkippedSomething() throws IOException {
        for (int hoursAgo : List.of(48, 24)) {
            Job inexact = jobAt(NOW.minusSeconds(3600L * hoursAgo));
            inexact.omit("shop.log", "unreadable");
            folder.add("b" + hoursAgo, "a", inexact);
        }
        Files.delete(folder.object("b24", 2));
        assertThatThrownBy(() -> prune(false, jobAt(NOW))).hasMessageContaining("b24, is damaged");
        assertThat(folder.states()).containsExactly("b48 complete", "b24 complete");
    }

    @Test
    void plainStreamDisplacesNoBackupOfTheServer() {
        folder.add("database", "a", 72);
        folder.addStream("config1", "a", 48);
        folder.addStream("config2", "a", 24);
        prune(false, jobAt(NOW));
        assertThat(folder.states()).containsExactly("database complete", "config2 complete");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void interruptionLeavesNoIncrementWithoutItsParent(int deletions) throws IOException {
        folder.addIncrement("second", folder.addIncrement("first", folder.addFull("full", "a", 96), 72), 48);
        folder.addFull("new", "a", 24);
        List<Job> self = new ArrayList<>();
        self.add(new Job(
                event -> {
                    if (event instanceof Event.Progress progress && progress.done() == deletions) {
                        self.get(0).cancel();
                    }
                },
                jobAt(NOW).clock()));

        assertThatThrownBy(() -> prune(false, self.get(0))).hasMessage("Interrupted.");
        assertThat(folder.states())
                .containsExactlyElementsOf(
                        deletions == 1
                                ? List.of("full complete", "first complete", "new complete")
                                : List.of("full complete", "new complete"));
        prune(false, jobAt(NOW));
        assertThat(folder.states()).containsExactly("new complete");
    }

    private Prune.Result prune(boolean dryRun, Job job) {
        return Prune.run(new Prune.Options(folder.settings(), LAST_ONE, null, null, dryRun), job);
    }
}
