package dev.lifeboat.core.operations.prune;

import static dev.lifeboat.core.operations.FolderRepository.NOW;
import static dev.lifeboat.core.operations.FolderRepository.jobAt;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.core.binlog.archive.BinlogArchive;
import dev.lifeboat.core.binlog.archive.Segment;
import dev.lifeboat.core.config.Retention;
import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.operations.Check;
import dev.lifeboat.core.operations.Copy;
import dev.lifeboat.core.operations.Delete;
import dev.lifeboat.core.operations.FolderRepository;
import dev.lifeboat.core.repository.BackupWriter;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.storage.Md5;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Five days, each with a log file and a backup that stands inside it. Day 5 is today. */
class BinlogUpkeepTest {
    private static final Retention EVERY_BACKUP = new Retention(5, 0, 0, 0, 0);

    private FolderRepository folder;
    private FolderRepository offsite;

    @BeforeEach
    void liveFiveDays(@TempDir Path path) {
        folder = new FolderRepository(path.resolve("primary"));
        offsite = new FolderRepository(path.resolve("offsite"));
        for (int day = 1; day <= 5; day++) {
            Instant end = endOf(day);
            Job job = jobAt(end.minus(Duration.ofHours(12)));
            try (Repository repository = folder.open(job);
                    BackupWriter backup = repository.begin("day" + day, "a", Manifest.Kind.LOGICAL)) {
                backup.commit(
                        new Manifest.Source(
                                "mysql",
                                "8.4.2",
                                "db",
                                "snapshot",
                                job.clock().instant(),
                                new Manifest.Binlog("bin.00000" + day, 50, ""),
                                null),
                        FolderRepository.SERVER);
                byte[] log = new byte[100];
                String key = "_binlogs/db-1/%06d/%012d-%012d-%d-%d-%d-1-00000000-%s.last"
                        .formatted(
                                day,
                                0,
                                log.length,
                                end.toEpochMilli(),
                                end.toEpochMilli(),
                                endOf(day - 1).getEpochSecond(),
                                Md5.of(log).hex());
                repository.transfer().put(key, log);
            }
            folder.storedAt("day" + day, job.clock().instant());
        }
    }

    @Test
    void logsGoWithTheLastBackupThatNeedsThem() {
        assertThat(prune(new Retention(2, 0, 0, 0, 0), null, true).deletedBinlogSegments())
                .isEqualTo(3);
        assertThat(files(folder)).containsExactly(1L, 2L, 3L, 4L, 5L);
        prune(new Retention(2, 0, 0, 0, 0), null, false);
        assertThat(files(folder)).containsExactly(4L, 5L);
    }

    @Test
    void shortWindowStartsAtTheLastBackupBeforeIt() {
        prune(EVERY_BACKUP, Duration.ofDays(2), false);
        assertThat(folder.states()).hasSize(5);
        assertThat(files(folder)).containsExactly(3L, 4L, 5L);
    }

    @Test
    void backupOfUnknownPositionKeepsTheLogsSinceItBegan() throws IOException {
        Files.writeString(folder.manifestFile("day2"), "{");
        prune(new Retention(1, 0, 0, 0, 0), null, false);
        assertThat(folder.states()).as("it may be an increment").contains("day1 complete");
        assertThat(files(folder)).containsExactly(1L, 2L, 3L, 4L, 5L);

        Delete.run(new Delete.Options(folder.settings(), "day1"), Job.silent());
        prune(new Retention(1, 0, 0, 0, 0), null, false);
        assertThat(files(folder)).containsExactly(2L, 3L, 4L, 5L);
    }

    @Test
    void copyExtendsTheWindowsOfEarlierCopies() throws IOException {
        copy("day2");
        Files.delete(offsite.path().resolve(segments(offsite).get(1).key()));
        assertThat(files(offsite)).containsExactly(2L, 4L, 5L);
        copy("day5");
        assertThat(files(offsite)).containsExactly(2L, 3L, 4L, 5L);
    }

    @Test
    void checkNoticesAGapAfterTheNewestBackup() throws IOException {
        copy("day2");
        Check.Options check = new Check.Options(offsite.settings(), null, null, null, Duration.ofMinutes(5));
        assertThat(Check.run(check, jobAt(NOW)).ok()).isTrue();
        Files.delete(offsite.path().resolve(segments(offsite).get(1).key()));
        assertThat(Check.run(check, jobAt(NOW)).findings().get(0).problem()).contains("do not lead from day2");
    }

    @Test
    void pruneSaysNothingOfDeletingWhenAllIsKept() {
        List<Event> events = new ArrayList<>();
        Prune.run(
                new Prune.Options(folder.settings(), EVERY_BACKUP, null, null, false),
                new Job(events::add, jobAt(NOW).clock()));
        assertThat(events.toString()).doesNotContain("Deleting");

        Prune.run(
                new Prune.Options(folder.settings(), new Retention(2, 0, 0, 0, 0), null, null, false),
                new Job(events::add, jobAt(NOW).clock()));
        assertThat(events.toString()).contains("Deleting backups");
    }

    private Prune.Result prune(Retention rules, Duration keepBinlogs, boolean dryRun) {
        return Prune.run(new Prune.Options(folder.settings(), rules, keepBinlogs, null, dryRun), jobAt(NOW));
    }

    private void copy(String name) {
        Copy.run(new Copy.Options(folder.settings(), offsite.settings(), name, null, true), jobAt(NOW));
    }

    private static Instant endOf(int day) {
        return NOW.minus(Duration.ofDays(5 - day));
    }

    private static List<Long> files(FolderRepository folder) {
        return segments(folder).stream().map(segment -> segment.extent().file()).toList();
    }

    private static List<Segment> segments(FolderRepository folder) {
        try (Repository repository = folder.open(jobAt(NOW))) {
            return BinlogArchive.read(repository).histories().get(0).segments();
        }
    }
}
