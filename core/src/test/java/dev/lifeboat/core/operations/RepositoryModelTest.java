package dev.lifeboat.core.operations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.core.config.Retention;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.operations.prune.Prune;
import dev.lifeboat.core.repository.BackupEntry;
import dev.lifeboat.core.repository.Lineage;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.Repository;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RepositoryModelTest {
    private static final int HISTORIES = Integer.getInteger("histories", 2000);
    private static final int STEPS = 9;

    @Test
    void noHistoryLosesABackupThatIsNeeded() {
        Map<String, Integer> tally = new ConcurrentHashMap<>();
        RepositoryModel.Pruner prune = (repository, rules, job) ->
                Prune.run(repository, new Prune.Options(repository.settings(), rules, null, null, false), job);

        assertThat(violations(prune, tally).findFirst()).isEmpty();

        // A prune that deleted nothing would keep every promise.
        assertThat(tally).containsOnlyKeys("pruned", "died", "stood still", "held", "logical increment");
        assertThat(tally).allSatisfy((what, count) -> assertThat(count).as(what).isGreaterThan(HISTORIES / 4));
    }

    @Test
    void theRuleThatTheNewestOfASeriesWinsFailsTheModel() {
        assertThat(violations(RepositoryModelTest::newestWins, new ConcurrentHashMap<>())
                        .findFirst())
                .get()
                .asString()
                .contains("nothing stands in for it");
    }

    private static Stream<String> violations(RepositoryModel.Pruner pruner, Map<String, Integer> tally) {
        int first = Integer.getInteger("firstSeed", 0);
        return IntStream.range(first, first + HISTORIES)
                .parallel()
                .mapToObj(seed ->
                        new RepositoryModel(seed, pruner, tally).run(STEPS).map(found -> "Seed " + seed + ": " + found))
                .flatMap(Optional::stream);
    }

    /** Retention as in 1.0.0: of each series the newest by its own date, the newest that skipped nothing, and their parents. */
    private static void newestWins(Repository repository, Retention rules, Job job) {
        List<BackupEntry> listing = repository.list();
        Lineage lineage = new Lineage(listing);
        Set<Manifest> kept = new HashSet<>();
        Map<List<Object>, List<Manifest>> bySeries = lineage.backups().stream()
                .collect(Collectors.groupingBy(
                        backup -> List.of(backup.series(), backup.kind() == Manifest.Kind.STREAM)));
        for (List<Manifest> series : bySeries.values()) {
            for (int skipped : List.of(0, Integer.MAX_VALUE)) {
                series.stream()
                        .filter(backup -> backup.skipped() <= skipped)
                        .max(Comparator.comparing(Manifest::finished))
                        .ifPresent(newest -> kept.addAll(lineage.chain(newest)));
            }
        }
        listing.stream()
                .filter(entry -> entry.manifest() != null && !kept.contains(entry.manifest()))
                .forEach(repository.deleter()::delete);
    }
}
