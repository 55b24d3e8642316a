package dev.lifeboat.it.service;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.core.io.TextFiles;
import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.DatabaseServer;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Repo;
import dev.lifeboat.it.fixture.Running;
import dev.lifeboat.it.fixture.Scratch;
import dev.lifeboat.it.fixture.Servers;
import dev.lifeboat.it.fixture.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** From {@code lifeboat init} through the loss of the host to a working application. */
class InitIT {

    private final Path host = Scratch.folder();
    private final Path output = host.resolve("life boat's 100%");

    @Test
    void mariaDbComesBackFromTheSheetAlone() throws IOException {
        comesBackFromTheSheetAlone(Product.MARIADB, "cron");
    }

    @Test
    @Tag("wide")
    void mysqlComesBackFromTheSheetAlone() throws IOException {
        comesBackFromTheSheetAlone(Product.MYSQL, "systemd");
    }

    @Test
    @Tag("wide")
    void aPhysicalBackupComesBackFromTheSheetAlone() throws IOException {
        comesBackFromTheSheetAlone(Product.MARIADB, "systemd", "--physical");
    }

    private void comesBackFromTheSheetAlone(Product product, String scheduler, Object... more) throws IOException {
        Repo bucket = Servers.minio().newRepo();
        Repo second = Repo.folder();
        Path safe = Scratch.folder();
        String before;
        try (DatabaseServer source = Sites.start(product)) {
            source.execute("SET GLOBAL TRANSACTION ISOLATION LEVEL SERIALIZABLE");
            String said = Lifeboat.command(
                            "init", "--yes", "--output", output, bucket, source, "--copy-to", second.location())
                    .with("--scheduler", scheduler, "--server-bin", product.bin(), List.of(more))
                    .succeed()
                    .stdout();
            assertThat(said)
                    .contains("GRANT SELECT", "s3:PutObject", "a drill proved, with the replay", "off this host")
                    .doesNotContain("The backups are only in");
            String outsideCheck = said.lines()
                    .filter(line -> line.contains("lifeboat check "))
                    .findFirst()
                    .orElseThrow();
            assertThat(Command.shell(outsideCheck)
                            .env(bucket.environment())
                            .succeed()
                            .stdout())
                    .containsPattern("ok +nightly +backup");
            for (String secret : List.of("identity.txt", "drill.key", "main.password", "primary.s3-secret-key")) {
                assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(output.resolve(secret))))
                        .isEqualTo("rw-------");
                assertThat(said
                                + TextFiles.read(output.resolve("recovery.md"))
                                + TextFiles.read(output.resolve("lifeboat.toml")))
                        .doesNotContain(TextFiles.read(output.resolve(secret))
                                .lines()
                                .reduce((first, last) -> last)
                                .orElseThrow());
            }
            assertThat(source.rows("SHOW BINLOG EVENTS").toString())
                    .contains("lifeboat_backup")
                    .doesNotContain(
                            TextFiles.read(output.resolve("main.password")).strip());
            Files.move(output.resolve("identity.txt"), safe.resolve("identity.txt"));
            Files.copy(output.resolve("recovery.md"), safe.resolve("recovery.md"));

            job(scheduler, "backup").succeed();
            Sites.work(source);
            archive(scheduler, bucket);
            for (String name : List.of("copy", "prune", "prune-copy", "drill")) {
                job(scheduler, name).succeed();
            }
            job(scheduler, "check").succeed();
            assertThat(Lifeboat.succeed("list", bucket).stdout()).contains("with replay");
            assertThat(Lifeboat.succeed("list", second).stdout()).contains("complete");
            before = Sites.answers(source);
        }
        Scratch.delete(host);

        List<String> steps = Pattern.compile("(?s)```sh\n(.*?)```")
                .matcher(TextFiles.read(safe.resolve("recovery.md")))
                .results()
                .map(block -> block.group(1))
                .toList();
        assertThat(steps).hasSize(2);
        Path socket = safe.resolve("socket");
        Function<String, Command> bareMachine = step -> Command.shell(step)
                .onPath(product.bin())
                .env("TZ", "America/New_York")
                .env("AWS_ACCESS_KEY_ID", bucket.environment().get("AWS_ACCESS_KEY_ID"))
                .env("AWS_SECRET_ACCESS_KEY", bucket.environment().get("AWS_SECRET_ACCESS_KEY"))
                .env("KEY", safe.resolve("identity.txt"))
                .env("DATADIR", safe.resolve("data"));
        bareMachine.apply(steps.get(0)).succeed();
        // Only so that it keeps off this machine's ports and sockets.
        String apart = " --skip-networking --loose-mysqlx=OFF --tmpdir=%s --socket=%s".formatted(safe, socket);
        try (Running server = bareMachine.apply(steps.get(1).strip() + apart).start()) {
            server.until(() -> server.stderr().contains("d: ready for connections"));
            assertThat(Sites.answers(product, "--socket=" + socket))
                    .isEqualTo(before)
                    .contains("found\t2", "tidy\tENABLED");
        }
    }

    @Test
    void asksWhatIsOpenAndLeavesNothingAfterAFailure() throws IOException {
        try (DatabaseServer server = DatabaseServer.start(Product.MARIADB, "--innodb-log-file-size=8M")) {
            server.execute("CREATE DATABASE shop", "CREATE USER weak IDENTIFIED BY 'weak'");
            Path file = Files.createFile(host.resolve("file"));
            Lifeboat.run("init", server).expectExit(2);
            assertThat(Lifeboat.run("init", "--yes", "--output", output, server, "-r", file.resolve("repo"))
                            .exitCode())
                    .isIn(2, 5);
            assertThat(Lifeboat.run("init", "--yes", "--output", output, server.as("weak", "weak"), Repo.folder())
                            .expectExit(5)
                            .stderr())
                    .contains("GRANT SELECT");
            assertThat(output).isEmptyDirectory();
            assertThat(server.column("SELECT User FROM mysql.user")).doesNotContain("lifeboat_backup");

            String answers = String.join("\n", Repo.folder().location(), "", output.toString(), "n", "n", "");
            assertThat(Lifeboat.command("init", server)
                            .stdin(answers.getBytes(UTF_8))
                            .succeed()
                            .stdout())
                    .contains("The jobs log in as root", "The backups are only in");
            assertThat(Lifeboat.succeed("drill", "--config", output.resolve("lifeboat.toml"), "--profile", "nightly")
                            .stdout())
                    .contains("No binary logs were replayed: the backup records no position");
            assertThat(output.resolve("lifeboat-nightly.cron"))
                    .content()
                    .contains(" drill ")
                    .doesNotContain("archive", "copy");

            String key = TextFiles.read(output.resolve("identity.txt"));
            Lifeboat.run("init", "--yes", "--output", output, server, Repo.folder())
                    .expectExit(5);
            assertThat(output.resolve("identity.txt")).hasContent(key);
        }
    }

    /** Under systemd the archiver keeps running, and is stopped once it has the last change. */
    private void archive(String scheduler, Repo bucket) throws IOException {
        if (scheduler.equals("cron")) {
            job(scheduler, "archive").succeed();
            return;
        }
        try (Stream<Path> units = Files.list(output)) {
            Command verify = Command.of(Tools.program("systemd-analyze"), "verify", "--man=no")
                    .with(units.filter(unit -> unit.toString().matches(".*\\.(service|timer)"))
                            .toList());
            assertThat(verify.succeed().stderr()).doesNotContain("lifeboat");
        }
        Instant changed = Instant.now();
        try (Running archiver = job(scheduler, "archive").start()) {
            archiver.until(() ->
                    Lifeboat.succeed("list", bucket, "--json").json().findValuesAsText("recoverableUntil").stream()
                            .anyMatch(until -> !until.equals("null")
                                    && Instant.parse(until).isAfter(changed)));
            archiver.signal("TERM").await().expectExit(143);
        }
    }

    /** As its scheduler would start it, with none of the variables that {@code init} had. */
    private Command job(String scheduler, String name) {
        if (scheduler.equals("systemd")) {
            String unit = TextFiles.read(output.resolve("lifeboat-nightly-" + name + ".service"))
                    .replace("%%", "%");
            return Command.shell(unit.lines()
                    .filter(line -> line.matches("(Environment|ExecStart)=.*"))
                    .map(line -> line.replaceFirst("^Environment=", "export ").replaceFirst("^ExecStart=", "exec "))
                    .collect(Collectors.joining("\n")));
        }
        String words = Map.of("archive", "binlog archive", "prune", "prune --config", "prune-copy", "prune --repo")
                .getOrDefault(name, name);
        List<String> lines =
                TextFiles.read(output.resolve("lifeboat-nightly.cron")).lines().toList();
        String line = lines.stream()
                .filter(each -> each.contains("lifeboat " + words))
                .findFirst()
                .orElseThrow();
        return Command.shell(Stream.concat(
                        lines.stream().filter(each -> each.matches("\\w+=.*")).map(each -> "export " + each),
                        Stream.of(line.split(" ", 7)[6].replace("\\%", "%")))
                .collect(Collectors.joining("\n")));
    }
}
