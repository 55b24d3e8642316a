package dev.lifeboat.gui.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.core.repository.StoredJson;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JobHistoryTest {
    @TempDir
    Path home;

    @Test
    void aJobThatWasKilledIsUnfinishedOnceItHadAJournal() throws IOException {
        Recipe recipe = Recipe.of(Recipe.Kind.RESTORE, List.of("x"));
        store(JobEntry.begin("early", Instant.ofEpochSecond(1)).withRecipe(recipe));
        store(JobEntry.begin("late", Instant.ofEpochSecond(2))
                .withRecipe(recipe)
                .withJournal("abc"));

        List<JobEntry> read = history().read();

        assertThat(read).extracting(JobEntry::state).containsExactly(JobEntry.State.UNFINISHED, JobEntry.State.STOPPED);
        assertThat(read.get(0).recipe()).contains(recipe);
        assertThat(read.get(0).journal()).contains("abc");
    }

    @Test
    void aGarbledFileIsNamedAndCostsNoOtherJob() throws IOException {
        Path good = store(JobEntry.begin("good", Instant.EPOCH));
        Files.writeString(good.resolveSibling("bad.json"), "{}");
        JobHistory history = history();

        assertThat(history.read()).extracting(JobEntry::title).containsExactly("good");
        assertThat(history.problem().orElseThrow()).hasMessageContaining("bad.json");
    }

    @Test
    void aJobTakesOverOnlyAnUnfinishedOneWithItsJournalOnItsServer() {
        JobEntry stopped =
                JobEntry.begin("Restore to a", Instant.EPOCH).withJournal("abc").afterRestart();
        JobEntry again = JobEntry.begin("Restore to a", Instant.EPOCH);

        assertThat(again.withJournal("abc").takesOver(stopped)).isTrue();
        assertThat(again.takesOver(stopped)).isFalse();
        assertThat(JobEntry.begin("Restore to b", Instant.EPOCH)
                        .withJournal("abc")
                        .takesOver(stopped))
                .isFalse();
    }

    @Test
    void onlyTheEndOfALongLogIsKept() {
        List<String> log = IntStream.range(0, 5000).mapToObj(Integer::toString).toList();

        assertThat(JobEntry.begin("t", Instant.EPOCH)
                        .with(JobEntry.Ending.NOT_YET, log)
                        .log())
                .hasSize(200)
                .endsWith("4999");
    }

    private JobHistory history() {
        return new JobHistory(new StateFolder(Map.of("XDG_STATE_HOME", home.toString())));
    }

    private Path store(JobEntry entry) throws IOException {
        return Files.write(
                Files.createDirectories(home.resolve("lifeboat/desktop/jobs")).resolve(entry.id() + ".json"),
                StoredJson.write(entry));
    }
}
