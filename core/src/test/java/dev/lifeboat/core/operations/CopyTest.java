package dev.lifeboat.core.operations;

import static dev.lifeboat.core.operations.FolderRepository.NOW;
import static dev.lifeboat.core.operations.FolderRepository.jobAt;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.lifeboat.core.config.Retention;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.operations.prune.Prune;
import dev.lifeboat.core.repository.EventLog;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.Proofs;
import dev.lifeboat.core.repository.Repository;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CopyTest {
    private FolderRepository source;
    private FolderRepository target;

    @BeforeEach
    void createRepositories(@TempDir Path folder) {
        source = new FolderRepository(folder.resolve("source"));
        target = new FolderRepository(folder.resolve("target"));
    }

    @Test
    void bringsParentsFirstAndProofsAndSendsNothingTwice() throws IOException {
        Manifest full = source.addFull("full", "a", 72);
        source.add("other", "b", 60);
        source.addIncrement("second", source.addIncrement("first", full, 48), 24);
        try (Repository repository = source.open(jobAt(NOW))) {
            repository.events().append(full, EventLog.PROVEN, Map.of());
            repository.events().append(full, Proofs.DISPROVEN, Map.of());
        }

        assertThat(copy("second").backups()).extracting(Copy.Copied::name).containsExactly("full", "first", "second");
        assertThat(target.states()).containsExactly("full complete", "first complete", "second complete");
        assertThat(target.manifestFile("second")).hasSameBinaryContentAs(source.manifestFile("second"));
        try (Repository repository = target.open(jobAt(NOW))) {
            assertThat(repository.events().last(full, EventLog.PROVEN)).isPresent();
            assertThat(Proofs.of(repository, full)).isEqualTo(new Proofs(null, NOW));
        }
        assertThat(copy(null).backups())
                .filteredOn(backup -> backup.copiedObjects() > 0)
                .extracting(Copy.Copied::name)
                .containsExactly("other");
    }

    @Test
    void resumesAndMendsAnInterruptedCopyWhichPruneLeavesAlone() throws IOException {
        source.add("monday", "a", 24);
        copy("monday");
        Files.delete(target.manifestFile("monday"));
        Files.delete(target.object("monday", 3));
        flipAByte(target.object("monday", 2));

        Prune.run(new Prune.Options(target.settings(), new Retention(1, 0, 0, 0, 0), null, null, false), jobAt(NOW));
        assertThat(target.states()).containsExactly("monday incomplete");
        Copy.Copied copied = copy("monday").backups().get(0);
        assertThat(copied.copiedObjects()).isEqualTo(2);
        assertThat(copied.alreadyThere()).isEqualTo(1);
        assertThat(target.object("monday", 2)).hasSameBinaryContentAs(source.object("monday", 2));
        assertThat(target.states()).containsExactly("monday complete");
    }

    @Test
    void damagedOriginalNeverBecomesACompleteCopy() throws IOException {
        source.add("monday", "a", 24);
        flipAByte(source.object("monday", 2));
        assertFails("monday", Failure.Kind.DAMAGED, "source/monday/schema/000002.sql.zst");
        assertThat(target.states()).containsExactly("monday incomplete");
    }

    @Test
    void damagedCopyDoesNotPassForDone() throws IOException {
        source.add("monday", "a", 24);
        copy("monday");
        flipAByte(target.object("monday", 1));
        assertFails("monday", Failure.Kind.DAMAGED, "target/monday/schema/000001.sql.zst");
    }

    @Test
    void clashOfNamesIsRefusedBeforeAnythingMoves() throws IOException {
        source.addIncrement("tuesday", source.add("monday", "a", 48), 24);
        target.add("tuesday", "a", 24);
        assertFails("tuesday", Failure.Kind.REFUSED, "Something else has the name tuesday");
        assertThat(target.states()).containsExactly("tuesday complete");
    }

    @Test
    void incrementWithoutItsParentIsNotCopied() throws IOException {
        source.addIncrement("tuesday", source.add("monday", "a", 48), 24);
        Files.delete(source.manifestFile("monday"));
        assertFails("tuesday", Failure.Kind.DAMAGED, "builds on monday");
    }

    @Test
    void linkToTheSourceIsNoSecondCopy() throws IOException {
        source.add("monday", "a", 24);
        Files.createSymbolicLink(target.path(), source.path());
        assertFails("monday", Failure.Kind.USAGE, "both the source and the target");
    }

    private void assertFails(String name, Failure.Kind kind, String problem) {
        Failure failure = catchThrowableOfType(Failure.class, () -> copy(name));
        assertThat(failure.kind()).isEqualTo(kind);
        assertThat(failure.problem()).contains(problem);
    }

    private Copy.Result copy(String name) {
        return Copy.run(new Copy.Options(source.settings(), target.settings(), name, null, true), jobAt(NOW));
    }

    private static void flipAByte(Path file) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        bytes[bytes.length / 2] ^= 1;
        Files.write(file, bytes);
    }
}
