package dev.lifeboat.core.xbcloud;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.storage.Md5;
import dev.lifeboat.core.storage.ObjectInfo;
import dev.lifeboat.core.storage.StorageSettings;
import dev.lifeboat.core.transfer.Transfer;
import dev.lifeboat.core.transfer.TransferSettings;
import dev.lifeboat.core.xbstream.Frame.Extent;
import dev.lifeboat.core.xbstream.FrameWriter;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class XbcloudLayoutTest {
    private static final byte[] TEXT = "0123456789".getBytes(StandardCharsets.UTF_8);
    private static final String ZERO = ".00000000000000000000";
    private static final String ONE = ".00000000000000000001";
    private static final String TWO = ".00000000000000000002";

    private final Job job = Job.silent();
    private Path folder;
    private Transfer transfer;

    @BeforeEach
    void open(@TempDir Path temporary) {
        folder = temporary;
        transfer = Transfer.open(StorageSettings.of(folder.toString()), TransferSettings.DEFAULTS, job);
    }

    @AfterEach
    void close() {
        transfer.close();
    }

    @Test
    void eachFrameIsOneObjectAndComesBackInFileOrder() {
        List<Extent> holes = List.of(new Extent(100, 10));
        put(
                "b",
                true,
                out -> out.sparse("db/a", 0, holes, TEXT)
                        .data("log", 0, TEXT)
                        .data("db/a", 110, TEXT)
                        .seek("log", 0)
                        .data("log", 0, TEXT)
                        .end("log")
                        .end("db/a")
                        .end("empty"));

        assertThat(transfer.list("b/db"))
                .extracting(ObjectInfo::key)
                .containsExactly("b/db/a" + ZERO, "b/db/a" + ONE, "b/db/a" + TWO);
        assertThat(transfer.get("b/log" + ONE)).isEqualTo(stream(out -> out.seek("log", 0)));
        assertThat(new String(transfer.get("b.md5"), StandardCharsets.UTF_8).lines())
                .hasSize(8)
                .contains(Md5.of(stream(out -> out.end("empty"))) + "  empty" + ZERO);
        assertThat(get("b"))
                .isEqualTo(stream(out -> out.sparse("db/a", 0, holes, TEXT)
                        .data("db/a", 110, TEXT)
                        .end("db/a")
                        .end("empty")
                        .data("log", 0, TEXT)
                        .seek("log", 0)
                        .data("log", 0, TEXT)
                        .end("log")));
        assertThat(get("b", "empty")).isEqualTo(stream(out -> out.end("empty")));
        assertFails("no file db", () -> get("b", "db"));
        assertThat(find("b").verify(object -> {})).isEmpty();
    }

    @Test
    void whatTheLayoutCannotHoldIsRefusedAndLeavesNothing() {
        assertFails(
                "rename of a", () -> put("b", true, out -> out.file("a", TEXT).rename("a", "c")));
        assertFails(
                "delete of a", () -> put("b", true, out -> out.file("a", TEXT).delete("a")));
        assertFails(
                "rewrite of a",
                () -> put(
                        "b", true, out -> out.file("a", TEXT).rewrite("a", TEXT).end("a")));
        assertFails("the path '../a'", () -> put("b", true, out -> out.file("../a", TEXT)));
        assertFails("empty", () -> put("b", true, out -> {}));
        assertFails("before the end of a", () -> put("b", true, out -> out.data("a", 0, TEXT)));
        assertFails("xtrabackup_info", () -> put("b", true, out -> out.file("ibdata1", TEXT)));
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void aBackupIsIncompleteUntilItsLastObjectIsStored() {
        List<Boolean> complete = new ArrayList<>();
        byte[] bytes = stream(out -> out.file("db/a", TEXT).file("db/b", TEXT).file("db/c", TEXT));
        List<String> order = new CopyOnWriteArrayList<>();
        new XbcloudWriter(transfer, "b", stored -> order.add(stored.key()))
                .write(new ByteArrayInputStream(bytes), false, job);
        List<ObjectInfo> objects = transfer.list("b/");
        for (int count = 5; count <= 6; count++) {
            List<String> stored = order.subList(0, count);
            complete.add(XbcloudBackup.of(
                            transfer,
                            "b",
                            objects.stream()
                                    .filter(object -> stored.contains(object.key()))
                                    .toList())
                    .orElseThrow()
                    .isComplete());
        }
        assertThat(order).last().isEqualTo("b/db/a" + ONE);
        assertThat(complete).containsExactly(false, true);
    }

    @Test
    void anyMissingObjectIsNoticedWithoutASidecar() throws IOException {
        put(
                "b",
                false,
                out -> out.data("ibdata1", 0, TEXT)
                        .data("ibdata1", 10, TEXT)
                        .end("ibdata1")
                        .file("xtrabackup_checkpoints", TEXT)
                        .file("xtrabackup_info.xbcrypt", TEXT));
        assertThat(find("b").isComplete()).isTrue();
        for (ObjectInfo object : transfer.list("b/")) {
            byte[] bytes = transfer.get(object.key());
            Files.delete(folder.resolve(object.key()));
            assertThat(find("b").isComplete()).isFalse();
            assertFails(object.key() + " is missing", () -> get("b"));
            transfer.put(object.key(), bytes);
        }
        find("b").delete(List.of("xtrabackup_info.xbcrypt"), job);
        assertFails("b/xtrabackup_info", () -> get("b"));
    }

    @Test
    void theSidecarShowsAMissingFileAndASwappedObject() {
        put("b", true, out -> out.file("a", TEXT).file("c", TEXT).file("d", TEXT));
        find("b").delete(List.of("d"), job);
        transfer.put("b/a" + ZERO, stream(out -> out.data("a", 0, new byte[10])));

        assertFails("b/d" + ZERO + " is missing", () -> get("b"));
        assertFails("b/a" + ZERO + " does not match its MD5", () -> get("b", "a"));
        assertThat(get("b", "c")).isEqualTo(stream(out -> out.file("c", TEXT)));
        assertThat(find("b").verify(object -> {}))
                .extracting(XbcloudBackup.Fault::key)
                .containsExactly("b/d" + ZERO, "b/d" + ONE, "b/a" + ZERO);
    }

    @Test
    void withoutASidecarTheFramesOwnChecksShowDamage() {
        put(
                "b",
                false,
                out -> out.data("a", 0, TEXT)
                        .data("a", 10, TEXT)
                        .end("a")
                        .file("c", TEXT)
                        .file("d", TEXT)
                        .file("e", TEXT));
        byte[] flipped = transfer.get("b/a" + ZERO);
        flipped[flipped.length - 1] ^= 1;
        transfer.put("b/a" + ZERO, flipped);
        transfer.put("b/c" + ZERO, Arrays.copyOf(transfer.get("b/c" + ZERO), 20));
        transfer.put("b/d" + ZERO, transfer.get("b/e" + ZERO));

        assertFails("CRC", () -> get("b"));
        assertThat(find("b").verify(object -> {}))
                .extracting(XbcloudBackup.Fault::key)
                .containsExactly("b/a" + ZERO, "b/c" + ZERO, "b/d" + ZERO);
    }

    @Test
    void aBackupUnderAnothersNameIsNeitherMergedNorDeleted() {
        put("b", true, out -> out.file("db/a", TEXT));
        put("b/later", true, out -> out.file("db/a", TEXT).file("top", TEXT));

        assertThat(get("b")).isEqualTo(stream(out -> out.file("db/a", TEXT)));
        find("b").delete(List.of(), job);
        assertThat(XbcloudBackup.find(transfer, "b")).isEmpty();
        assertThat(transfer.find("b.md5")).isEmpty();
        assertThat(find("b/later").verify(object -> {})).isEmpty();
    }

    @Test
    void aSidecarLeftByAnEarlierBackupIsReplaced() {
        transfer.put("b.md5", (Md5.of(TEXT) + "  gone" + ZERO + "\n").getBytes(StandardCharsets.UTF_8));
        put("b", false, out -> out.file("a", TEXT));
        assertThat(find("b").verify(object -> {})).isEmpty();
    }

    private void put(String name, boolean sidecar, Consumer<FrameWriter> frames) {
        new XbcloudWriter(transfer, name, stored -> {}).write(new ByteArrayInputStream(stream(frames)), sidecar, job);
    }

    private byte[] get(String name, String... paths) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        try {
            find(name).read(List.of(paths), out, object -> {});
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return out.toByteArray();
    }

    private XbcloudBackup find(String name) {
        return XbcloudBackup.find(transfer, name).orElseThrow();
    }

    private static byte[] stream(Consumer<FrameWriter> frames) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        frames.accept(new FrameWriter(out));
        return out.toByteArray();
    }

    private static void assertFails(String text, ThrowingCallable call) {
        assertThatThrownBy(call).isInstanceOf(Failure.class).hasMessageContaining(text);
    }
}
