package dev.lifeboat.core.xbstream;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.luben.zstd.Zstd;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.xbstream.Frame.Extent;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.CRC32;
import net.jpountz.lz4.LZ4FrameOutputStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class XbstreamTest {
    private static final byte[] ABC = "abc".getBytes(UTF_8);

    @TempDir
    Path folder;

    @Property(tries = 200, seed = "1")
    void piecesOfAnySizeGiveTheSameFiles(@ForAll long seed) {
        RandomStream stream = new RandomStream(seed);
        byte[] bytes = stream.bytes();
        StreamChecker checker = new StreamChecker();
        FrameReader reader = new FrameReader(checker);
        Random random = new Random(seed);
        for (int at = 0, count; at < bytes.length; at += count) {
            count = Math.min(bytes.length - at, 1 + random.nextInt(40));
            reader.feed(ByteBuffer.wrap(bytes, at, count));
        }
        reader.finish();
        Map<String, Long> sizes = new HashMap<>();
        stream.files.forEach((path, content) -> sizes.put(path, (long) content.length));
        assertThat(checker.finish().files().stream().collect(Collectors.toMap(StreamFile::path, StreamFile::size)))
                .isEqualTo(sizes);
    }

    @Property(tries = 4, seed = "2")
    void aCutIsNoticedUnlessNoFileIsOpen(@ForAll long seed) {
        RandomStream stream = new RandomStream(seed);
        byte[] bytes = stream.bytes();
        for (int length = 0; length < bytes.length; length++) {
            byte[] cut = Arrays.copyOf(bytes, length);
            if (length == 0 || !stream.quietPoints.contains(length)) {
                assertDamaged("The xbstream is", () -> check(cut));
            }
        }
    }

    @Property(tries = 500, seed = "3")
    void aChangedByteIsDamageOrHarmlessButNeverACrash(@ForAll long seed) {
        byte[] bytes = new RandomStream(seed).bytes();
        Random random = new Random(seed);
        bytes[random.nextInt(bytes.length)] ^= (byte) (1 + random.nextInt(255));
        try {
            assertThat(check(bytes).files()).allMatch(file -> file.size() >= 0);
        } catch (Failure failure) {
            assertThat(failure.kind()).isEqualTo(Failure.Kind.DAMAGED);
        }
    }

    @Test
    void everyChangedByteOfPayloadMapOrCrcIsNoticed() {
        byte[] good = stream(
                frames -> frames.sparse("f", 0, List.of(new Extent(7, 3)), ABC).end("f"));
        for (int at = 35; at < 50; at++) {
            byte[] bad = good.clone();
            bad[at] ^= 4;
            assertDamaged("frame of f", () -> check(bad));
        }
    }

    /** Laid out by hand, so that the reader is not judged by our own writer alone. */
    @Test
    void aPerconaSparseFrameKeepsItsHoles() throws Exception {
        long hole = 3_000_000_000L;
        ByteBuffer checked = ByteBuffer.allocate(27).order(LITTLE_ENDIAN);
        checked.putInt(0)
                .putInt(1)
                .putInt((int) hole)
                .putInt(2)
                .putInt((int) hole)
                .putInt(0)
                .put(ABC)
                .flip();
        CRC32 crc = new CRC32();
        crc.update(checked.duplicate());
        ByteBuffer frame = ByteBuffer.allocate(66).order(LITTLE_ENDIAN);
        frame.put("XBSTCK01\0S".getBytes(US_ASCII)).putInt(1).put((byte) 't');
        frame.putInt(3).putLong(3).putLong(0).putInt((int) crc.getValue()).put(checked);

        extract(join(frame.array(), stream(frames -> frames.end("t"))));

        try (RandomAccessFile file = new RandomAccessFile(folder.resolve("t").toFile(), "r")) {
            assertThat(file.length()).isEqualTo(2 * hole + 3);
            assertThat(file.read()).isEqualTo('a');
            file.seek(hole);
            assertThat(List.of(file.read(), file.read(), file.read(), file.read()))
                    .containsExactly(0, (int) 'b', (int) 'c', 0);
        }
        Process du = new ProcessBuilder("du", "-sk", folder.toString()).start();
        String kibibytes = new String(du.getInputStream().readAllBytes(), UTF_8).replaceFirst("(?s)\\s.*", "");
        assertThat(Long.parseLong(kibibytes)).isLessThan(100_000);
    }

    @Test
    void aFrameLargerThanAnyArrayPassesThrough() {
        ByteBuffer zeros = ByteBuffer.allocate(Units.MIB);
        CRC32 crc = new CRC32();
        IntStream.range(0, 2100).forEach(i -> crc.update(zeros.duplicate()));
        ByteBuffer header = ByteBuffer.wrap(stream(frames -> frames.data("f", 0, new byte[0])))
                .order(LITTLE_ENDIAN);
        StreamChecker checker = new StreamChecker();
        FrameReader reader = new FrameReader(checker);
        reader.feed(header.putLong(15, 2100L * Units.MIB).putInt(31, (int) crc.getValue()));
        IntStream.range(0, 2100).forEach(i -> reader.feed(zeros));
        reader.feed(ByteBuffer.wrap(stream(frames -> frames.end("f"))));
        assertThat(checker.finish().files().get(0).size()).isEqualTo(2100L * Units.MIB);
    }

    @Test
    void framesThatDoNotAddUpAreDamage() {
        assertDamaged(
                "offset 4, not 3",
                () -> check(stream(frames -> frames.data("f", 0, ABC).data("f", 4, ABC))));
        assertDamaged(
                "f twice", () -> check(stream(frames -> frames.file("f", ABC).file("f", ABC))));
        assertDamaged(
                "renames f before",
                () -> check(stream(frames -> frames.data("f", 0, ABC).rename("f", "g"))));
    }

    @Test
    void theFramesShowWhichTablesDdlHasLostOrMixedUp() {
        byte[] bytes = stream(frames -> {
            List.of("old", "left", "right", "again").forEach(table -> frames.file("db/" + table + ".MYD", ABC));
            List.of("young", "left", "right", "again", "missed")
                    .forEach(table -> frames.file("db/" + table + ".frm", ABC));
            frames.rename("db/old.MYD", "db/young.MYD")
                    .rename("db/unsent.MYD", "db/missed.MYD")
                    .rename("db/left.MYD", "db/aside.MYD")
                    .rename("db/right.MYD", "db/left.MYD")
                    .rename("db/aside.MYD", "db/right.MYD")
                    .delete("db/again.MYD")
                    .delete("db/again.frm")
                    .delete("db/dropped.frm");
        });

        assertThat(check(bytes).unsoundTables()).containsOnlyKeys("db/left", "db/right", "db/again", "db/missed");
    }

    @Test
    void aRenameOfAFileThatWasNeverSentChangesNothing() {
        assertThat(extract(stream(frames -> frames.file("g", ABC).rename("f", "g"))))
                .containsExactly(folder.resolve("g"));
        assertThat(folder.resolve("g")).hasBinaryContent(ABC);
        assertDamaged(
                "deletes f before",
                () -> check(stream(frames -> frames.data("f", 0, ABC).delete("f"))));
        assertDamaged("512 bytes", () -> check(stream(frames -> frames.end("x".repeat(512)))));
        assertDamaged("other bytes", () -> check(join(stream(frames -> frames.end("f")), new byte[20])));
    }

    @Test
    void anUnknownFrameIsSkippedOnlyIfItSaysThatItMayBe() {
        byte[] bytes = stream(frames -> frames.data("new", 0, ABC).file("f", ABC));
        bytes[9] = 'Z';
        assertDamaged("unknown type", () -> check(bytes));
        bytes[8] = 1;
        assertThat(extract(bytes)).containsExactly(folder.resolve("f"));
    }

    @ParameterizedTest
    @CsvSource({
        "aria_log_control, xtrabackup_checkpoints xtrabackup_info",
        "ibdata1 xtrabackup_checkpoints, xtrabackup_info",
        "ibdata1.delta mariadb_backup_checkpoints mariadb_backup_info, ''",
        "mysql.ibd.zst xtrabackup_checkpoints xtrabackup_info.zst, xtrabackup_tablespaces",
        "mysql.ibd.lz4.xbcrypt xtrabackup_checkpoints xtrabackup_info.lz4.xbcrypt xtrabackup_tablespaces.qp, ''",
        "mysql/gtid_slave_pos.ibd mysql/db.MAI, xtrabackup_checkpoints xtrabackup_info",
        "shop/a.ibd.zst shop/b.ibd.meta shop/b.ibd.delta, xtrabackup_checkpoints xtrabackup_info",
        "shop/a.ibd shop/a.cfg, ''",
        "sst_info, ''"
    })
    void aBackupNeedsItsClosingFiles(String paths, String missing) {
        assertThat(String.join(" ", StreamContents.missingClosingFiles(List.of(paths.split(" ")))))
                .isEqualTo(missing);
    }

    @Test
    void membersOfSeveralCompressedFramesAreExpanded() throws IOException {
        ByteArrayOutputStream lz4 = new ByteArrayOutputStream();
        try (OutputStream out = new LZ4FrameOutputStream(lz4)) {
            out.write(ABC);
        }
        byte[] position = "binlog.000002\t157\ta:1-5,\nb:1\n".getBytes(UTF_8);
        byte[] bytes = stream(frames -> frames.file("a.ibd.zst", join(Zstd.compress(ABC), Zstd.compress(ABC)))
                .file("b.ibd.lz4", join(lz4.toByteArray(), lz4.toByteArray()))
                .end("empty.zst")
                .file("xtrabackup_binlog_info.zst", Zstd.compress(position)));

        assertThat(extract(bytes)).hasSize(4);
        assertThat(folder.resolve("a.ibd")).hasContent("abcabc");
        assertThat(folder.resolve("b.ibd")).hasContent("abcabc");
        assertThat(folder.resolve("empty")).isEmptyFile();
        assertThat(check(bytes).info().binlog()).contains(new BackupInfo.Binlog("binlog.000002", 157, "a:1-5,b:1"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"db/t.zst", "db/t.lz4", "db/t.qp"})
    void aMemberThatDoesNotExpandIsDamageAndLeavesNothing(String path) {
        byte[] cut = Arrays.copyOf(Zstd.compress(new byte[1000]), 12);
        assertDamaged(
                path, () -> extract(stream(frames -> frames.file("ok", ABC).file(path, cut))));
        assertThat(folder).isEmptyDirectory();
    }

    @ParameterizedTest
    @ValueSource(strings = {"../kept", "d/../../kept", "ABSOLUTE", "//x", ".", "x\0y"})
    void noFrameReachesOutsideTheFolder(String spelling) throws IOException {
        Path kept = Files.writeString(folder.resolve("kept"), "mine");
        String path = spelling.equals("ABSOLUTE") ? kept.toString() : spelling;
        Path inside = folder.resolve("inside");
        List<Consumer<FrameWriter>> ways = List.of(
                frames -> frames.file(path, ABC),
                frames -> frames.rewrite(path, ABC),
                frames -> frames.delete(path),
                frames -> frames.file("f", ABC).rename("f", path));
        for (Consumer<FrameWriter> way : ways) {
            assertDamaged("inside the folder", () -> extract(stream(way), inside));
            assertThat(kept).hasContent("mine");
            assertThat(inside).doesNotExist();
        }
    }

    @Test
    void whatWasInTheFolderIsNeitherReplacedNorFollowed() throws IOException {
        Path inside = Files.createDirectory(folder.resolve("inside"));
        Path kept = Files.writeString(inside.resolve("kept"), "mine");
        Files.createSymbolicLink(inside.resolve("link"), folder);
        List<Consumer<FrameWriter>> ways = List.of(
                frames -> frames.file("link/new", ABC),
                frames -> frames.rewrite("kept", ABC),
                frames -> frames.file("f", ABC).rename("f", "kept"),
                frames -> frames.file("kept.zst", Zstd.compress(ABC)));
        for (Consumer<FrameWriter> way : ways) {
            assertThatThrownBy(() -> extract(stream(way), inside)).hasMessageContaining("is in the way");
        }
        extract(stream(frames -> frames.delete("kept")), inside);
        assertThat(kept).hasContent("mine");
        assertThat(folder.resolve("new")).doesNotExist();
    }

    private List<Path> extract(byte[] bytes) {
        return extract(bytes, folder);
    }

    private static List<Path> extract(byte[] bytes, Path into) {
        try (Extractor extractor = new Extractor(into, List.of(), Job.silent())) {
            new FrameReader(new StreamChecker().andThen(extractor)).feed(ByteBuffer.wrap(bytes));
            return extractor.finish();
        }
    }

    private static StreamContents check(byte[] bytes) {
        StreamChecker checker = new StreamChecker();
        FrameReader reader = new FrameReader(checker);
        reader.feed(ByteBuffer.wrap(bytes));
        reader.finish();
        return checker.finish();
    }

    private static byte[] stream(Consumer<FrameWriter> frames) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        frames.accept(new FrameWriter(bytes));
        return bytes.toByteArray();
    }

    private static byte[] join(byte[] first, byte[] second) {
        return ByteBuffer.allocate(first.length + second.length)
                .put(first)
                .put(second)
                .array();
    }

    private static void assertDamaged(String text, ThrowingCallable action) {
        assertThatThrownBy(action)
                .hasMessageContaining(text)
                .isInstanceOfSatisfying(
                        Failure.class, failure -> assertThat(failure.kind()).isEqualTo(Failure.Kind.DAMAGED));
    }
}
