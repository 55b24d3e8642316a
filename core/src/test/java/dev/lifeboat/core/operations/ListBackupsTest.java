package dev.lifeboat.core.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.repository.BackupWriter;
import dev.lifeboat.core.repository.EventLog;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.repository.RepositorySettings;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ListBackupsTest {
    @TempDir
    Path folder;

    @Test
    void showsTheLastProofAndLeavesOtherFoldersOut() throws IOException {
        RepositorySettings settings = RepositorySettings.of(folder.toString());
        for (String name : List.of("b", "a")) {
            Put.run(
                    new Put.Options(settings, name, Optional.empty(), List.of(), new ByteArrayInputStream(new byte[1])),
                    Job.silent());
        }
        Files.writeString(Files.createDirectory(folder.resolve("photos")).resolve("cat.jpg"), "mine");
        Instant last = Instant.parse("2030-01-02T00:00:00Z");
        for (Instant time : List.of(last, last.minusSeconds(1))) {
            try (Repository repository =
                    Repository.open(settings, new Job(event -> {}, Clock.fixed(time, ZoneOffset.UTC)))) {
                repository.events().append(repository.resolve("a", null), EventLog.PROVEN, Map.of());
            }
        }

        List<BackupSummary> backups =
                ListBackups.run(new ListBackups.Options(settings, Optional.empty()), Job.silent());

        assertThat(backups).extracting(BackupSummary::name).containsExactly("b", "a");
        assertThat(backups).extracting(BackupSummary::lastProven).containsExactly(null, last);
        assertThatThrownBy(() -> Delete.run(new Delete.Options(settings, "photos"), Job.silent()))
                .hasMessageContaining("no backup named photos");
    }

    @Test
    void showsHowFarArchivedBinaryLogsCarryABackup() {
        RepositorySettings settings = RepositorySettings.of(folder.toString());
        Instant snapshot = Instant.parse("2030-01-01T00:00:00Z");
        Instant until = snapshot.plusSeconds(3600);
        Manifest.Binlog position = new Manifest.Binlog("binlog.000002", 300, "");
        try (Repository repository = Repository.open(settings, Job.silent())) {
            for (String server : List.of("archived", "other")) {
                try (BackupWriter backup = repository.begin(server, server, Manifest.Kind.LOGICAL)) {
                    backup.commit(
                            new Manifest.Source("mysql", "8.4.0", server, "global-lock", snapshot, position, null),
                            FolderRepository.SERVER);
                }
            }
            String segment = "_binlogs/archived-1/000002/000000000000-000000000900-%d-%d-%d-31-00000000-%s.more"
                    .formatted(
                            until.toEpochMilli(), until.toEpochMilli(), snapshot.getEpochSecond() - 60, "0".repeat(32));
            repository.transfer().put(segment, new byte[900]);
        }

        List<BackupSummary> backups =
                ListBackups.run(new ListBackups.Options(settings, Optional.empty()), Job.silent());

        assertThat(backups).extracting(BackupSummary::recoverableFrom).containsExactly(snapshot, null);
        assertThat(backups).extracting(BackupSummary::recoverableUntil).containsExactly(until, null);
    }
}
