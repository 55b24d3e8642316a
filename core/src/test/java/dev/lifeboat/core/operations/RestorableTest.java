package dev.lifeboat.core.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.operations.drill.Drill;
import dev.lifeboat.core.recovery.RecoveryPoint;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.Proofs;
import dev.lifeboat.core.repository.Repository;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a restore or a drill settles before it needs a server. */
class RestorableTest {
    @TempDir
    Path path;

    @Test
    void latestForADataDirectoryPassesOverPlainStreams() {
        FolderRepository folder = new FolderRepository(path);
        folder.add("database", "a", 2);
        folder.addStream("config", "a", 1);
        try (Repository repository = folder.open(Job.silent())) {
            RecoveryPoint point =
                    RecoveryPoint.resolve(repository, "latest", Optional.empty(), Optional.empty(), true, Job.silent());
            assertThat(point.backup().name()).isEqualTo("database");
        }
    }

    @Test
    void aMistypedWorkFolderIsNotHeldAgainstTheBackup() {
        FolderRepository folder = new FolderRepository(path);
        Manifest backup = folder.add("b", "a", 1);
        Drill.Options options = new Drill.Options(
                folder.settings(),
                "b",
                Optional.empty(),
                Optional.empty(),
                path.resolve("typo"),
                Optional.empty(),
                List.of(),
                List.of(),
                List.of(),
                Optional.empty(),
                true);

        Failure failure = catchThrowableOfType(Failure.class, () -> Drill.run(options, Job.silent()));

        try (Repository repository = folder.open(Job.silent())) {
            assertThat(Proofs.of(repository, backup).failed()).isNull();
        }
        assertThat(failure.kind()).isEqualTo(Failure.Kind.USAGE);
        assertThat(failure.remedy()).contains("--work-dir");
    }
}
