package dev.lifeboat.it.nightly;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Minio;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Repo;
import dev.lifeboat.it.fixture.Result;
import dev.lifeboat.it.fixture.Scratch;
import dev.lifeboat.it.fixture.Servers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.services.s3.model.ObjectVersion;

/** Storage set up so that a stolen backup host cannot destroy the backups. */
class RestrictedStorageIT {
    private final Minio minio = Servers.minio();
    private final Database server = Servers.mariadb();

    @BeforeEach
    void createData() {
        server.execute(
                "CREATE DATABASE locked_shop",
                "CREATE TABLE locked_shop.orders (id INT PRIMARY KEY, note CHAR(32))",
                "INSERT INTO locked_shop.orders SELECT seq, MD5(seq) FROM locked_shop.seq_1_to_500");
    }

    @AfterEach
    void dropData() {
        server.dropSchemas("locked\\_%");
    }

    @Test
    void backupNeedsNoDeleteAndRestoreNeedsNoWrite() throws IOException {
        String bucket = minio.newBucket();
        Repo appendOnly = account(bucket, "append", "s3:ListBucket", "s3:GetObject", "s3:PutObject");
        Repo readOnly = account(bucket, "read", "s3:ListBucket", "s3:GetObject");
        backUp(appendOnly, "monday").expectExit(0);
        backUp(appendOnly, "tuesday").expectExit(0);
        List<ObjectVersion> before = versions(bucket);
        assertThat(before).isEqualTo(withoutEvents(bucket));

        assertThat(backUp(readOnly, "wednesday").expectExit(1).stderr()).containsIgnoringCase("denied");
        Result prune = Lifeboat.run("prune", appendOnly, "--keep-last", 1).expectExit(1);
        assertThat(prune.stdout()).containsPattern("failed +monday").contains("Deleted 0 backups");
        assertThat(prune.stderr()).contains("an account that may delete");
        assertRestores(readOnly, "monday");
        assertThat(Lifeboat.succeed("doctor", readOnly, server, "--for", "restore")
                        .stdout())
                .contains("under _events/, where");
        assertThat(withoutEvents(bucket)).isEqualTo(before);
    }

    @Test
    void xbcloudPutNeedsNeitherReadNorDelete() throws IOException {
        String bucket = minio.newBucket();
        Repo writeOnly = account(bucket, "write", "s3:ListBucket", "s3:PutObject");
        Path files = Scratch.folder();
        Files.writeString(files.resolve("file"), "text");
        Path stream = Command.of(Product.MARIADB.program("mbstream"), "-c", "file")
                .in(files)
                .succeed()
                .stdoutFile();

        Lifeboat.command("xbcloud", "put", "--s3-endpoint=" + minio.endpoint(), writeOnly.location() + "/monday")
                .env(writeOnly.environment())
                .stdin(stream)
                .succeed();

        Repo repo = new Repo(writeOnly.location(), minio.environment(minio.port()));
        assertThat(Lifeboat.succeed("get", repo, "monday").stdoutFile()).hasSameBinaryContentAs(stream);
        Lifeboat.succeed("check", repo, "--max-age=1h");
    }

    @Test
    void objectLockBucketTakesBackupsAndOutlastsAPrune() {
        String bucket = "locked-" + System.nanoTime();
        minio.mc("mb", "--with-lock", "test/" + bucket).succeed();
        minio.mc("retention", "set", "--default", "COMPLIANCE", "1d", "test/" + bucket)
                .succeed();
        Repo repo = new Repo("s3://" + bucket + "/backups", minio.environment(minio.port()));
        backUp(repo, "monday").expectExit(0);
        backUp(repo, "tuesday").expectExit(0);
        List<String> keys = versions(bucket).stream().map(ObjectVersion::key).toList();
        assertThat(keys).as("each object is written once").doesNotHaveDuplicates();

        Lifeboat.succeed("prune", repo, "--keep-last", 1);
        assertThat(minio.client()
                        .listObjectsV2(list -> list.bucket(bucket).prefix("backups/monday"))
                        .contents())
                .isEmpty();
        assertThat(withoutEvents(bucket)).extracting(ObjectVersion::key).isEqualTo(keys);
        assertRestores(repo, "latest");
    }

    /** A deletion records that it has begun. */
    private List<ObjectVersion> withoutEvents(String bucket) {
        return versions(bucket).stream()
                .filter(version -> !version.key().startsWith("backups/_events/"))
                .toList();
    }

    private Result backUp(Repo repo, String name) {
        return Lifeboat.run("backup", repo, server, "--database", "locked_shop", "--name", name);
    }

    private void assertRestores(Repo repo, String name) {
        Lifeboat.succeed("restore", repo, server, name, "--rename", "locked_shop=locked_copy");
        assertThat(server.rows("SELECT * FROM locked_copy.orders ORDER BY id"))
                .hasSize(500)
                .isEqualTo(server.rows("SELECT * FROM locked_shop.orders ORDER BY id"));
    }

    private List<ObjectVersion> versions(String bucket) {
        return minio.client().listObjectVersions(list -> list.bucket(bucket)).versions();
    }

    private Repo account(String bucket, String role, String... actions) throws IOException {
        String user = role + "-" + bucket;
        String secret = "secret-of-" + role;
        Path policy = Scratch.folder().resolve("policy.json");
        List<String> resources = List.of("arn:aws:s3:::" + bucket, "arn:aws:s3:::" + bucket + "/*");
        new ObjectMapper()
                .writeValue(
                        policy.toFile(),
                        Map.of(
                                "Version",
                                "2012-10-17",
                                "Statement",
                                List.of(Map.of("Effect", "Allow", "Action", actions, "Resource", resources))));
        minio.mc("admin", "user", "add", "test", user, secret).succeed();
        minio.mc("admin", "policy", "create", "test", user, policy).succeed();
        minio.mc("admin", "policy", "attach", "test", user, "--user", user).succeed();
        Map<String, String> environment = new HashMap<>(minio.environment(minio.port()));
        environment.putAll(Map.of("AWS_ACCESS_KEY_ID", user, "AWS_SECRET_ACCESS_KEY", secret));
        return new Repo("s3://" + bucket + "/backups", environment);
    }
}
