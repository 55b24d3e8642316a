package dev.lifeboat.core.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lifeboat.core.config.Retention;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.operations.prune.Prune;
import dev.lifeboat.core.repository.BackupWriter;
import dev.lifeboat.core.repository.Holds;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.Repository;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HoldTest {
    private static final Instant NOW = FolderRepository.NOW;

    @TempDir
    Path folder;

    private FolderRepository main;

    @BeforeEach
    void twoChains() {
        main = new FolderRepository(folder.resolve("main"));
        main.addIncrement("audit", main.addFull("base", "s", 50), 40);
        main.addFull("newer", "s", 30);
        main.addFull("newest", "s", 20);
    }

    @Test
    void aHeldBackupAndItsParentStayHereAndInACopyUntilTheRelease() {
        assertThat(hold(main, new Holds.Hold(null, "case 12"), NOW).parents()).containsExactly("base");
        FolderRepository offsite = new FolderRepository(folder.resolve("offsite"));
        Copy.Options everything = new Copy.Options(main.settings(), offsite.settings(), null, null, false);
        Copy.run(everything, Job.silent());
        for (FolderRepository place : List.of(main, offsite)) {
            assertThat(prune(place, NOW)).containsExactly("base complete", "audit complete", "newest complete");
            assertThatThrownBy(() -> Delete.run(new Delete.Options(place.settings(), "audit"), Job.silent()))
                    .hasMessageContaining("held (case 12)");
        }

        assertThat(hold(main, null, NOW).released()).isOne();
        Copy.run(everything, Job.silent());
        assertThat(prune(offsite, NOW)).containsExactly("newest complete");
    }

    @Test
    void aHoldEndsByTheStoragesClockAndNotThePruners() {
        Instant real = Instant.now();
        hold(main, new Holds.Hold(real.minusSeconds(60), null), real.minusSeconds(120));
        hold(main, new Holds.Hold(real.plusSeconds(3600), null), real);
        assertThat(prune(main, real.plus(Duration.ofDays(9)))).contains("audit complete");

        hold(main, null, real);
        hold(main, new Holds.Hold(real.minusSeconds(60), null), real.minusSeconds(120));
        assertThat(prune(main, real)).containsExactly("newest complete");
    }

    @Test
    void neitherAHoldNorItsReleaseDeletesAnything() {
        MemoryStorage bucket = new MemoryStorage(Instant::now);
        MemoryStorage.Gate noDeleting = (verb, key) -> {
            if (verb.equals("delete")) {
                throw MemoryStorage.denied();
            }
        };
        try (Repository repository = bucket.open(noDeleting, Job.silent());
                BackupWriter writer = repository.begin("b", "s", Manifest.Kind.LOGICAL)) {
            Manifest backup = writer.commit(FolderRepository.source("db", Job.silent()), FolderRepository.SERVER);
            for (Holds.Hold hold : Arrays.asList(new Holds.Hold(null, null), null)) {
                HoldBackup.run(
                        repository, new HoldBackup.Options(main.settings(), "b", Optional.empty(), hold), Job.silent());
                assertThat(repository.holds().inForce(backup)).hasSize(hold == null ? 0 : 1);
            }
        }
    }

    @ParameterizedTest
    @CsvSource({
        "2030-12-31, 2031-01-01T00:00:00Z",
        "2030-12-31 18:00+02:00, 2030-12-31T16:00:00Z",
        "2d, 2026-01-12T12:00:00Z"
    })
    void aDayIsHeldToItsEnd(String text, Instant end) {
        assertThat(HoldBackup.parseEnd(text, NOW)).isEqualTo(end);
    }

    private static HoldBackup.Result hold(FolderRepository place, Holds.Hold hold, Instant now) {
        return HoldBackup.run(
                new HoldBackup.Options(place.settings(), "audit", Optional.empty(), hold), FolderRepository.jobAt(now));
    }

    private static List<String> prune(FolderRepository place, Instant now) {
        Prune.run(
                new Prune.Options(place.settings(), new Retention(1, 0, 0, 0, 0), null, null, false),
                FolderRepository.jobAt(now));
        return place.states();
    }
}
