package dev.lifeboat.core.operations;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lifeboat.core.config.Retention;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.repository.BackupEntry;
import dev.lifeboat.core.repository.BackupReader;
import dev.lifeboat.core.repository.BackupWriter;
import dev.lifeboat.core.repository.Coverage;
import dev.lifeboat.core.repository.EventLog;
import dev.lifeboat.core.repository.Holds;
import dev.lifeboat.core.repository.Layout;
import dev.lifeboat.core.repository.Lineage;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.ObjectRef;
import dev.lifeboat.core.repository.Proofs;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.core.repository.Sketch;
import dev.lifeboat.core.repository.StreamWriter;
import dev.lifeboat.core.storage.Md5;
import dev.lifeboat.core.storage.StorageException;
import dev.lifeboat.core.xbstream.FrameWriter;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * One random history of two repositories, run by the real writer, copier, prune and delete. Any process may have a wrong
 * clock, die after any request, or stand still before one while another runs. The model knows what each backup really
 * holds, which the code under test has to tell from manifests.
 */
final class RepositoryModel {
    private static final List<String> TABLES = List.of("orders", "items", "users", "logs", "tags");
    private static final List<Duration> SKEWS =
            Stream.of(0, 0, 0, 3, -60, 43_200).map(Duration::ofMinutes).toList();
    private static final RepositorySettings SOURCE = RepositorySettings.of("/source");
    private static final RepositorySettings TARGET = RepositorySettings.of("/target");

    interface Pruner {
        void prune(Repository repository, Retention rules, Job job);
    }

    /** What a backup really is. Its times count the model's steps. */
    private static final class Truth {
        String series;
        Manifest.Kind kind;
        String server;
        List<String> tables;
        boolean whole;
        boolean filtered;
        int began;
        int ended = Integer.MAX_VALUE;

        boolean covers(Truth older) {
            return !series.equals(Layout.NO_SERIES)
                    && series.equals(older.series)
                    && kind == older.kind
                    && ended > older.began
                    && (server.equals(older.server) || older.tables.isEmpty())
                    && tables.containsAll(older.tables)
                    && (whole || !older.whole)
                    && (!filtered || older.filtered);
        }
    }

    private final Random random;
    private final Pruner pruner;
    private final AtomicReference<Instant> time = new AtomicReference<>(Instant.parse("2026-01-01T00:00:00Z"));
    private final MemoryStorage main = new MemoryStorage(this::tick);
    private final MemoryStorage offsite = new MemoryStorage(this::tick);
    private final Map<String, Truth> truths = new HashMap<>();
    private final Map<MemoryStorage, Set<String>> seen = Map.of(main, new HashSet<>(), offsite, new HashSet<>());
    private final Map<MemoryStorage, Set<String>> deletedByName =
            Map.of(main, new HashSet<>(), offsite, new HashSet<>());
    private final Map<MemoryStorage, Map.Entry<Object, List<BackupEntry>>> listings = new HashMap<>();
    private final Map<MemoryStorage, Set<String>> held = Map.of(main, new HashSet<>(), offsite, new HashSet<>());
    private final Set<String> everReleased = new HashSet<>();
    private final Set<String> orphansFromTheStart = new HashSet<>();
    private final List<String> violations = new CopyOnWriteArrayList<>();
    private final List<String> log = new ArrayList<>();
    private final Map<String, Integer> tally;
    private final int favourite;
    private int step;
    private long lsn = 1;

    RepositoryModel(long seed, Pruner pruner, Map<String, Integer> tally) {
        this.random = new Random(seed * 0x9E3779B97F4A7C15L);
        this.pruner = pruner;
        this.tally = tally;
        this.favourite = random.nextInt(4);
    }

    /** Empty if every promise held; else the first that did not, and the steps that led there. */
    Optional<String> run(int steps) {
        for (int i = 0; i < steps && violations.isEmpty(); i++) {
            pass(pick(List.of(Duration.ofSeconds(1), Duration.ofHours(2), Duration.ofHours(20))));
            step(i < 2 ? 0 : random.nextInt(13), false);
        }
        return violations.stream().findFirst().map(violation -> violation + "\n" + String.join("\n", log));
    }

    private void step(int choice, boolean nested) {
        Client client = new Client(nested);
        MemoryStorage place = random.nextInt(4) == 0 ? offsite : main;
        try {
            switch (choice) {
                case 0, 1, 2, 3, 4 -> backUp(client);
                case 5 -> drill(client, place);
                case 6, 7 -> copy(client);
                case 8 -> delete(client, place);
                case 9 -> holdOrRelease(client, place);
                default -> prune(client, place);
            }
        } catch (Failure failure) {
            log.add("  failed: " + failure.problem());
            if (failure.problem().startsWith("Unexpected")) {
                throw failure;
            }
        }
        List.of(main, offsite).forEach(this::check);
    }

    private void backUp(Client client) {
        Truth truth = new Truth();
        String name = "b" + truths.size();
        truths.put(name, truth);
        truth.began = ++step;
        truth.series = "nightly";
        truth.server = random.nextInt(6) == 0 ? "other" : "db";
        truth.tables = random.nextInt(7) == 0 ? List.of() : TABLES;
        truth.whole = random.nextInt(6) > 0;
        try (Repository repository = client.open(main)) {
            switch (random.nextInt(3) == 0 ? random.nextInt(4) : favourite) {
                case 0 -> logical(name, truth, repository, client.job);
                case 1 -> physical(name, truth, repository, client.job);
                case 2 -> pipedPhysical(name, truth, repository, client.job);
                default -> stream(name, truth, repository);
            }
        } finally {
            truth.ended = ++step;
        }
    }

    private void logical(String name, Truth truth, Repository repository, Job job) {
        truth.kind = Manifest.Kind.LOGICAL;
        boolean oneTable = !truth.tables.isEmpty() && random.nextInt(6) == 0;
        truth.tables = oneTable ? TABLES.subList(0, 1) : truth.tables;
        truth.filtered = !oneTable && random.nextInt(10) == 0;
        describe(name, truth, job);
        try (BackupWriter writer = repository.begin(name, truth.series, truth.kind)) {
            writer.write("tables/000001/000001.tsv", name.getBytes(UTF_8));
            writer.write("schema/000001.sql", name.getBytes(UTF_8));
            if (random.nextInt(5) > 0) {
                new IncrementParent(repository, truth.series, Increments.ALWAYS, job)
                        .logical()
                        .ifPresent(parent -> buildOn(repository.readStored(parent), writer));
            }
            Coverage coverage = coverage(truth, false);
            writer.commit(
                    FolderRepository.source(truth.server, job),
                    truth.filtered
                            ? coverage.selecting("--no-rows logs", Coverage.Choice.FILTERED, false)
                            : coverage.selecting(oneTable ? "--table orders" : "", Coverage.Choice.TABLES, false));
        }
    }

    private void buildOn(BackupReader parent, BackupWriter writer) {
        String name = parent.manifest().name();
        log.add("  builds on " + name);
        tally.merge("logical increment", 1, Integer::sum);
        writer.buildOn(
                parent,
                parent.paths().stream()
                        .filter(path -> path.contains("tables/") && random.nextInt(4) > 0)
                        .map(path -> new ObjectRef(Layout.inherited(name, path), 2))
                        .toList());
    }

    /** A hold counts from when it is confirmed, until anybody begins to release the backup anywhere. */
    private void holdOrRelease(Client client, MemoryStorage place) {
        List<Manifest> backups = listed(place);
        if (backups.isEmpty()) {
            return;
        }
        Manifest backup = pick(backups);
        boolean release = held.get(place).contains(backup.name());
        log.add((release ? "release " : "hold ") + backup.name() + where(place));
        if (release) {
            everReleased.add(backup.name());
        }
        try (Repository repository = client.open(place)) {
            HoldBackup.run(
                    repository,
                    new HoldBackup.Options(
                            SOURCE, backup.name(), Optional.empty(), release ? null : new Holds.Hold(null, null)),
                    client.job);
            held.get(place).add(backup.name());
            tally.merge("held", 1, Integer::sum);
        }
    }

    private void physical(String name, Truth truth, Repository repository, Job job) {
        truth.kind = Manifest.Kind.PHYSICAL;
        describe(name, truth, job);
        boolean possible = listed(main).stream()
                .anyMatch(backup -> backup.physical() != null && backup.server().equals(truth.server));
        Consumer<Manifest> requireDescent = parent -> {
            if (!parent.server().equals(truth.server)) {
                throw Failure.refused(Subject.SERVER, "The parent is another server's.", "");
            }
        };
        Manifest parent = possible && random.nextInt(3) > 0
                ? new IncrementParent(repository, truth.series, Increments.ALWAYS, job)
                        .physical(truth.server, requireDescent)
                        .orElse(null)
                : null;
        try (BackupWriter writer = repository.begin(name, truth.series, truth.kind)) {
            StreamWriter chunks = new StreamWriter(writer);
            chunks.copy(new ByteArrayInputStream(name.getBytes(UTF_8)), chunk -> {});
            if (parent != null) {
                log.add("  builds on " + parent.name());
            }
            Manifest.Physical physical = new Manifest.Physical(
                    "tool",
                    "1",
                    truth.server,
                    parent == null ? 0 : parent.physical().toLsn(),
                    ++lsn,
                    parent == null ? null : new Manifest.Parent(parent.name(), parent.id()),
                    null);
            chunks.commit(
                    Manifest.Check.XBSTREAM,
                    FolderRepository.source(truth.server, job),
                    coverage(truth, parent != null),
                    physical);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void pipedPhysical(String name, Truth truth, Repository repository, Job job) {
        truth.kind = Manifest.Kind.PHYSICAL;
        truth.series = "piped";
        truth.server = "db";
        truth.whole = true;
        describe(name, truth, job);
        List<Manifest> parents = listed(main).stream()
                .filter(backup -> backup.series().equals(truth.series))
                .toList();
        long from = parents.isEmpty() || random.nextInt(3) == 0
                ? 0
                : pick(parents).physical().toLsn();
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        FrameWriter frames = new FrameWriter(bytes).file("ibdata1", new byte[10]);
        truth.tables.forEach(table -> frames.file("shop/" + table + ".ibd", new byte[10]));
        frames.file(
                        "mariadb_backup_checkpoints",
                        "from_lsn = %d\nto_lsn = %d\n".formatted(from, ++lsn).getBytes(UTF_8))
                .file("mariadb_backup_info", "server_version = 11.4.2-MariaDB\n".getBytes(UTF_8));
        // Its parent may go before it has begun. It then fails or says so, and must not be listed as complete.
        orphansFromTheStart.add(name);
        Put.run(
                new Put.Options(
                        SOURCE,
                        name,
                        Optional.of(truth.series),
                        List.of(),
                        new ByteArrayInputStream(bytes.toByteArray())),
                repository,
                job);
        if (job.omissions().isEmpty()) {
            orphansFromTheStart.remove(name);
        }
    }

    private void stream(String name, Truth truth, Repository repository) {
        truth.kind = Manifest.Kind.STREAM;
        truth.series = random.nextInt(4) == 0 ? Layout.NO_SERIES : "nightly";
        truth.server = "db";
        describe(name, truth, Job.silent());
        try (BackupWriter writer = repository.begin(name, truth.series, truth.kind)) {
            StreamWriter chunks = new StreamWriter(writer);
            chunks.copy(new ByteArrayInputStream(new byte[1 + 500 * truth.tables.size()]), chunk -> {});
            chunks.commit(truth.whole ? Manifest.Check.COMMAND : Manifest.Check.UNCHECKED, null, null, null);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void describe(String name, Truth truth, Job job) {
        log.add("%s: %s of %s in %s, %d tables, %s"
                .formatted(
                        name,
                        truth.kind,
                        truth.server,
                        truth.series,
                        truth.tables.size(),
                        (truth.whole ? "whole" : "not whole") + (truth.filtered ? ", filtered" : "")));
        if (!truth.whole) {
            job.omit("a view", "unreadable");
        }
    }

    /** Both servers have the same tables, with different rows. */
    private static Coverage coverage(Truth truth, boolean increment) {
        Sketch rows = Sketch.of(
                truth.tables.stream().map(table -> truth.server + table).toList());
        return Coverage.of(
                FolderRepository.installation(truth.server),
                truth.tables,
                increment ? null : 10_000L * truth.tables.size(),
                rows);
    }

    /** What it has begun to read must stay, unless it stands still for longer than a lease lasts. */
    private void drill(Client client, MemoryStorage place) {
        List<Manifest> backups = listed(place);
        if (backups.isEmpty()) {
            return;
        }
        Manifest backup = pick(backups);
        log.add("drill " + backup.name() + where(place));
        try (Repository repository = client.open(place)) {
            List<Manifest> chain = new Lineage(repository.list()).requireIntact(backup);
            chain.forEach(repository::hold);
            try {
                for (Manifest link : chain) {
                    BackupReader reader = repository.readStored(link);
                    reader.paths().forEach(path -> repository.transfer().get(Layout.object(link.name(), path)));
                }
            } catch (Failure failure) {
                if (failure.kind() == Failure.Kind.DAMAGED && !client.stoodStillForLong) {
                    violations.add("A backup went while it was read: " + failure.problem());
                }
                throw failure;
            }
            repository.events().append(backup, random.nextInt(4) == 0 ? Proofs.DISPROVEN : EventLog.PROVEN, Map.of());
        }
    }

    private void copy(Client client) {
        List<Manifest> backups = listed(main);
        String name = backups.isEmpty() || random.nextInt(3) == 0
                ? null
                : pick(backups).name();
        log.add("copy " + name);
        try (Repository source = client.open(main);
                Repository target = client.open(offsite)) {
            Set<String> heldBefore = Set.copyOf(held.get(main));
            Copy.run(source, target, new Copy.Options(SOURCE, TARGET, name, null, false), client.job).backups().stream()
                    .map(Copy.Copied::name)
                    .filter(heldBefore::contains)
                    .forEach(held.get(offsite)::add);
        }
    }

    private void delete(Client client, MemoryStorage place) {
        String name = "b" + random.nextInt(truths.size());
        log.add("delete " + name + where(place));
        deletedByName.get(place).add(name);
        try (Repository repository = client.open(place)) {
            repository.deleter().find(name).ifPresent(repository.deleter()::delete);
        }
    }

    private void prune(Client client, MemoryStorage place) {
        Retention rules =
                pick(List.of(new Retention(1, 0, 0, 0, 0), new Retention(0, 1, 0, 0, 0), new Retention(0, 7, 0, 0, 0)));
        log.add("prune " + rules + where(place));
        try (Repository repository = client.open(place)) {
            pruner.prune(repository, rules, client.job);
        }
    }

    private void check(MemoryStorage place) {
        List<BackupEntry> listing = list(place);
        Lineage lineage = new Lineage(listing);
        Set<String> present = new HashSet<>();
        for (Manifest backup : lineage.backups()) {
            if (!lineage.isIntact(backup)) {
                if (!orphansFromTheStart.contains(backup.name())) {
                    violations.add(backup.name() + where(place) + " has lost its parent");
                }
            } else if (!isAllThere(place, backup)) {
                violations.add(backup.name() + where(place) + " is listed as complete, and has lost objects");
            } else {
                present.add(backup.name());
            }
        }
        for (String name : held.get(place)) {
            if (!present.contains(name) && !everReleased.contains(name)) {
                violations.add(name + where(place) + " is held, and cannot be restored");
            }
        }
        Set<String> byName = deletedByName.get(place);
        for (String gone : seen.get(place)) {
            if (!present.contains(gone) && !byName.contains(gone)) {
                tally.merge("pruned", 1, Integer::sum);
                if (Stream.concat(present.stream(), byName.stream())
                        .noneMatch(other -> truths.get(other).covers(truths.get(gone)))) {
                    violations.add(gone + where(place) + " was deleted, and nothing stands in for it");
                }
            }
        }
        seen.get(place).clear();
        seen.get(place).addAll(present);
    }

    /** Reads the objects themselves, and not through the code under test. */
    private static boolean isAllThere(MemoryStorage place, Manifest backup) {
        MemoryStorage.Item sidecar = place.objects.get(backup.name() + ".md5");
        return sidecar != null
                && new String(sidecar.bytes(), UTF_8).lines().allMatch(line -> {
                    MemoryStorage.Item object = place.objects.get(Path.of(backup.name(), line.substring(34))
                            .normalize()
                            .toString());
                    return object != null
                            && line.startsWith(Md5.of(object.bytes()).hex());
                });
    }

    /** Listing is most of the model's work, so it is repeated only when an object has changed. */
    private List<BackupEntry> list(MemoryStorage place) {
        Object state = new HashMap<>(place.objects);
        if (!listings.containsKey(place) || !listings.get(place).getKey().equals(state)) {
            try (Repository repository = place.open((verb, key) -> {}, Job.silent())) {
                listings.put(place, Map.entry(state, repository.list()));
            }
        }
        return listings.get(place).getValue();
    }

    private List<Manifest> listed(MemoryStorage place) {
        return BackupEntry.manifests(list(place));
    }

    private String where(MemoryStorage place) {
        return place == main ? "" : " offsite";
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private Instant tick() {
        return time.updateAndGet(now -> now.plusMillis(10));
    }

    private void pass(Duration duration) {
        time.updateAndGet(now -> now.plus(duration));
    }

    /** One process. */
    private final class Client implements MemoryStorage.Gate {
        final Job job = FolderRepository.jobAt(time.get().plus(pick(SKEWS)));
        volatile boolean stoodStillForLong;
        private final int diesAfter =
                random.nextInt(5) == 0 ? random.nextInt(1 << (4 + random.nextInt(3))) : Integer.MAX_VALUE;
        private final int pausesAt;
        private int requests;

        Client(boolean nested) {
            pausesAt = nested || truths.size() < 2 || random.nextBoolean()
                    ? -1
                    : random.nextInt(1 << (4 + random.nextInt(3)));
        }

        Repository open(MemoryStorage place) {
            return place.open(this, job);
        }

        @Override
        public synchronized void pass(String verb, String key) throws StorageException {
            int number = requests++;
            if (number >= diesAfter) {
                if (number == diesAfter) {
                    log.add("  dies before %s %s".formatted(verb, key));
                    tally.merge("died", 1, Integer::sum);
                }
                throw MemoryStorage.denied();
            }
            if (number == pausesAt) {
                Duration pause = pick(List.of(Duration.ZERO, Duration.ofMinutes(3), Duration.ofMinutes(30)));
                stoodStillForLong = pause.toMinutes() > 3;
                log.add("  stands still for %s before %s %s {".formatted(pause, verb, key));
                tally.merge("stood still", 1, Integer::sum);
                RepositoryModel.this.pass(pause);
                step(3 + random.nextInt(10), true);
                log.add("  }");
            }
        }
    }
}
