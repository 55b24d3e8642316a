package dev.lifeboat.bench;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.repository.BackupWriter;
import dev.lifeboat.core.repository.Coverage;
import dev.lifeboat.core.repository.EventLog;
import dev.lifeboat.core.repository.Installation;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.core.repository.Sketch;
import dev.lifeboat.core.storage.StorageSettings;
import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.DatabaseServer;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Minio;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.stream.IntStream;

/**
 * Logical increments beside a full backup, and {@code status} over many repositories beside one. Arguments, all optional:
 * the scale of the films database (2), the number of repositories (40), and the backups in each (400). A 0 skips that half.
 */
public final class NightsBench {
    private static final int ROUNDS = 3;

    /** For each table with one number as its key, the other columns of a new row that is modelled on an old one. */
    private static final Map<String, String> COPIED = Map.of(
            "title", "title, production_year, budget, rating, added, MD5(-id)",
            "person", "name, gender, born, UNHEX(MD5(id))",
            "cast_info", "person_id, movie_id, person_role_id, note, nr_order, role_id",
            "movie_info", "movie_id, info_type, info, note",
            "role_type", "CONCAT('new ', role)");

    private NightsBench() {}

    public static void main(String[] arguments) throws IOException {
        double scale = arguments.length > 0 ? Double.parseDouble(arguments[0]) : 2;
        int repositories = arguments.length > 1 ? Integer.parseInt(arguments[1]) : 40;
        int backups = arguments.length > 2 ? Integer.parseInt(arguments[2]) : 400;
        if (scale > 0) {
            increments(scale);
        }
        if (repositories > 0) {
            status(repositories, backups);
        }
    }

    private static void increments(double scale) {
        Report.heading("Increments of films at scale " + scale);
        Path repo = Scratch.folderOnDisk();
        try (DatabaseServer server = Dataset.films(scale).server(Product.MYSQL)) {
            Measurement.of(backup(server, repo, "base"));
            night("unchanged", server, repo, OptionalDouble.of(1));

            COPIED.forEach((table, columns) ->
                    server.execute("INSERT INTO films.%1$s SELECT NULL, %2$s FROM films.%1$s ORDER BY id LIMIT %3$d"
                            .formatted(table, columns, hundredth(server, table))));
            server.execute(
                    "INSERT INTO films.movie_keyword SELECT movie_id + %d, keyword FROM films.movie_keyword ORDER BY movie_id LIMIT %d"
                            .formatted(
                                    server.number("SELECT MAX(movie_id) FROM films.movie_keyword"),
                                    hundredth(server, "movie_keyword")));
            // The largest table: it has over half of all rows.
            server.execute("UPDATE films.cast_info SET note = 'changed' WHERE id > %d ORDER BY id LIMIT 100"
                    .formatted(server.number("SELECT MAX(id) DIV 2 FROM films.cast_info")));
            night("1% appended, 100 neighbours changed", server, repo, OptionalDouble.of(15));
            // It exits 0 only if the two backups have the same rows.
            Lifeboat.succeed("diff", "-r", repo, "full", "increment");
            Lifeboat.succeed("verify", "-r", repo, "increment");

            server.execute(
                    "UPDATE films.title SET md5sum = MD5(md5sum) WHERE CRC32(id) % 100 = 0",
                    "UPDATE films.person SET born = born + INTERVAL 1 DAY WHERE CRC32(id) % 100 = 0",
                    "UPDATE films.cast_info SET note = 'random' WHERE CRC32(id) % 100 = 0",
                    "UPDATE films.movie_info SET note = 'random' WHERE CRC32(id) % 100 = 0",
                    "UPDATE films.movie_keyword SET keyword = CONCAT(keyword, '+') WHERE CRC32(CONCAT(movie_id, keyword)) % 100 = 0");
            night("1% changed at random", server, repo, OptionalDouble.empty());
        }
    }

    /** Full backups and increments of {@code base} take turns. The last of each stays, as {@code full} and {@code increment}. */
    private static void night(String change, DatabaseServer server, Path repo, OptionalDouble mostPercent) {
        List<Measurement> fulls = new ArrayList<>();
        List<Measurement> increments = new ArrayList<>();
        for (int round = 0; round < (mostPercent.isPresent() ? ROUNDS : 1); round++) {
            for (String name : List.of("full", "increment")) {
                if (Files.exists(repo.resolve(name))) {
                    Lifeboat.succeed("delete", "-r", repo, name);
                }
            }
            fulls.add(Measurement.of(backup(server, repo, "full").with("--series", "fulls")));
            increments.add(Measurement.of(backup(server, repo, "increment").with("--incremental")));
        }
        Measurement full = Report.row("full: " + change, Measurement.median(fulls));
        double percent = 100.0 * storedBytes(repo, "increment") / storedBytes(repo, "full");
        Measurement increment = Report.row(
                String.format(
                        Locale.ROOT, "increment, %.2f%% of its %s", percent, Units.size(storedBytes(repo, "full"))),
                Measurement.median(increments));
        mostPercent.ifPresent(target -> {
            Report.atMost("stored, in percent of the full", percent, target);
            Report.atMost("time, against the full", increment.seconds() / full.seconds(), 1);
            Report.atMost("RSS, against the full", increment.rssMb() / full.rssMb(), 1);
        });
    }

    private static Command backup(DatabaseServer server, Path repo, String name) {
        return Lifeboat.asShipped("backup", "-r", repo, server, "--database", "films", "--name", name);
    }

    private static long storedBytes(Path repo, String name) {
        return Lifeboat.succeed("show", "-r", repo, name, "--json")
                .json()
                .get("storedBytes")
                .asLong();
    }

    private static long hundredth(DatabaseServer server, String table) {
        return server.number("SELECT CEIL(COUNT(*) / 100) FROM films." + table);
    }

    private static void status(int repositories, int backups) throws IOException {
        Report.heading("status over the long link, %d backups in each repository".formatted(backups));
        Path model = Scratch.folder();
        writeNights(RepositorySettings.of(model.toString()), 1, backups - 1);
        try (Minio minio = Minio.start()) {
            String bucket = minio.newBucket();
            minio.mc("mirror", "--quiet", model, "test/%s/shard-0".formatted(bucket))
                    .succeed();
            // The last night goes to the bucket itself, and leaves what a backup leaves there.
            writeNights(settings(minio, bucket + "/shard-0"), backups, backups);
            // MinIO on one disk keeps each object in a folder that does not name it, so links make copies at no cost.
            Path first = minio.folderOf(bucket).resolve("shard-0");
            for (int shard = 1; shard < repositories; shard++) {
                Command.of("cp", "-Rl", first, first.resolveSibling("shard-" + shard))
                        .succeed();
            }
            JsonNode lines = Lifeboat.command("status", "-r", "s3://" + bucket, "--json")
                    .env(minio.environment(minio.port()))
                    .succeed()
                    .json();
            if (!lines.findValuesAsText("backups")
                    .equals(Collections.nCopies(repositories, Integer.toString(backups)))) {
                throw new AssertionError("status does not show every backup: " + lines);
            }
            StreamBench.overLongLink(minio, port -> {
                Measurement one = Report.row("one repository", status(minio, port, bucket + "/shard-0"));
                Measurement all = Report.row(repositories + " repositories", status(minio, port, bucket));
                Report.atMost("time, against one", all.seconds() / one.seconds(), 3);
            });
        }
    }

    private static Measurement status(Minio minio, int port, String location) {
        return Measurement.median(IntStream.range(0, ROUNDS)
                .mapToObj(round ->
                        Measurement.of(Lifeboat.asShipped("status", "-r", "s3://" + location, "--max-age", "26h")
                                .env(minio.environment(port))))
                .toList());
    }

    private static RepositorySettings settings(Minio minio, String location) {
        return RepositorySettings.of(StorageSettings.builder("s3://" + location)
                .endpoint(minio.endpoint())
                .region(Minio.REGION)
                .credentials(Minio.ACCESS_KEY, Minio.SECRET_KEY)
                .build());
    }

    /** A backup for each night, with one object, and a drill for each week. */
    private static void writeNights(RepositorySettings place, int first, int last) {
        try (Repository repository = Repository.open(place, Job.silent())) {
            for (int night = first; night <= last; night++) {
                Manifest manifest = writeNight(repository, "night-" + night);
                if (night % 7 == 0) {
                    repository.events().append(manifest, EventLog.PROVEN, Map.of());
                }
            }
        }
    }

    static Manifest writeNight(Repository repository, String name) {
        try (BackupWriter backup = repository.begin(name, "nightly", Manifest.Kind.LOGICAL)) {
            backup.write("schema/000001.sql", new byte[1]);
            return backup.commit(
                    new Manifest.Source("mysql", "8.4.0", "db", "global-lock", Instant.now(), null, null),
                    Coverage.of(
                            Installation.of("db", "db", "db"),
                            List.of("shop.orders"),
                            1000L,
                            Sketch.of(List.of("row"))));
        }
    }
}
