package dev.lifeboat.core.source.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InputTest {
    private static final byte[] SCRIPT = IntStream.range(0, 1000)
            .mapToObj(i -> "INSERT INTO t VALUES (" + i * 7919 + ");\n")
            .collect(Collectors.joining())
            .getBytes(UTF_8);

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"gz", "zstd", "xz", "bzip2", "lz4-framed"})
    void expandsJoinedStreamsAndNoticesACut(String compressor) throws IOException {
        byte[] once = compress(compressor, SCRIPT);
        assertThat(contents(join(once, once)).values()).containsExactly(text(SCRIPT) + text(SCRIPT));
        assertFails(Failure.Kind.DAMAGED, () -> contents(Arrays.copyOf(once, once.length - 3)));
    }

    @Test
    void anArchiveOfOneFileIsThatFile() throws IOException {
        Map<String, byte[]> one = Map.of("./a/dump.sql.gz", compress("gz", SCRIPT), "__MACOSX/._dump", new byte[9]);
        for (byte[] archive : List.of(tar(one), zip(one), compress("zstd", tar(one)), zip(Map.of("x", tar(one))))) {
            assertThat(contents(archive)).isEqualTo(Map.of("dump.sql", text(SCRIPT)));
        }
    }

    @Test
    void anArchiveOfSeveralIsAFolder() throws IOException {
        Map<String, byte[]> two = Map.of("dump/t.sql", SCRIPT, "dump/t.txt", new byte[] {'1'});
        for (byte[] archive : List.of(tar(two), zip(two), compress("gz", tar(two)))) {
            assertThat(contents(archive)).isEqualTo(Map.of("t.sql", text(SCRIPT), "t.txt", "1"));
        }
    }

    @Test
    void noticesDamagedArchives() throws IOException {
        byte[] tar = tar(Map.of("a", new byte[512], "b", new byte[512]));
        byte[] zip = zip(Map.of("a", SCRIPT));
        byte[] wrongCrc = zip.clone();
        wrongCrc[zip.length - 22 - 47 + 16] ^= 1;
        for (byte[] bad : List.of(Arrays.copyOf(tar, 1024), Arrays.copyOf(zip, zip.length / 2), wrongCrc)) {
            assertFails(Failure.Kind.DAMAGED, () -> read(file(bad)));
            assertFails(Failure.Kind.DAMAGED, () -> read(pipe(bad)));
        }
    }

    @Test
    void refusesDeepNesting() throws IOException {
        byte[] archives = SCRIPT;
        byte[] layers = SCRIPT;
        for (int i = 0; i < 5; i++) {
            archives = zip(Map.of("a", archives));
            layers = compress("gz", layers);
        }
        for (byte[] deep : List.of(archives, layers)) {
            assertFails(Failure.Kind.REFUSED, () -> contents(deep));
        }
    }

    @Test
    void readsNothingOutsideTheFolder() throws IOException {
        Path dump = Files.createDirectories(folder.resolve("dump/sub")).getParent();
        Path outside = Files.write(folder.resolve("outside.sql"), SCRIPT);
        Files.write(dump.resolve("sub/in.sql"), SCRIPT);
        Files.createSymbolicLink(dump.resolve("link.sql"), outside);
        try (Input input = Input.open(dump, Job.silent())) {
            assertThat(input.find("./x/../sub/in.sql")).isPresent();
            assertThat(input.find("../outside.sql")).isEmpty();
            assertThat(input.find(outside.toString())).isEmpty();
            assertFails(Failure.Kind.REFUSED, () -> input.files().get(0).head());
        }
    }

    /** The same from a file and from a pipe. */
    private Map<String, String> contents(byte[] bytes) throws IOException {
        Map<String, String> fromFile = read(file(bytes));
        assertThat(read(pipe(bytes))).isEqualTo(fromFile);
        return fromFile;
    }

    private Input file(byte[] bytes) throws IOException {
        return Input.open(Files.write(folder.resolve("input"), bytes), Job.silent());
    }

    private static Input pipe(byte[] bytes) {
        return Input.open("input", new ByteArrayInputStream(bytes), Job.silent());
    }

    private static Map<String, String> read(Input input) {
        try (input) {
            return input.files().stream()
                    .collect(Collectors.toMap(DumpFile::plainName, file -> text(file.read(1 << 20))));
        }
    }

    private static void assertFails(Failure.Kind kind, ThrowingCallable action) {
        assertThatThrownBy(action)
                .isInstanceOfSatisfying(
                        Failure.class, failure -> assertThat(failure.kind()).isEqualTo(kind));
    }

    private static String text(byte[] bytes) {
        return new String(bytes, UTF_8);
    }

    private static byte[] join(byte[] first, byte[] second) {
        byte[] both = Arrays.copyOf(first, first.length + second.length);
        System.arraycopy(second, 0, both, first.length, second.length);
        return both;
    }

    private static byte[] compress(String compressor, byte[] bytes) throws IOException {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream out = new CompressorStreamFactory().createCompressorOutputStream(compressor, packed)) {
            out.write(bytes);
        }
        return packed.toByteArray();
    }

    private static byte[] tar(Map<String, byte[]> files) throws IOException {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (TarArchiveOutputStream out = new TarArchiveOutputStream(packed)) {
            for (Map.Entry<String, byte[]> file : new TreeMap<>(files).entrySet()) {
                TarArchiveEntry entry = new TarArchiveEntry(file.getKey());
                entry.setSize(file.getValue().length);
                out.putArchiveEntry(entry);
                out.write(file.getValue());
                out.closeArchiveEntry();
            }
        }
        return packed.toByteArray();
    }

    private static byte[] zip(Map<String, byte[]> files) throws IOException {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (ZipOutputStream out = new ZipOutputStream(packed)) {
            for (Map.Entry<String, byte[]> file : new TreeMap<>(files).entrySet()) {
                out.putNextEntry(new ZipEntry(file.getKey()));
                out.write(file.getValue());
            }
        }
        return packed.toByteArray();
    }
}
