package dev.lifeboat.core.operations;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.repository.BackupWriter;
import dev.lifeboat.core.repository.Coverage;
import dev.lifeboat.core.repository.Installation;
import dev.lifeboat.core.repository.Layout;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.core.repository.Sketch;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** A repository in a folder, with small backups made at any time that a test likes. */
public record FolderRepository(Path path) {
    public static final Instant NOW = Instant.parse("2026-01-10T12:00:00Z");
    public static final int OBJECTS = 3;
    public static final Coverage SERVER =
            Coverage.of(installation("db"), List.of("shop.orders", "shop.items", "shop.users"), 90_000L, rows(0, 1500));

    public static Installation installation(String name) {
        return Installation.of(name, name, name);
    }

    public static Sketch rows(int from, int to) {
        return Sketch.of(IntStream.range(from, to).mapToObj(Integer::toString).toList());
    }

    public static Job jobAt(Instant time) {
        return new Job(event -> {}, Clock.fixed(time, ZoneOffset.UTC));
    }

    public RepositorySettings settings() {
        return RepositorySettings.of(path.toString());
    }

    public Repository open(Job job) {
        return Repository.open(settings(), job);
    }

    public Manifest add(String name, String series, int hoursAgo) {
        return add(name, series, jobAt(NOW.minus(Duration.ofHours(hoursAgo))));
    }

    public Manifest add(String name, String series, Job job) {
        return add(name, series, SERVER, source("db", job), job);
    }

    public Manifest add(String name, String series, Coverage coverage, Manifest.Source source, Job job) {
        try (Repository repository = open(job);
                BackupWriter writer = repository.begin(name, series, Manifest.Kind.LOGICAL)) {
            for (int i = 1; i <= OBJECTS; i++) {
                writer.write("schema/00000%d.sql".formatted(i), (name + i).getBytes(UTF_8));
            }
            writer.commit(source, coverage);
        }
        return storedAt(name, job.clock().instant());
    }

    public static Manifest.Source source(String server, Job job) {
        return new Manifest.Source(
                "mysql", "8.4.2", server, "snapshot", job.clock().instant(), null, null);
    }

    /** Makes it look as if the storage's clock had shown that time too, or {@link #NOW} if that is earlier. */
    public Manifest storedAt(String name, Instant time) {
        Instant stored = time.isAfter(NOW) ? NOW : time;
        edit(name, manifest -> manifest.withObject("/succession").put("order", stored.toString()));
        try (Repository repository = open(jobAt(NOW))) {
            Files.setLastModifiedTime(path.resolve(Layout.started(name)), FileTime.from(stored));
            return repository.resolve(name, null);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Leaves only the fields that release 1.0.0 wrote. */
    public void asReleaseOne(String name) {
        edit(name, manifest -> manifest.remove(List.of("coverage", "succession", "largestObject")));
    }

    public void edit(String name, Consumer<ObjectNode> change) {
        try {
            ObjectMapper json = new ObjectMapper();
            ObjectNode manifest = (ObjectNode) json.readTree(manifestFile(name).toFile());
            change.accept(manifest);
            json.writeValue(manifestFile(name).toFile(), manifest);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public Manifest addFull(String name, String series, int hoursAgo) {
        return physical(add(name, series, hoursAgo), new Manifest.Physical("tool", "1", "full", 0, 1, null, null));
    }

    public Manifest addIncrement(String name, Manifest parent, int hoursAgo) {
        return physical(
                add(name, parent.series(), hoursAgo),
                new Manifest.Physical(
                        "tool", "1", "full", 1, 2, new Manifest.Parent(parent.name(), parent.id()), null));
    }

    private Manifest physical(Manifest backup, Manifest.Physical physical) {
        edit(backup.name(), manifest -> manifest.put("kind", "physical").putPOJO("physical", physical));
        return storedAt(backup.name(), backup.finished());
    }

    /** Bytes that are no backup of a server, as {@code put NAME -- COMMAND} stores them. */
    public void addStream(String name, String series, int hoursAgo) {
        put(name, series, List.of("echo", name), hoursAgo);
    }

    public void addPiped(String name, String series, int hoursAgo) {
        put(name, series, List.of(), hoursAgo);
    }

    private void put(String name, String series, List<String> command, int hoursAgo) {
        Instant time = NOW.minus(Duration.ofHours(hoursAgo));
        Put.run(
                new Put.Options(settings(), name, Optional.of(series), command, new ByteArrayInputStream(new byte[1])),
                jobAt(time));
        storedAt(name, time);
    }

    public void drilled(Manifest backup, String outcome, int hoursAgo) {
        try (Repository repository = open(jobAt(NOW.minus(Duration.ofHours(hoursAgo))))) {
            repository.events().append(backup, outcome, Map.of());
        }
    }

    public Path manifestFile(String name) {
        return path.resolve(Layout.manifest(name));
    }

    public Path object(String name, int number) {
        return path.resolve(name + "/schema/00000" + number + ".sql.zst");
    }

    /** Such as {@code monday complete}, oldest first. */
    public List<String> states() {
        try (Repository repository = open(jobAt(NOW))) {
            return repository.list().stream()
                    .map(entry -> entry.name() + " " + entry.state())
                    .toList();
        }
    }
}
