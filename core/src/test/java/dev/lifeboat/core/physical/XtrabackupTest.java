package dev.lifeboat.core.physical;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.load.RestoreOptions;
import dev.lifeboat.core.operations.Put;
import dev.lifeboat.core.operations.Restore;
import dev.lifeboat.core.physical.tool.BackupTool;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.core.server.ServerVersion;
import dev.lifeboat.core.xbstream.Frame;
import dev.lifeboat.core.xbstream.FrameWriter;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How we drive xtrabackup, seen by a script that stands in for it. */
class XtrabackupTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({
        "2.4.29, 5.7.44, true",
        "8.0.35, 5.7.44, false",
        "8.0.32, 8.0.32, true",
        "8.0.32, 8.0.33, false",
        "8.0.34, 8.0.41, true",
        "8.0.35, 8.4.2, false",
        "8.4.0, 8.4.6, true",
        "8.4.0, 8.0.41, false",
        "10.11.6-MariaDB, 10.11.9-MariaDB-log, true",
        "10.11.6-MariaDB, 11.4.2-MariaDB, false"
    })
    void aProgramFitsItsOwnSeries(String tool, String server, boolean fits) {
        assertThat(new BackupTool(folder, ServerVersion.parse(tool)).fits(ServerVersion.parse(server)))
                .isEqualTo(fits);
    }

    @Test
    void onlyTheLastStepOfAChainRollsBack() throws IOException {
        standIn("8.4.0-1", "echo 'completed OK!'");
        put("full", 0, 10, "");
        put("first", 10, 20, "");
        put("second", 20, 30, "");

        restore("second");

        assertThat(Files.readAllLines(folder.resolve("calls")))
                .map(call -> call.replaceAll("=\\S+", ""))
                .containsExactly(
                        "--defaults-file --prepare --target-dir --apply-log-only",
                        "--defaults-file --prepare --target-dir --apply-log-only --incremental-dir",
                        "--defaults-file --prepare --target-dir --incremental-dir");
        assertThat(folder.resolve("data").toFile().list())
                .containsExactlyInAnyOrder(
                        "mysql.ibd",
                        "backup-my.cnf",
                        "lifeboat-my.cnf",
                        "xtrabackup_checkpoints",
                        "xtrabackup_info",
                        "xtrabackup_tablespaces");
    }

    @ParameterizedTest
    @ValueSource(strings = {"echo 'completed OK!'; exit 1", "exit 0"})
    void aFailedPrepareLeavesNothing(String ending) throws IOException {
        standIn("8.4.0-1", ending);
        put("full", 0, 10, "");
        assertThatThrownBy(() -> restore("full")).hasMessageStartingWith("xtrabackup");
        assertThat(folder.resolve("data")).doesNotExist();
    }

    @Test
    void whatCannotWorkIsRefusedBeforeAnythingIsFetched() throws IOException {
        standIn("8.0.35-30", "");
        put("full", 0, 10, "master_key_id=0");
        put("keyed", 0, 10, "master_key_id=3");
        put("orphan", 15, 20, "");
        assertThatThrownBy(() -> restore("full")).hasMessageContaining("8.0.35, which does not fit MySQL 8.4.3");
        assertThatThrownBy(() -> restore("keyed")).hasMessageContaining("keyring");
        assertThatThrownBy(() -> restore("orphan")).hasMessageContaining("not in the repository");
        assertThatThrownBy(() -> new DatadirBuilder(folder.resolve("data"), Job.silent()).requireSpace(1L << 60))
                .hasMessageContaining("is free");
        assertThat(folder.resolve("data")).doesNotExist();
        assertThat(folder.resolve("calls")).doesNotExist();
    }

    @Test
    void whatAPhysicalRestoreCannotDoIsSaid() throws IOException {
        standIn("8.4.0-1", "echo 'completed OK!'");
        put("full", 0, 10, "");
        List<Event> events = new ArrayList<>();
        RestoreOptions how =
                RestoreOptions.builder().events(RestoreOptions.Events.DISABLE).build();
        Restore.run(
                new Restore.Options(
                        settings(),
                        "full",
                        Optional.empty(),
                        Selection.all(),
                        new Restore.IntoDatadir(folder.resolve("data")),
                        how,
                        Optional.empty(),
                        Optional.of(folder),
                        List.of(),
                        List.of(),
                        true),
                plan -> {},
                new Job(events::add, Clock.systemUTC()));
        assertThat(events)
                .filteredOn(Event.Omission.class::isInstance)
                .singleElement()
                .asString()
                .contains("--events");
    }

    @ParameterizedTest
    @CsvSource({"--no-version-check, true", "--parallel, false"})
    void theVersionCheckIsTurnedOffWhereThereIsOne(String help, boolean passed) throws IOException {
        standIn("8.4.0-1", "echo '  " + help + "  Does something.'");
        BackupTool tool = new BackupTool(folder.resolve("xtrabackup"), ServerVersion.parse("8.4.0"));

        List<String> command =
                tool.backup("--defaults-file=f", folder, 1, OptionalLong.empty(), List.of(), Job.silent());

        assertThat(command.contains("--no-version-check")).isEqualTo(passed);
    }

    @Test
    void nothingLeadsBackToTheSourcesFiles() throws IOException {
        standIn("8.4.0-1", """
                cd "${3#--target-dir=}"
                printf '/var/log/mysql/binlog.000007\\n' > binlog.index
                echo /live/shop/far.ibd > shop/far.isl
                touch xtrabackup_logfile
                echo 'completed OK!'""");
        put("full", 0, 10, "", "shop//db.opt");

        restore("full");

        assertThat(folder.resolve("data/binlog.index")).hasContent("./binlog.000007");
        assertThat(folder.resolve("data/shop").toFile().list()).containsExactly("db.opt");
        assertThat(folder.resolve("data/xtrabackup_logfile")).doesNotExist();
    }

    @Test
    void aTableThatPreparingLosesIsNamed() throws IOException {
        standIn("8.4.0-1", "cd \"${3#--target-dir=}\"; rm shop/lost@002done.ibd; echo 'completed OK!'");
        put("full", 0, 10, "", "shop/kept.ibd", "shop/lost@002done.ibd");

        assertThat(restore("full")).extracting(Event.Omission::object).containsExactly("shop.lost-one");
    }

    @ParameterizedTest
    @CsvSource({
        "[ERROR] Database page corruption on disk, DAMAGED",
        "[ERROR] Write failed: No space left on device. The file may be corrupt, FAILED",
        "[ERROR] Cannot open ./shop/corrupt_rows.ibd, FAILED",
        "[ERROR] Bad option --transition-key=hush, FAILED"
    })
    void aFailedPrepareIsDamageOnlyIfItBlamesTheFiles(String words, Failure.Kind kind) throws IOException {
        standIn("8.4.0-1", "echo '" + words + "'; seq 300; exit 1");
        put("full", 0, 10, "");

        assertThatThrownBy(() -> restore("full"))
                .hasMessageNotContaining("hush")
                .isInstanceOfSatisfying(
                        Failure.class, failure -> assertThat(failure.kind()).isEqualTo(kind));
    }

    private void standIn(String version, String ending) throws IOException {
        Path script = Files.writeString(folder.resolve("xtrabackup"), """
                #!/bin/sh
                case "$*" in *--version) echo "xtrabackup version %s based on MySQL server Linux" >&2; exit ;; esac
                echo "$*" >> "$(dirname "$0")/calls"
                %s
                """.formatted(version, ending));
        assertThat(script.toFile().setExecutable(true)).isTrue();
    }

    private void put(String name, long from, long to, String option, String... moreFiles) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        Stream.of(moreFiles).forEach(path -> new FrameWriter(bytes).file(path, new byte[1]));
        new FrameWriter(bytes)
                .sparse("mysql.ibd", 0, List.of(new Frame.Extent(100, 1)), new byte[1])
                .end("mysql.ibd")
                .file("backup-my.cnf", ("[mysqld]\n" + option).getBytes(UTF_8))
                .file(
                        "xtrabackup_checkpoints",
                        "from_lsn = %d\nto_lsn = %d\n".formatted(from, to).getBytes(UTF_8))
                .file("xtrabackup_info", "tool_name = xtrabackup\nserver_version = 8.4.3-3\n".getBytes(UTF_8))
                .file("xtrabackup_tablespaces", "{}".getBytes(UTF_8));
        Put.run(
                new Put.Options(
                        settings(), name, Optional.empty(), List.of(), new ByteArrayInputStream(bytes.toByteArray())),
                Job.silent());
    }

    private List<Event.Omission> restore(String name) {
        Job job = Job.silent();
        Restore.run(
                new Restore.Options(
                        settings(),
                        name,
                        Optional.empty(),
                        Selection.all(),
                        new Restore.IntoDatadir(folder.resolve("data")),
                        RestoreOptions.builder().build(),
                        Optional.empty(),
                        Optional.of(folder),
                        List.of(),
                        List.of(),
                        false),
                plan -> {},
                job);
        return job.omissions();
    }

    private RepositorySettings settings() {
        return RepositorySettings.of(folder.resolve("repo").toString());
    }
}
