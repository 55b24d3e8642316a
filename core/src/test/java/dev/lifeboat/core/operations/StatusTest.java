package dev.lifeboat.core.operations;

import static dev.lifeboat.core.operations.FolderRepository.NOW;
import static dev.lifeboat.core.operations.FolderRepository.jobAt;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.core.config.Retention;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.operations.prune.Prune;
import dev.lifeboat.core.repository.BackupEntry;
import dev.lifeboat.core.repository.BackupWriter;
import dev.lifeboat.core.repository.Layout;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.core.repository.Unsealer;
import dev.lifeboat.core.transfer.Transfer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StatusTest {
    private static final int NIGHTS = 20;

    private final Job job = jobAt(NOW);
    private FolderRepository folder;

    @BeforeEach
    void createRepository(@TempDir Path path) {
        folder = new FolderRepository(path);
    }

    @Test
    void readsTheCacheAndTheNewestManifestHoweverManyThereAre() {
        AtomicLong seconds = new AtomicLong();
        MemoryStorage bucket = new MemoryStorage(() -> NOW.plusSeconds(seconds.incrementAndGet()));
        addNights(bucket, (verb, key) -> {}, 3 * NIGHTS);
        List<String> requests = new CopyOnWriteArrayList<>();

        try (Repository repository =
                bucket.open((verb, key) -> requests.add(verb + " " + key.replaceFirst("-.*", "")), job)) {
            List<BackupEntry> listing = repository.listByCache();

            assertThat(requests).containsExactly("list ", "get _manifests", "get night59.manifest.json");
            assertThat(listing).hasSize(3 * NIGHTS).isEqualTo(repository.list());
        }
    }

    @Test
    void cachesDoNotPileUpUnderTheShippedPolicies() {
        AtomicLong seconds = new AtomicLong();
        MemoryStorage bucket = new MemoryStorage(() -> NOW.plusSeconds(seconds.incrementAndGet()));
        addNights(bucket, onlyEvents("delete"), NIGHTS);
        Set<String> caches = bucket.objects.subMap("_manifests", "_manifests~").keySet();
        assertThat(caches).hasSizeGreaterThan(1);

        try (Repository pruning = bucket.open(onlyEvents("put"), job)) {
            pruning.list();
            pruning.renewManifestCache();
        }

        assertThat(caches)
                .singleElement()
                .satisfies(key -> assertThat(new Unsealer(List.of())
                                .unseal(key, bucket.objects.get(key).bytes(), Transfer.SMALL_OBJECT))
                        .asString(UTF_8)
                        .contains("night" + (NIGHTS - 1)));
    }

    @Test
    void whatHasChangedSinceTheCacheWasWrittenIsSeen() throws IOException {
        addNights();
        Path cache = caches().get(0);
        byte[] old = Files.readAllBytes(cache);
        folder.add("later", "b", 0);
        Files.delete(caches().get(0));
        Files.write(cache, old);
        Files.delete(folder.manifestFile("night3"));
        Files.delete(folder.path().resolve("night4.md5"));
        folder.edit("night5", manifest -> manifest.put("series", "c"));

        List<Status.Line> lines = status();

        assertThat(lines)
                .extracting(line -> line.series() + " " + line.backups())
                .containsExactly("a 17", "b 1", "c 1");
        Files.write(cache, new byte[old.length]);
        assertThat(status()).as("with a damaged cache").isEqualTo(lines);
        Files.delete(cache);
        assertThat(status()).as("without a cache").isEqualTo(lines);
    }

    @Test
    void theNewestManifestIsReadEvenIfTheCacheHasIt() throws IOException {
        addNights();
        Delete.run(new Delete.Options(folder.settings(), "night0"), job);
        Path newest = folder.manifestFile("night" + (NIGHTS - 1));
        FileTime time = Files.getLastModifiedTime(newest);
        assertThat(status().get(0).healthy()).isTrue();

        Files.write(newest, new byte[(int) Files.size(newest)]);
        Files.setLastModifiedTime(newest, time);

        assertThat(status().get(0).problems()).singleElement().asString().contains(newest.toString());
    }

    @Test
    void copyBringsACacheAndPruneTakesItAway(@TempDir Path offsite) throws IOException {
        addNights();
        Copy.run(
                new Copy.Options(folder.settings(), RepositorySettings.of(offsite.toString()), null, null, false), job);
        folder = new FolderRepository(offsite);
        assertThat(caches()).hasSize(1);

        Prune.run(new Prune.Options(folder.settings(), new Retention(2, 0, 0, 0, 0), null, null, false), job);

        assertThat(caches()).isEmpty();
        assertThat(status().get(0).backups()).isEqualTo(2);
    }

    @Test
    void withoutALimitASeriesThatHasFallenOutOfItsRhythmIsUnhealthy() {
        for (int run = 3; run > 0; run--) {
            folder.add("nightly" + run, "nightly", 50 + 24 * run);
            folder.add("weekly" + run, "weekly", 50 + 168 * run);
        }
        folder.add("once", "once", 5000);

        assertThat(status())
                .filteredOn(line -> !line.healthy())
                .singleElement()
                .asString()
                .contains("nightly1, is 3d 2h old", "at most 1d 0h apart");
        assertThat(Status.below(folder.settings(), "nightly", new Status.Limits(Duration.ofDays(4), null, null), job))
                .extracting(Status.Line::healthy)
                .containsExactly(true);
    }

    private static MemoryStorage.Gate onlyEvents(String restricted) {
        return (verb, key) -> {
            if (verb.equals(restricted) && !key.startsWith(Layout.EVENTS)) {
                throw MemoryStorage.denied();
            }
        };
    }

    private void addNights(MemoryStorage bucket, MemoryStorage.Gate account, int nights) {
        for (int night = 0; night < nights; night++) {
            try (Repository repository = bucket.open(account, job);
                    BackupWriter writer = repository.begin("night" + night, "a", Manifest.Kind.LOGICAL)) {
                writer.write("schema/000001.sql", new byte[1]);
                writer.commit(FolderRepository.source("db", job), FolderRepository.SERVER);
            }
        }
    }

    private void addNights() {
        for (int night = 0; night < NIGHTS; night++) {
            folder.add("night" + night, "a", NIGHTS - night);
        }
    }

    private List<Status.Line> status() {
        return Status.below(folder.settings(), null, new Status.Limits(null, null, null), job);
    }

    private List<Path> caches() throws IOException {
        try (Stream<Path> top = Files.list(folder.path())) {
            return top.filter(file -> file.getFileName().toString().startsWith("_manifests"))
                    .toList();
        }
    }
}
