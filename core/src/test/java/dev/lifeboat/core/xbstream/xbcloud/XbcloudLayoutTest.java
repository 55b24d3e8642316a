package dev.lifeboat.core.xbstream.xbcloud;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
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
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.io.SequenceInputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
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
        assertFails("rename of a", () -> put("b", out -> out.file("a", TEXT).rename("a", "c")));
        assertFails("delete of a", () -> put("b", out -> out.file("a", TEXT).delete("a")));
        assertFails(
                "rewrite of a",
                () -> put("b", out -> out.file("a", TEXT).rewrite("a", TEXT).end("a")));
        assertFails("the path '../a'", () -> put("b", out -> out.file("../a", TEXT)));
        assertFails("empty", () -> put("b", out -> {}));
        assertFails("before the end of a", () -> put("b", out -> out.data("a", 0, TEXT)));
        assertFails("xtrabackup_info", () -> put("b", out -> out.file("ibdata1", TEXT)));
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void aBackupIsIncompleteUntilItsLastObjectIsStored() {
        List<Boolean> complete = new ArrayList<>();
        byte[] bytes = stream(out -> out.file("db/a", TEXT).file("db/b", TEXT).file("db/c", TEXT));
        List<String> order = new CopyOnWriteArrayList<>();
        new XbcloudWriter(transfer, "b", stored -> order.add(stored.key()), job).write(new ByteArrayInputStream(bytes));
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
        putWithoutSidecar(
                "b",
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
        delete("b", "xtrabackup_info.xbcrypt");
        assertFails("b/xtrabackup_info", () -> get("b"));
    }

    @Test
    void theSidecarShowsAMissingFileAndASwappedObject() {
        put("b", out -> out.file("a", TEXT).file("c", TEXT).file("d", TEXT));
        delete("b", "d");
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
        putWithoutSidecar(
                "b",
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
        put("b", out -> out.file("db/a", TEXT));
        put("b/later", out -> out.file("db/a", TEXT).file("top", TEXT));

        assertThat(get("b")).isEqualTo(stream(out -> out.file("db/a", TEXT)));
        delete("b");
        assertThat(XbcloudBackup.find(transfer, "b")).isEmpty();
        assertThat(transfer.find("b.md5")).isEmpty();
        assertThat(find("b/later").verify(object -> {})).isEmpty();
    }

    @Test
    void aSidecarLeftByAnEarlierBackupIsReplaced() {
        transfer.put("b.md5", (Md5.of(TEXT) + "  gone" + ZERO + "\n").getBytes(StandardCharsets.UTF_8));
        put("b", out -> out.file("a", TEXT));
        assertThat(find("b").verify(object -> {})).isEmpty();
    }

    @Test
    void ofPutsThatStartTogetherExactlyOneWins() {
        for (int round = 0; round < 10; round++) {
            String name = "b" + round;
            CyclicBarrier start = new CyclicBarrier(3);
            Map<String, FutureTask<Void>> puts = new TreeMap<>();
            for (String file : List.of("x", "y", "z")) {
                puts.put(file, new FutureTask<>(() -> {
                    start.await();
                    put(
                            name,
                            out -> out.file("same", file.getBytes(StandardCharsets.UTF_8))
                                    .file(file, TEXT));
                    return null;
                }));
            }
            puts.values().forEach(put -> new Thread(put).start());
            List<String> winners = puts.keySet().stream()
                    .filter(file -> catchThrowable(puts.get(file)::get) == null)
                    .toList();

            assertThat(winners).hasSize(1);
            assertThat(find(name).paths()).containsExactly("same", winners.get(0));
            assertThat(find(name).verify(object -> {})).isEmpty();
            assertThat(transfer.list(name + "/")).hasSize(4);
        }
    }

    @Test
    void aCutPutTakesBackNothingOfAnother() {
        Runnable other = () -> put("b", out -> out.file("a", TEXT));
        assertFails("already exists", () -> putPausing("b", out -> {}, other, out -> out.data("a", 0, new byte[3])));
        assertThat(get("b")).isEqualTo(stream(out -> out.file("a", TEXT)));
    }

    @Test
    void aPutThatWasDeletedFailsAndLeavesItsSuccessorAlone() {
        Runnable replace = () -> {
            delete("b");
            put("b", out -> out.file("a", TEXT).file("c", TEXT));
        };
        assertFails(
                "deleted or replaced",
                () -> putPausing(
                        "b",
                        out -> out.data("a", 0, new byte[3]),
                        replace,
                        out -> out.end("a").file("c", new byte[10])));
        assertThat(get("b")).isEqualTo(stream(out -> out.file("a", TEXT).file("c", TEXT)));
    }

    @Test
    void aPutNoticesAnObjectThatAnotherProgramDeleted() {
        assertFails(
                "deleted or replaced",
                () -> putPausing(
                        "b", out -> out.data("a", 0, TEXT), () -> transfer.delete("b/a" + ZERO), out -> out.end("a")));
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void deletingAParentPrefixLeavesAnUploadAlone() {
        transfer.put("mysql/by-percona/ibdata1" + ZERO, stream(out -> out.data("ibdata1", 0, TEXT)));
        putPausing(
                "mysql/wed",
                out -> out.data("a", 0, TEXT),
                () -> assertThat(delete("mysql")).isZero(),
                out -> out.end("a"));

        assertThat(get("mysql/wed")).isEqualTo(stream(out -> out.file("a", TEXT)));
        assertThat(delete("mysql/by-percona")).isOne();
    }

    @Test
    void anObjectFarTooLargeIsNamedWithoutBeingRead() throws IOException {
        put("b", out -> out.file("a", TEXT).file("large", new byte[33 * Units.MIB]));
        assertThat(find("b").verify(object -> {})).isEmpty();
        for (String key : List.of("b/a" + ZERO, "b.md5")) {
            // Sparse, and more than an array can hold.
            try (RandomAccessFile file =
                    new RandomAccessFile(folder.resolve(key).toFile(), "rw")) {
                file.setLength(100 * Units.GIB);
            }
            assertFails(key, () -> get("b"));
            assertThat(find("b").verify(object -> {}))
                    .extracting(XbcloudBackup.Fault::key)
                    .contains(key);
        }
        delete("b");
        assertThat(folder).isEmptyDirectory();
    }

    private void put(String name, Consumer<FrameWriter> frames) {
        new XbcloudWriter(transfer, name, stored -> {}, job).write(new ByteArrayInputStream(stream(frames)));
    }

    private void putWithoutSidecar(String name, Consumer<FrameWriter> frames) {
        put(name, frames);
        transfer.delete(Md5File.key(name));
    }

    /** Runs {@code meanwhile} once the frame of {@code before}, if it has one, is stored. A minute then seems to pass. */
    private void putPausing(
            String name, Consumer<FrameWriter> before, Runnable meanwhile, Consumer<FrameWriter> after) {
        byte[] head = stream(before);
        Semaphore stored = new Semaphore(head.length == 0 ? 1 : 0);
        AtomicReference<Instant> now = new AtomicReference<>(Instant.now());
        InputStream pause = new InputStream() {
            @Override
            public int read() {
                stored.acquireUninterruptibly();
                meanwhile.run();
                now.set(now.get().plusSeconds(60));
                return -1;
            }

            @Override
            public int read(byte[] bytes, int start, int length) {
                return read();
            }
        };
        InstantSource time = now::get;
        new XbcloudWriter(
                        transfer, name, object -> stored.release(), new Job(event -> {}, time.withZone(ZoneOffset.UTC)))
                .write(new SequenceInputStream(Collections.enumeration(
                        List.of(new ByteArrayInputStream(head), pause, new ByteArrayInputStream(stream(after))))));
    }

    private int delete(String name, String... paths) {
        return XbcloudBackup.delete(transfer, name, transfer.list(name + "/"), List.of(paths), job);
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
