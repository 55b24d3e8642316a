package dev.lifeboat.core.operations;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.luben.zstd.Zstd;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.core.transfer.TransferSettings;
import dev.lifeboat.core.xbstream.FrameWriter;
import dev.lifeboat.core.xbstream.RandomStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PutGetTest {
    private static final int CHUNK = 1024;

    @TempDir
    Path folder;

    @Test
    void anyStreamComesBackAndExtractsWholeOrFileByFile() {
        for (int seed = 0; seed < 15; seed++) {
            RandomStream stream = new RandomStream(seed);
            String name = "s" + seed;
            put(name, stream.bytes());
            assertThat(get(name)).isEqualTo(stream.bytes());
            Path all = folder.resolve(name);
            assertThat(extract(name, all).files()).isEqualTo(stream.files.size());
            stream.files.forEach((path, content) -> {
                assertThat(all.resolve(path)).hasBinaryContent(content);
                Path one = folder.resolve(name + "-" + path.hashCode());
                assertThat(extract(name, one, path).files()).isOne();
                assertThat(one.resolve(path)).hasBinaryContent(content);
            });
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, CHUNK - 1, CHUNK, CHUNK + 1, 3 * CHUNK})
    void otherBytesComeBackAndAreMarkedUnchecked(int size) {
        assertThat(put("b", new byte[size]).unchecked()).isTrue();
        assertThat(get("b")).isEqualTo(new byte[size]);
    }

    @Test
    void aChosenFileNeedsOnlyItsOwnChunks() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        new FrameWriter(bytes).file("big", new byte[5 * CHUNK]).file("db/t.ibd", new byte[] {7});
        put("b", bytes.toByteArray());
        for (int chunk = 1; chunk <= 5; chunk++) {
            Files.delete(folder.resolve("repo/b/stream/0000000" + chunk + ".zst"));
        }
        extract("b", folder.resolve("out"), "db/t.ibd");
        assertThat(folder.resolve("out/db/t.ibd")).hasBinaryContent(new byte[] {7});
        assertThatThrownBy(() -> get("b", "big")).hasMessageContaining("00000001.zst is missing");
        assertThatThrownBy(() -> get("b", "db/t.ibd", "typo")).hasMessageContaining("no file named typo");
        assertThat(Verify.run(new Verify.Options(settings(), "b", Optional.empty()), Job.silent())
                        .damage())
                .hasSize(5);
    }

    @Test
    void compressedInputThatIsCutInItsFirstBlockIsRefused() {
        byte[] dump = Zstd.compress(
                ("-- MySQL dump\n" + IntStream.range(0, 9000).boxed().toList()).getBytes(UTF_8));

        assertThatThrownBy(() -> put("b", Arrays.copyOf(dump, dump.length / 2))).hasMessageContaining("cut short");
    }

    @Test
    void compressedInputIsNotCompressedAgain() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream gzip = new GZIPOutputStream(bytes)) {
            gzip.write(new byte[100]);
        }
        put("b", bytes.toByteArray());
        assertThat(folder.resolve("repo/b/stream/00000001")).hasBinaryContent(bytes.toByteArray());
        assertThat(get("b")).isEqualTo(bytes.toByteArray());
    }

    @Test
    void aPipedIncrementFindsItsParentByLsn() {
        put("late", backup(20, 30));
        put("full", backup(0, 10));
        assertThat(put("first", backup(10, 20)).parent()).isEqualTo("full");
        assertThatThrownBy(() -> delete("full")).hasMessageContaining("would orphan first");
        assertThatThrownBy(() -> delete("first")).hasMessageContaining("would orphan late");
        List.of("late", "first", "full").forEach(this::delete);
        assertThat(folder.resolve("repo")).isEmptyDirectory();
        assertThatThrownBy(() -> put("future", backup(99, 40))).hasMessageContaining("only reached 40");
    }

    @Test
    void anIncrementIsDamagedWhenItsParentIs() throws IOException {
        put("full", backup(0, 10));
        put("first", backup(10, 20));
        Verify.Options first = new Verify.Options(settings(), "first", Optional.empty());
        assertThat(Verify.run(first, Job.silent()).damage()).isEmpty();
        Files.write(folder.resolve("repo/full/stream/00000001.zst"), new byte[1]);
        assertThat(Verify.run(first, Job.silent()).damage())
                .singleElement()
                .asString()
                .contains("backup full hold");
        Files.delete(folder.resolve("repo/full/stream/00000001.zst"));
        assertThat(Verify.run(first, Job.silent()).damage())
                .singleElement()
                .asString()
                .contains("full/stream/00000001.zst is missing");
    }

    @Test
    void anotherProgramsFolderIsNotAFailedBackupButOneWithADamagedClaimIs() throws IOException {
        Path theirs = Files.createDirectories(folder.resolve("repo/theirs")).resolve("started.json");
        Files.writeString(theirs, "{\"timestamp\": 1700000000}");
        assertThatThrownBy(() -> delete("theirs")).hasMessageContaining("no backup named theirs");
        assertThat(theirs).exists();

        Files.writeString(theirs, "{\"format\": 1, \"id");
        Files.setLastModifiedTime(theirs, FileTime.fromMillis(0));
        delete("theirs");
        assertThat(theirs).doesNotExist();
    }

    private static byte[] backup(long from, long to) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        new FrameWriter(bytes)
                .file("ibdata1", new byte[10])
                .file(
                        "mariadb_backup_checkpoints",
                        "from_lsn = %d\nto_lsn = %d\n".formatted(from, to).getBytes(UTF_8))
                .file("mariadb_backup_info", "server_version = 11.4.2-MariaDB\n".getBytes(UTF_8));
        return bytes.toByteArray();
    }

    private RepositorySettings settings() {
        return RepositorySettings.of(folder.resolve("repo").toString())
                .withTransfer(TransferSettings.DEFAULTS.withChunkSize(CHUNK));
    }

    private BackupSummary put(String name, byte[] bytes) {
        return Put.run(
                new Put.Options(settings(), name, Optional.empty(), List.of(), new ByteArrayInputStream(bytes)),
                Job.silent());
    }

    private byte[] get(String name, String... files) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        Get.run(
                new Get.Options(settings(), name, Optional.empty(), List.of(files), Optional.empty(), out),
                Job.silent());
        return out.toByteArray();
    }

    private Get.Result extract(String name, Path into, String... files) {
        return Get.run(
                new Get.Options(
                        settings(),
                        name,
                        Optional.empty(),
                        List.of(files),
                        Optional.of(into),
                        OutputStream.nullOutputStream()),
                Job.silent());
    }

    private void delete(String name) {
        Delete.run(new Delete.Options(settings(), name), Job.silent());
    }
}
