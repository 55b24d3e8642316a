package dev.lifeboat.core.operations;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.logical.ParentChunks;
import dev.lifeboat.core.repository.BackupWriter;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.Repository;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ArchivedParentTest {
    @Test
    void noIncrementBuildsOnChunksThatALifecycleRuleHasArchived() {
        Job job = Job.silent();
        MemoryStorage bucket = new MemoryStorage(Instant::now);
        try (Repository repository = bucket.open((verb, key) -> {}, job);
                BackupWriter writer = repository.begin("full", "a", Manifest.Kind.LOGICAL)) {
            writer.write("tables/000001/000001.tsv", new byte[1]);
            writer.writeHashes(Map.of("selection", "", "chunks", List.of(), "cuts", List.of()), List.of());
            Manifest full = writer.commit(FolderRepository.source("db", job), FolderRepository.SERVER);
            assertThatCode(() -> ParentChunks.read(repository, full, Selection.all(), List.of()))
                    .doesNotThrowAnyException();

            bucket.archived.add("full/tables/000001/000001.tsv");

            assertThatThrownBy(() -> ParentChunks.read(repository, full, Selection.all(), List.of()))
                    .hasMessage("Backup full has chunks in an archive tier.");
        }
    }
}
