package dev.lifeboat.it.storage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.xbstream.FrameReader;
import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.DatabaseServer;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Minio;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Repo;
import dev.lifeboat.it.fixture.Result;
import dev.lifeboat.it.fixture.Running;
import dev.lifeboat.it.fixture.Scratch;
import dev.lifeboat.it.fixture.Servers;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.model.S3Object;

class XbcloudIT {
    private static final Path XBCLOUD = Lifeboat.PROGRAM.resolveSibling("xbcloud");
    private static final String LINE = "(?m)^\\d{6} \\d\\d:\\d\\d:\\d\\d xbcloud: ";

    private final Minio minio = Servers.minio();

    @Test
    void aCronLineKeepsWorking() throws Exception {
        String bucket = "made-by-put-" + UUID.randomUUID();
        Path source = Scratch.folder();
        byte[] large = new byte[12 * Units.MIB];
        new Random(1).nextBytes(large);
        Files.write(source.resolve("big"), large);
        Files.writeString(Files.createDirectory(source.resolve("db")).resolve("t.frm"), "table");
        Path stream = Command.of(Product.MARIADB.program("mbstream"), "-c", "big", "db/t.frm")
                .in(source)
                .succeed()
                .stdoutFile();

        Result put = xbcloud("PUT", "--storage=s3", "--s3-endpoint", minio.endpoint() + "/", "--s3_bucket=" + bucket)
                .with("--s3-access-key=" + Minio.ACCESS_KEY, "--s3-secret-key=" + Minio.SECRET_KEY)
                .with("--parallel=10", "--header=X-Amz-Meta-Team: dba", "2026/01T00:00-full")
                .stdin(stream)
                .succeed();
        assertThat(put.stdout()).isEmpty();
        assertThat(put.stderr())
                .containsPattern(LINE + "Successfully connected.$")
                .containsPattern(
                        LINE + "\\[0] successfully uploaded chunk: 2026/01T00:00-full/db/t.frm.0{19}1, size: 22$")
                .endsWith("xbcloud: Upload completed.\n")
                .doesNotContain(Minio.SECRET_KEY);
        assertThat(keys(bucket)).contains("2026/01T00:00-full.md5", "2026/01T00:00-full/big.00000000000000000001");
        assertThat(minio.client()
                        .headObject(head -> head.bucket(bucket).key(keys(bucket).get(1)))
                        .metadata())
                .containsEntry("team", "dba");
        Path mirror = Scratch.folder();
        minio.mc("mirror", "test/" + bucket + "/2026", mirror).succeed();
        Command.of("md5sum", "-c", "../01T00:00-full.md5")
                .in(mirror.resolve("01T00:00-full"))
                .succeed();

        Path options = Files.writeString(Scratch.folder().resolve("my.cnf"), """
                [xbcloud]
                storage = google
                google_bucket = %s
                google-endpoint = %s
                """.formatted(bucket, minio.endpoint()));
        Result get = xbcloud("--defaults-file=" + options, "get", "2026/01T00:00-full")
                .env(Map.of("ACCESS_KEY_ID", Minio.ACCESS_KEY, "SECRET_ACCESS_KEY", Minio.SECRET_KEY))
                .succeed();
        assertThat(get.stderr()).endsWith("xbcloud: Download completed.\n");
        Path extracted = Scratch.folder();
        Command.of(Product.MARIADB.program("mbstream"), "-x", "-C", extracted)
                .stdin(get.stdoutFile())
                .succeed();
        Command.of("diff", "-r", source, extracted).succeed();

        String url = "s3://" + bucket + "/2026/01T00:00-full/";
        assertThat(reaching("put", url).stdin(stream).run().expectExit(1).stderr())
                .contains("error: backup named 2026/01T00:00-full already exists!")
                .endsWith("Upload failed.\n");
        assertThat(reaching("delete", url).succeed().stderr()).endsWith("Delete completed.\n");
        assertThat(keys(bucket)).isEmpty();
    }

    @Test
    void aSignalEndsAPutThatWaitsForInputAndFreesTheName() throws Exception {
        String bucket = minio.newBucket();
        try (Running put = reaching("put", "s3://" + bucket + "/b").pipeStdin().start()) {
            Path source = Scratch.folder();
            Files.write(source.resolve("ibdata1"), new byte[100]);
            put.stdin()
                    .write(Command.of(Product.MARIADB.program("mbstream"), "-c", "ibdata1")
                            .in(source)
                            .succeed()
                            .stdoutBytes());
            put.stdin().flush();
            Result result = put.until(() -> put.stderr().contains("uploaded chunk"))
                    .signal("TERM")
                    .await();
            assertThat(result.expectExit(1).stderr()).endsWith("Upload failed.\n");
        }
        assertThat(keys(bucket)).isEmpty();
    }

    @Test
    void anUploadSurvivesARivalAndTheDeletionOfItsParentPrefix() throws Exception {
        Repo repo = minio.newRepo();
        Path source = Scratch.folder();
        Files.write(source.resolve("file"), new byte[100]);
        byte[] stream = Command.of(Product.MARIADB.program("mbstream"), "-c", "file")
                .in(source)
                .succeed()
                .stdoutBytes();
        String url = repo.location() + "/wed";
        int allButTheEnd = stream.length - 1;
        try (Running put = reaching("put", url).pipeStdin().start()) {
            put.stdin().write(stream, 0, allButTheEnd);
            put.stdin().flush();
            put.until(() -> put.stderr().contains("uploaded chunk"));

            assertThat(reaching("put", url).stdin(stream).run().expectExit(1).stderr())
                    .contains("already exists");
            assertThat(reaching("delete", repo.location()).run().expectExit(1).stderr())
                    .contains("doesn't exists");

            put.stdin().write(stream[allButTheEnd]);
            put.stdin().close();
            put.await().expectExit(0);
        }
        assertThat(reaching("get", url).succeed().stdoutBytes()).isEqualTo(stream);
        assertThat(Lifeboat.succeed("verify", repo, "wed").stdout()).contains("intact");

        Lifeboat.command("put", repo, "native").stdin(stream).succeed();
        assertThat(reaching("get", repo.location() + "/native")
                        .run()
                        .expectExit(1)
                        .stderr())
                .contains("`lifeboat get -r " + repo.location());
    }

    /** The objects are laid out here, from Percona's description, and not by our writer. */
    @Test
    void lifeboatReadsARealBackupInPerconasLayoutAndNoticesAMissingTail() throws Exception {
        Repo repo = minio.newRepo();
        String bucket = URI.create(repo.location()).getHost();
        List<String> fingerprint;
        try (DatabaseServer server = DatabaseServer.start(Product.MARIADB)) {
            server.execute(
                    "CREATE DATABASE shop",
                    "CREATE TABLE shop.t (id INT PRIMARY KEY)",
                    "INSERT INTO shop.t VALUES (1), (2)");
            fingerprint = server.fingerprint("shop");
            byte[] stream = Command.of(
                            Product.MARIADB.program("mariabackup"), "--no-defaults", "--backup", "--stream=xbstream")
                    .with("--user=root", "--socket=" + server.socket(), "--datadir=" + server.datadir())
                    .succeed()
                    .stdoutBytes();
            storeFrameByFrame(stream, bucket, "backups/old/");
        }

        assertThat(Lifeboat.succeed("list", repo, "--json")
                        .json()
                        .at("/0/state")
                        .asText())
                .isEqualTo("complete");
        Result verified = Lifeboat.run("verify", repo, "old").expectExit(3);
        assertThat(verified.stderr()).contains("no .md5 sidecar");
        assertThat(verified.stdout()).doesNotContain("intact");
        Path datadir = Scratch.folder().resolve("data");
        Lifeboat.succeed("restore", repo, "old", "--datadir", datadir, "--server-bin", Product.MARIADB.bin());
        try (DatabaseServer restored = DatabaseServer.open(Product.MARIADB, datadir)) {
            assertThat(restored.fingerprint("shop")).isEqualTo(fingerprint);
        }

        // mariabackup sends a table that was created a moment ago as t.new.
        String tail = keys(bucket).stream()
                .filter(key -> key.matches("backups/old/shop/t\\.(ibd|new)\\.0{19}1"))
                .findFirst()
                .orElseThrow();
        minio.client().deleteObject(delete -> delete.bucket(bucket).key(tail));
        assertThat(Lifeboat.run("get", repo, "old").expectExit(4).stderr()).contains(tail);
        Result get = reaching("get", "s3://" + bucket + "/backups/old").run().expectExit(1);
        assertThat(get.stderr()).contains(tail + " is missing").endsWith("Download failed.\n");
        assertThat(get.stdoutBytes()).isEmpty();
    }

    @Test
    void swappingTheProgramIsEnoughForChecksDrillsCopiesAndRetention() {
        Repo repo = minio.newRepo();
        Repo offsite = Repo.folder();
        try (DatabaseServer server = DatabaseServer.start(Product.MARIADB)) {
            server.execute("CREATE DATABASE shop", "CREATE TABLE shop.t (id INT PRIMARY KEY)");
            Path lsn = Scratch.folder();
            for (String name : List.of("a-old", "b-full", "c-increment")) {
                server.execute("INSERT INTO shop.t SELECT COUNT(*) FROM shop.t");
                Result stream = Command.of(
                                Product.MARIADB.program("mariabackup"), server, "--backup", "--stream=xbstream")
                        .with((name.endsWith("increment") ? "--incremental-basedir=" : "--extra-lsndir=") + lsn)
                        .succeed();
                reaching("put", repo.location() + "/" + name)
                        .stdin(stream.stdoutFile())
                        .succeed();
            }
        }

        Lifeboat.run("check", repo, "--max-age=1h", "--max-drill-age=1h").expectExit(4);
        Lifeboat.succeed(
                "drill", repo, "latest", "--work-dir", Scratch.folder(), "--assert", "SELECT COUNT(*) = 3 FROM shop.t");
        Lifeboat.succeed("prune", repo, "--keep-last=1", "--series=xbcloud");
        Lifeboat.succeed("copy", repo, "--all", "--to", offsite.location());

        Lifeboat.succeed("check", offsite, "--max-age=1h", "--max-drill-age=1h");
        assertThat(Lifeboat.succeed("list", offsite, "--json").json().findValuesAsText("name"))
                .containsExactly("b-full", "c-increment");
    }

    private void storeFrameByFrame(byte[] stream, String bucket, String prefix) {
        Map<String, Integer> counts = new HashMap<>();
        Map<String, RequestBody> objects = new HashMap<>();
        new FrameReader(frame -> objects.put(
                        "%s%s.%020d".formatted(prefix, frame.path(), counts.merge(frame.path(), 1, Integer::sum) - 1),
                        RequestBody.fromBytes(
                                Arrays.copyOfRange(stream, (int) frame.start(), (int) (frame.start() + frame.size())))))
                .feed(ByteBuffer.wrap(stream));
        objects.entrySet().parallelStream()
                .forEach(object ->
                        minio.client().putObject(put -> put.bucket(bucket).key(object.getKey()), object.getValue()));
    }

    private List<String> keys(String bucket) {
        return minio.client().listObjectsV2(list -> list.bucket(bucket)).contents().stream()
                .map(S3Object::key)
                .toList();
    }

    private Command reaching(Object... parts) {
        return xbcloud(parts)
                .env(Map.of(
                        "S3_ENDPOINT",
                        minio.endpoint(),
                        "AWS_ACCESS_KEY_ID",
                        Minio.ACCESS_KEY,
                        "S3_SECRET_ACCESS_KEY",
                        Minio.SECRET_KEY));
    }

    private static Command xbcloud(Object... parts) {
        return Command.of(XBCLOUD).with(parts);
    }
}
