package dev.lifeboat.core.operations;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.repository.BackupWriter;
import dev.lifeboat.core.repository.Layout;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.repository.RepositorySettings;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A repository in a folder, with small backups made at any time that a test likes. */
public record FolderRepository(Path path) {
    public static final Instant NOW = Instant.parse("2027-01-10T12:00:00Z");
    public static final int OBJECTS = 3;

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
        try (Repository repository = open(job);
                BackupWriter writer = repository.begin(name, series, Manifest.Kind.LOGICAL)) {
            for (int i = 1; i <= OBJECTS; i++) {
                writer.write("data/" + i, (name + i).getBytes(UTF_8));
            }
            return writer.commit(new Manifest.Source(
                    "mysql", "8.4.2", "", "snapshot", job.clock().instant(), null));
        }
    }

    public Manifest addIncrement(String name, Manifest parent, int hoursAgo) throws IOException {
        Manifest backup = add(name, parent.series(), hoursAgo);
        ObjectMapper json = new ObjectMapper();
        ObjectNode manifest = (ObjectNode) json.readTree(manifestFile(name).toFile());
        manifest.put("kind", "physical")
                .putPOJO(
                        "physical",
                        new Manifest.Physical(
                                "tool", "1", "full", 1, 2, new Manifest.Parent(parent.name(), parent.id()), null));
        json.writeValue(manifestFile(name).toFile(), manifest);
        return backup;
    }

    /** Bytes that are no backup of a server, as {@code put} stores them. */
    public void addStream(String name, String series, int hoursAgo) {
        Put.run(
                new Put.Options(
                        settings(), name, Optional.of(series), List.of(), new ByteArrayInputStream(new byte[1])),
                jobAt(NOW.minus(Duration.ofHours(hoursAgo))));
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
        return path.resolve(name + "/data/" + number + ".zst");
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
