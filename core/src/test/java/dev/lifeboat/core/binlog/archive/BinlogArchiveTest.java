package dev.lifeboat.core.binlog.archive;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.core.binlog.archive.Segment.Extent;
import dev.lifeboat.core.binlog.event.LogEvent;
import dev.lifeboat.core.binlog.event.Position;
import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.operations.MemoryStorage;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.server.GtidSet;
import dev.lifeboat.core.storage.Md5;
import dev.lifeboat.core.storage.ObjectInfo;
import dev.lifeboat.core.storage.StorageException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Times are minutes, and the server's clock is ours. */
class BinlogArchiveTest {
    private static final String SERVER = "mysql-0123";

    private final List<ObjectInfo> objects = new ArrayList<>();

    /** A repository that holds these keys. */
    private BinlogArchive archive() {
        return upkeep().archive();
    }

    private ArchiveUpkeep upkeep() {
        Repository repository = new MemoryStorage(Instant::now).open((verb, key) -> {}, Job.silent());
        objects.forEach(object -> repository.transfer().put(object.key(), new byte[1]));
        return new ArchiveUpkeep(repository);
    }

    private static Instant at(long minute) {
        return Instant.parse("2026-03-01T00:00:00Z").plusSeconds(60 * minute);
    }

    private static Manifest backup(long minute, long file, long position) {
        return backup(minute, null, file, position);
    }

    private static Manifest backup(long minute, Instant serverTime, long file, long position) {
        Manifest.Binlog binlog = new Manifest.Binlog("binlog.%06d".formatted(file), position, "");
        Manifest.Source source = new Manifest.Source("mysql", "8.4.2", SERVER, "", at(minute), binlog, serverTime);
        return new Manifest(
                1,
                List.of(),
                "id",
                "name",
                "series",
                Manifest.Kind.LOGICAL,
                at(minute),
                at(minute),
                0,
                "zstd",
                List.of(),
                0,
                0,
                0,
                0,
                source,
                null,
                null,
                null,
                null,
                null,
                "",
                List.of());
    }

    private void store(int generation, long file, long start, long end, boolean last, long minute, long created) {
        Extent extent = new Extent(
                SERVER,
                generation,
                file,
                start,
                end,
                last,
                at(minute),
                at(minute),
                at(created),
                new LogEvent.Mark(31, 7));
        objects.add(new ObjectInfo(extent.key(Md5.of(new byte[1]), ".zst.age"), 1, at(minute), false));
    }

    private Optional<Instant> reach(Manifest backup) {
        return archive().window(backup).map(RecoveryWindow::until);
    }

    @Test
    void aWindowEndsAtTheFirstGap() {
        store(1, 1, 0, 500, true, 10, 0);
        store(1, 2, 0, 300, false, 20, 10);
        store(1, 2, 200, 400, false, 25, 10);
        store(1, 2, 400, 400, false, 30, 10);
        store(1, 3, 0, 900, false, 50, 40);
        objects.add(new ObjectInfo("_binlogs/README", 1, at(0), false));

        assertThat(reach(backup(5, 1, 200))).contains(at(30));
        assertThat(reach(backup(35, 2, 450))).isEmpty();
        assertThat(reach(backup(45, 3, 200))).contains(at(50));
        assertThat(reach(backup(55, 3, 900))).isEmpty();
        assertThat(archive().histories().get(0).gaps()).isEqualTo(1);
    }

    @Test
    void aBackupNeverTakesTheLogOfAnotherGenerationForItsOwn() {
        store(1, 1, 0, 500, false, 10, 0);
        store(2, 1, 0, 500, false, 40, 20);

        assertThat(reach(backup(5, 1, 200))).contains(at(10));
        assertThat(reach(backup(15, 1, 500))).isEmpty();
        assertThat(reach(backup(30, 1, 200))).contains(at(40));
        assertThat(upkeep().unneededBy(List.of(backup(30, 1, 200))))
                .extracting(segment -> segment.extent().generation())
                .containsExactly(1);
    }

    /** Each step grows the log, leaves it idle, ends a file, or loses the rest of one. */
    @Property(seed = "7", tries = 300)
    void pruningShortensNoKeptWindow(
            @ForAll @Size(min = 1, max = 20) List<@IntRange(max = 3) Integer> steps,
            @ForAll @IntRange(min = 1, max = 6) int every) {
        objects.clear();
        List<Manifest> kept = new ArrayList<>();
        long file = 1;
        long end = 0;
        for (int minute = 1; minute <= steps.size(); minute++) {
            int step = steps.get(minute - 1);
            long start = end;
            end += step == 1 && start > 0 ? 0 : 100;
            store(1, file, start, end, step == 2, minute, 0);
            if (minute % every == 0) {
                kept.add(backup(minute, file, end));
            }
            if (step >= 2) {
                file++;
                end = 0;
            }
        }
        List<Optional<Instant>> before = kept.stream().map(this::reach).toList();
        BinlogArchive archive = archive();
        for (Segment segment : upkeep().unneededBy(kept)) {
            objects.removeIf(object -> object.key().equals(segment.key()));
            assertThat(kept.stream().map(this::reach)).containsExactlyElementsOf(before);
        }
        assertThat(before).allMatch(Optional::isPresent);
        assertThat(archive().current().get(0).tail())
                .isEqualTo(archive.current().get(0).tail());
    }

    @Test
    void aBackupFromAHostWithAWrongClockIsPlacedByTheServersTime() {
        store(1, 1, 0, 500, false, 10, 0);

        assertThat(reach(backup(-55, at(5), 1, 200))).contains(at(10));
        assertThat(reach(backup(65, at(5), 1, 200))).contains(at(10));
        assertThat(reach(backup(5, at(65), 1, 200))).isEmpty();
    }

    @Test
    void anOverviewListsNoMoreOfAnOldArchiveThanOfAYoungOne() {
        assertThat(requestsOfAnOverview(1000))
                .isEqualTo(requestsOfAnOverview(100))
                .noneMatch(request -> request.contains("crowded"));
    }

    /** The file is too old to be listed, and has three segments: the first, the middle or the last goes. */
    @ParameterizedTest
    @ValueSource(ints = {3, 4, 5})
    void anOverviewShowsALossThatPruningHasFound(int lost) {
        int files = HistoryListing.LISTED_FILES + 5;
        for (int file = 1; file <= files; file++) {
            for (int part = 0; part < 3; part++) {
                store(1, file, 100L * part, 100L * part + 100, part == 2 && file < files, file, 0);
            }
        }
        Repository repository = new MemoryStorage(Instant::now).open((verb, key) -> {}, Job.silent());
        objects.forEach(object -> repository.transfer().put(object.key(), new byte[1]));
        putCheckpoint(repository, List.of());
        assertThat(lossesNamed(repository)).isEmpty();

        repository.transfer().delete(objects.get(lost).key());

        assertThat(lossesNamed(repository)).containsExactly("binary log binlog.000002 of " + SERVER);
        assertThat(BinlogArchive.overview(repository)
                        .window(backup(1, 1, 200))
                        .orElseThrow()
                        .until())
                .isBefore(at(3));
        assertThat(lossesNamed(repository)).as("named once").isEmpty();
        repository.transfer().put(objects.get(lost).key(), new byte[1]);
        assertThat(BinlogArchive.overview(repository).window(backup(1, 1, 200)).map(RecoveryWindow::until))
                .contains(at(files));
    }

    /** Of 70 files with 3 segments each, the backup stands in the second segment of the second. */
    @Test
    void anExaminationFindsEveryLossThatARecoveryWouldMeet() {
        int files = HistoryListing.LISTED_FILES + 6;
        for (int file = 1; file <= files; file++) {
            for (int part = 0; part < 3; part++) {
                store(1, file, 100L * part, 100L * part + 100, part == 2 && file < files, file, 0);
            }
        }

        assertThat(lossesThatBreak(backup(1, 2, 150), List.of()))
                .isEqualTo(IntStream.range(3, objects.size()).boxed().toList());
    }

    /** Its 100 segments have 330,000 bytes each. A replay reads the first, and those from the backup on. */
    @ParameterizedTest
    @CsvSource({"100, 0, false", "9000100, 27, false", "9000100, 27, true", "20100000, 60, true"})
    void anExaminationFindsThemInACrowdedFile(long position, int firstNeeded, boolean rotated) {
        IntStream.range(0, 100)
                .forEach(part -> store(1, 1, 330_000L * part, 330_000L * (part + 1), rotated && part == 99, 5, 0));
        if (rotated) {
            store(1, 2, 0, 500, false, 6, 5);
        }

        assertThat(lossesThatBreak(backup(1, 1, position), List.of(1L)))
                .isEqualTo(IntStream.range(0, objects.size())
                        .filter(part -> part == 0 || part >= firstNeeded)
                        .boxed()
                        .toList());
    }

    /** Deletes each object in turn. An examination has to come to the same route as a listing of everything. */
    private List<Integer> lossesThatBreak(Manifest backup, List<Long> crowded) {
        Repository repository = stored((verb, key) -> {});
        putCheckpoint(repository, crowded);
        assertThat(BinlogArchive.overview(repository).examinedFor(backup).window(backup))
                .contains(BinlogArchive.read(repository).window(backup).orElseThrow());

        return IntStream.range(0, objects.size())
                .filter(index -> {
                    repository.transfer().delete(objects.get(index).key());
                    Route examined = BinlogArchive.overview(repository)
                            .examinedFor(backup)
                            .route(backup);
                    Route whole = BinlogArchive.read(repository).route(backup);
                    repository.transfer().put(objects.get(index).key(), new byte[1]);
                    assertThat(examined.gap()).as("without %d", index).isEqualTo(whole.gap());
                    assertThat(examined.until()).as("without %d", index).isEqualTo(whole.until());
                    return examined.gap() != null;
                })
                .boxed()
                .toList();
    }

    @Test
    void anExaminationListsNoMoreOfAnOldFileThanOfAYoungOne() {
        assertThat(segmentsExamined(20_000)).isEqualTo(segmentsExamined(2_000)).isBetween(100L, 1_001L);
    }

    /** The file has so many segments of 1,000 bytes, and the last 100 follow the backup. */
    private long segmentsExamined(int segments) {
        objects.clear();
        IntStream.range(0, segments).forEach(part -> store(1, 1, 1000L * part, 1000L * part + 1000, false, 5, 0));
        List<String> prefixes = new ArrayList<>();
        Repository repository = stored((verb, key) -> {
            if (verb.equals("list")) {
                prefixes.add(key);
            }
        });
        putCheckpoint(repository, List.of(1L));
        BinlogArchive overview = BinlogArchive.overview(repository);
        prefixes.clear();

        Manifest backup = backup(1, 1, 1000L * (segments - 100));
        assertThat(overview.examinedFor(backup).window(backup)).contains(new RecoveryWindow(at(1), at(5), null));
        return objects.stream()
                .filter(object -> prefixes.stream().anyMatch(object.key()::startsWith))
                .count();
    }

    @Test
    void aWindowThatWasNotExaminedSaysWhenItsSegmentsWereSeen() {
        int files = HistoryListing.LISTED_FILES + 5;
        IntStream.rangeClosed(1, files).forEach(file -> store(1, file, 0, 500, file < files, file, 0));
        AtomicBoolean mayStore = new AtomicBoolean(true);
        Repository repository = stored((verb, key) -> {
            if (verb.equals("put") && !mayStore.get()) {
                throw new StorageException(StorageException.Kind.DENIED, "access denied", "", null);
            }
        });
        putCheckpoint(repository, List.of());
        Function<Manifest, Instant> asOf = backup ->
                BinlogArchive.overview(repository).window(backup).orElseThrow().asOf();
        assertThat(asOf.apply(backup(10, 10, 200))).isNull();
        assertThat(asOf.apply(backup(1, 1, 200))).isEqualTo(at(1));

        mayStore.set(false);
        assertThat(lossesNamed(repository)).isEmpty();
        assertThat(asOf.apply(backup(1, 1, 200))).isEqualTo(at(1));

        mayStore.set(true);
        assertThat(lossesNamed(repository)).isEmpty();
        assertThat(asOf.apply(backup(1, 1, 200))).isEqualTo(at(1000));
    }

    /** The storage's clock stands at minute 1,000. */
    private Repository stored(MemoryStorage.Gate gate) {
        Repository repository = new MemoryStorage(() -> at(1000)).open(gate, Job.silent());
        objects.forEach(object -> repository.transfer().put(object.key(), new byte[1]));
        return repository;
    }

    @Test
    void aLogThatWasPrunedBeforeItWasCopiedIsNotSaidToBeLostFromTheCopy() {
        Repository source = new MemoryStorage(Instant::now).open((verb, key) -> {}, Job.silent());
        Repository copy = new MemoryStorage(Instant::now).open((verb, key) -> {}, Job.silent());
        IntStream.rangeClosed(1, 3).forEach(file -> store(1, file, 0, 500, file < 3, file, 0));
        objects.forEach(object -> source.transfer().put(object.key(), new byte[1]));
        putCheckpoint(source, List.of());
        copy.transfer().put(objects.get(0).key(), new byte[1]);
        objects.subList(0, 2).forEach(object -> source.transfer().delete(object.key()));
        new ArchiveUpkeep(source).copyFor(List.of(backup(3, 3, 200)), copy, false, Job.silent());

        Job job = Job.silent();
        new ArchiveUpkeep(copy).nameLosses(List.of(), true, job);

        assertThat(job.omissions()).singleElement().satisfies(omission -> {
            assertThat(omission.object()).contains("binlog.000002");
            assertThat(omission.reason()).contains("deleted", "never copied").doesNotContain("gone");
        });
    }

    private static List<String> lossesNamed(Repository repository) {
        Job job = Job.silent();
        new ArchiveUpkeep(repository).nameLosses(List.of(), true, job);
        return job.omissions().stream().map(Event.Omission::object).toList();
    }

    /** One that says that all is there, from the first segment to the last. */
    private static void putCheckpoint(Repository repository, List<Long> crowded) {
        History history = BinlogArchive.read(repository).histories().get(0);
        Checkpoint.Stretch all =
                new Checkpoint.Stretch(history.segments().get(0).extent(), history.tail(), new GtidSet());
        new ArchiveIndex(repository, history.id())
                .put(new Checkpoint(1, 1, false, List.of(), at(0), List.of(all), List.of(), crowded, null, null, null));
    }

    /** Each file has one segment and lasts a minute, and the last is said to be crowded. */
    private List<String> requestsOfAnOverview(int files) {
        MemoryStorage storage = new MemoryStorage(Instant::now);
        objects.clear();
        for (int file = 1; file <= files; file++) {
            store(1, file, 0, 500, file < files, file, 0);
        }
        Repository writing = storage.open((verb, key) -> {}, Job.silent());
        objects.forEach(object -> writing.transfer().put(object.key(), new byte[1]));
        List<Segment> segments = BinlogArchive.read(writing).histories().get(0).segments();

        putCheckpoint(writing, List.of((long) files));
        List<String> requests = new ArrayList<>();
        Repository reading = storage.open(
                (verb, key) -> requests.add(key.equals(Segment.folder(SERVER + "-1", files)) ? "crowded" : verb),
                Job.silent());

        assertThat(BinlogArchive.overview(reading).window(backup(1, 1, 200)).map(RecoveryWindow::until))
                .contains(at(files));
        assertThat(requests).hasSizeLessThan(70);
        writing.transfer().delete(segments.get(10).key());
        assertThat(BinlogArchive.overview(writing)
                        .window(backup(1, 1, 200))
                        .orElseThrow()
                        .until())
                .isBefore(at(11));
        return requests;
    }

    @Test
    void theFirstCheckpointSparesLaterReadersTheIdleSegmentsOfReleaseOne() {
        store(1, 1, 0, 500, false, 1, 0);
        IntStream.rangeClosed(2, HistoryListing.LISTED_SEGMENTS + 2)
                .forEach(minute -> store(1, 1, 500, 500, false, minute, 0));
        Repository repository = new MemoryStorage(Instant::now).open((verb, key) -> {}, Job.silent());
        objects.forEach(object -> repository.transfer().put(object.key(), new byte[1]));
        History before = BinlogArchive.overview(repository).histories().get(0);
        ServerLog log = new ServerLog(
                new TreeMap<>(),
                new Position(1, 500),
                at(0),
                Duration.ZERO,
                new LogFilter("", "", null, null),
                false,
                1,
                new GtidSet(),
                true,
                List.of(),
                null);

        new CheckpointWriter(new ArchiveIndex(repository, before.id()), before, Job.silent()).write(log, true);

        History after = BinlogArchive.overview(repository).histories().get(0);
        assertThat(after.segments()).hasSize(1);
        assertThat(after.archivedAt()).isEqualTo(before.archivedAt());
    }
}
