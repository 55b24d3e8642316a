package dev.lifeboat.it.repository;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lifeboat.core.repository.Layout;
import dev.lifeboat.core.storage.Md5;
import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Repo;
import dev.lifeboat.it.fixture.Result;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An object that is far larger than it can be is damage, and is not read until the memory is full. */
class OversizedObjectsIT {
    private static final long HUGE = 600L << 20;

    private final Repo repo = Repo.folder();

    @BeforeEach
    void storeABackup() {
        Lifeboat.succeed("put", repo, "b", "--", "echo", "rows");
    }

    @ParameterizedTest
    @ValueSource(strings = {"b.manifest.json", "b.md5", "b/stream/00000001.zst"})
    void itIsNamedAndCanBeDeleted(String key) throws IOException {
        inflate(key);

        assertThat(inSmallHeap("get", "b").expectExit(4).stderr()).contains(key);
        assertThat(inSmallHeap("verify", "b").expectExit(4).stderr()).contains(key);
        inSmallHeap("list").expectExit(0);
        inSmallHeap("delete", "b").expectExit(0);
        assertThat(repo.path()).isEmptyDirectory();
    }

    @Test
    void soIsTheClaimOfAFailedBackup() throws IOException {
        Files.delete(repo.path().resolve("b.manifest.json"));
        inflate("b/started.json");
        Files.setLastModifiedTime(repo.path().resolve("b/started.json"), FileTime.fromMillis(0));

        assertThat(inSmallHeap("get", "b").expectExit(4).stderr()).contains("b/started.json");
        inSmallHeap("delete", "b").expectExit(0);
        assertThat(repo.path()).isEmptyDirectory();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void soIsAChunkThatExpandsTooFar(boolean ofReleaseOne) throws IOException {
        Path chunk = repo.path().resolve("b/stream/00000001.zst");
        Command.shell("head -c \"$1\" /dev/zero | zstd -q -f -o \"$2\"")
                .with(HUGE, chunk)
                .succeed();
        byte[] sidecar = (Md5.of(Files.readAllBytes(chunk)) + "  stream/00000001.zst\n").getBytes(UTF_8);
        Files.write(repo.path().resolve("b.md5"), sidecar);
        File file = repo.path().resolve("b.manifest.json").toFile();
        ObjectNode manifest = (ObjectNode) new ObjectMapper().readTree(file);
        manifest.put("sidecarSha256", Layout.sha256(sidecar)).put("storedBytes", Files.size(chunk));
        if (ofReleaseOne) {
            manifest.remove("largestObject");
        }
        new ObjectMapper().writeValue(file, manifest);

        assertThat(inSmallHeap("get", "b").expectExit(4).stderr()).contains("00000001.zst", "expands to more");
        assertThat(inSmallHeap("verify", "b").expectExit(4).stderr()).contains("00000001.zst");
    }

    private void inflate(String key) throws IOException {
        try (RandomAccessFile file =
                new RandomAccessFile(repo.path().resolve(key).toFile(), "rw")) {
            file.setLength(HUGE);
        }
    }

    private Result inSmallHeap(String command, String... name) {
        return Lifeboat.command(command, repo, List.of(name))
                .javaOptions("-Xmx256m")
                .run();
    }
}
