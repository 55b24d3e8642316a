package dev.lifeboat.core.operations;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lifeboat.core.config.Retention;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.operations.prune.Prune;
import dev.lifeboat.core.recovery.RecoveryPoint;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.core.xbstream.FrameWriter;
import dev.lifeboat.core.xbstream.xbcloud.XbcloudBackup;
import dev.lifeboat.core.xbstream.xbcloud.XbcloudWriter;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class XbcloudBackupsTest {
    private static final String ZERO = ".00000000000000000000";
    private static final String ONE = ".00000000000000000001";
    private static final Duration DAY = Duration.ofHours(26);

    private final Instant now = Instant.now().truncatedTo(ChronoUnit.SECONDS);
    private final Job job = Job.silent();

    @TempDir
    Path source;

    @TempDir
    Path target;

    @Test
    void pruneDeletesThemOnlyWhenAskedAndKeepsWhatIncrementsNeed() throws IOException {
        put("old", 96, 0, 10);
        put("2026-01-01T00:00", 72, 0, 20);
        put("first", 48, 20, 30);
        put("second", 1, 30, 40);
        put("one.sst_info", 90, out -> out.file("sst_info", new byte[1]));
        put("two.sst_info", 2, out -> out.file("sst_info", new byte[1]));
        put("old/nested", 100, out -> out.file("other", new byte[1]));

        assertThat(prune(source, null)).isEmpty();
        assertThat(prune(source, "xbcloud")).containsExactly("old");
        assertThat(source.resolve("old.md5")).doesNotExist();
        assertThat(source.resolve("old/nested/other" + ZERO)).exists();
        assertThat(names(source))
                .containsExactly("one.sst_info", "2026-01-01T00:00", "first", "two.sst_info", "second");
    }

    @Test
    void onlyAWholeBackupOfTheSameDataStandsIn() throws IOException {
        put("good", 96, 0, 10);
        put("other-tables", 80, backup(80, 0, 11, "a", "blog/posts.ibd"));
        put("other-server", 70, backup(70, 0, 12, "b", "shop/orders.ibd"));
        put("no-sidecar", 60, 0, 13);
        Files.delete(source.resolve("no-sidecar.md5"));
        put("damaged", 50, 0, 14);
        loseTable("damaged");
        put("orphan", 40, 15, 16);

        assertThat(prune(source, "xbcloud")).doesNotContain("good", "other-tables", "other-server", "damaged");
        put("next", 1, 0, 20);
        assertThat(prune(source, "xbcloud")).contains("good").doesNotContain("other-tables", "other-server", "damaged");
    }

    @Test
    void whatIsBeingReadOrMayBeBuiltOnStays() throws IOException {
        put("old", 72, 0, 10);
        put("new", 48, 0, 20);
        try (Repository reader = Repository.open(settings(source), job)) {
            RecoveryPoint.resolve(reader, "old", Optional.empty(), Optional.empty(), true, job)
                    .chain(job);
            assertThat(prune(source, "xbcloud")).isEmpty();
        }
        Files.write(Files.createDirectory(source.resolve("upload")).resolve("ibdata1.delta" + ZERO), new byte[99]);
        date("upload", 20);
        assertThat(prune(source, "xbcloud")).isEmpty();
        date("upload", 25);
        assertThat(prune(source, "xbcloud")).containsExactly("old", "upload");
    }

    @Test
    void aDeletionThatGivesWayLeavesTheBackupAsItWas() throws IOException {
        put("b", 5, 0, 10);
        List<BackupSummary> before = list(source);
        try (Repository repository = Repository.open(settings(source), job)) {
            XbcloudBackup backup =
                    XbcloudBackup.find(repository.transfer(), "b").orElseThrow();
            assertThatThrownBy(() -> backup.unseal(() -> XbcloudBackup.find(repository.transfer(), "b")
                            .orElseThrow()
                            .requireComplete()))
                    .hasMessageContaining("is missing");
        }
        assertThat(list(source)).isEqualTo(before);
    }

    @Test
    void checkSeesAgeAndLoss() throws IOException {
        put("stale", 30, 0, 10);
        assertThat(problem(source)).contains("stale", "old");
        put("fresh", 1, 10, 20);
        assertThat(problem(source)).isNull();
        assertThat(job.omissions()).isEmpty();

        Files.delete(source.resolve("fresh.md5"));
        assertThat(problem(source)).isNull();
        assertThat(job.omissions()).singleElement().asString().contains("sidecar");
        loseTable("stale");
        assertThat(problem(source)).contains("fresh builds on");
        put("newest", 0, 0, 30);
        loseTable("newest");
        assertThat(problem(source)).contains("newest/shop/orders.ibd");
    }

    @Test
    void aCopyHasTheSameObjectsAndTimesAndMendsItself() throws IOException {
        put("full", 50, 0, 10);
        put("increment", 30, 10, 20);
        Files.delete(source.resolve("increment.md5"));

        assertThat(copy("latest")).extracting(Copy.Copied::name).containsExactly("full", "increment");
        assertThat(list(target)).isEqualTo(list(source));
        assertThat(target.resolve("increment.md5")).doesNotExist();
        assertThat(problem(target)).contains("old");
        assertThat(copy(null)).extracting(Copy.Copied::copiedObjects).containsExactly(0L, 0L);

        Files.delete(target.resolve("full/ibdata1" + ONE));
        assertThat(copy(null)).extracting(Copy.Copied::copiedObjects).containsExactly(10L, 0L);
        assertThat(target.resolve("full/shop/orders.ibd" + ZERO))
                .hasSameBinaryContentAs(source.resolve("full/shop/orders.ibd" + ZERO));

        try (Repository repository = Repository.open(settings(source), job)) {
            XbcloudBackup.delete(
                    repository.transfer(), "full", repository.transfer().list("full/"), List.of(), job);
        }
        put("full", 1, 0, 30);
        assertThatThrownBy(() -> copy("full")).hasMessageContaining("Something else has the name");
    }

    @Test
    void backupsThatAnotherProgramMovedKeepTheirOrder() throws IOException {
        put("a-newer", 2, backup(100, 0, 20, "a", "shop/orders.ibd"));
        put("b-older", 1, backup(200, 0, 10, "a", "shop/orders.ibd"));

        assertThat(problem(source)).contains("a-newer", "old");
        assertThat(prune(source, "xbcloud")).containsExactly("b-older");
    }

    private Consumer<FrameWriter> backup(int hoursAgo, long from, long to, String server, String table) {
        String end = LocalDateTime.ofInstant(ago(hoursAgo), ZoneOffset.UTC)
                .toString()
                .replace('T', ' ');
        return out -> out.file("ibdata1", new byte[10])
                .file(table, new byte[5000])
                .file("backup-my.cnf", ("[mysqld]\nserver_uuid=" + server).getBytes(UTF_8))
                .file(
                        "xtrabackup_checkpoints",
                        "from_lsn = %d\nto_lsn = %d\n".formatted(from, to).getBytes(UTF_8))
                .file("xtrabackup_info", ("server_version = 8.4.2\nend_time = " + end).getBytes(UTF_8));
    }

    private void put(String name, int hoursAgo, long from, long to) throws IOException {
        put(name, hoursAgo, backup(hoursAgo, from, to, "a", "shop/orders.ibd"));
    }

    private void put(String name, int hoursAgo, Consumer<FrameWriter> frames) throws IOException {
        ByteArrayOutputStream stream = new ByteArrayOutputStream();
        frames.accept(new FrameWriter(stream));
        try (Repository repository = Repository.open(settings(source), job)) {
            new XbcloudWriter(repository.transfer(), name, object -> {}, job)
                    .write(new ByteArrayInputStream(stream.toByteArray()));
        }
        date(name, hoursAgo);
    }

    private void date(String name, int hoursAgo) throws IOException {
        try (Stream<Path> files = Files.walk(source.resolve(name))) {
            for (Path file : files.toList()) {
                Files.setLastModifiedTime(file, FileTime.from(ago(hoursAgo)));
            }
        }
    }

    private Instant ago(int hours) {
        return now.minus(Duration.ofHours(hours));
    }

    private void loseTable(String name) throws IOException {
        Files.delete(source.resolve(name + "/shop/orders.ibd" + ZERO));
        Files.delete(source.resolve(name + "/shop/orders.ibd" + ONE));
    }

    /** The names that it deletes. */
    private List<String> prune(Path repository, @Nullable String series) {
        List<String> before = names(repository);
        Prune.run(new Prune.Options(settings(repository), new Retention(1, 0, 0, 0, 0), null, series, false), job);
        List<String> after = names(repository);
        return before.stream().filter(name -> !after.contains(name)).toList();
    }

    private List<Copy.Copied> copy(@Nullable String name) {
        return Copy.run(new Copy.Options(settings(source), settings(target), name, null, true), job)
                .backups();
    }

    private @Nullable String problem(Path repository) {
        return Check.run(new Check.Options(settings(repository), null, DAY, null, null), job)
                .findings()
                .get(0)
                .problem();
    }

    private List<String> names(Path repository) {
        return list(repository).stream().map(BackupSummary::name).toList();
    }

    private List<BackupSummary> list(Path repository) {
        return ListBackups.run(new ListBackups.Options(settings(repository), Optional.empty()), job);
    }

    private static RepositorySettings settings(Path repository) {
        return RepositorySettings.of(repository.toString());
    }
}
