package dev.lifeboat.it.ship;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lifeboat.core.io.TextFiles;
import dev.lifeboat.core.operations.init.BackupAccount;
import dev.lifeboat.core.server.ServerVersion;
import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.DatabaseServer;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Loopback;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Repo;
import dev.lifeboat.it.fixture.Result;
import dev.lifeboat.it.fixture.Running;
import dev.lifeboat.it.fixture.Scratch;
import dev.lifeboat.it.fixture.Servers;
import dev.lifeboat.it.fixture.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** The systemd units, the cron line, and the alerts on what their runs record. */
class SchedulingIT {
    private final Path folder = Scratch.folder();

    @Test
    @EnabledOnOs(OS.LINUX)
    void systemdFindsNoFault() throws IOException {
        Command verify = Command.of(Tools.program("systemd-analyze"), "verify", "--man=no");
        for (String unit : List.of("lifeboat-backup@.service", "lifeboat-backup@.timer", "lifeboat-binlog@.service")) {
            Files.writeString(folder.resolve(unit), installed("systemd/" + unit));
            verify.with(folder.resolve(unit.replace("@", "@nightly")));
        }
        // An unknown key is only a warning.
        assertThat(verify.succeed().stderr()).doesNotContain("lifeboat");
    }

    @Test
    void scheduledBackupsRaiseTheRightAlerts() throws IOException {
        Database server = Servers.mariadb();
        Files.writeString(folder.resolve("lifeboat.toml"), """
                [servers.main]
                no-defaults = true
                host = "%s"
                port = %d
                user = "root"
                [repositories.primary]
                location = "repo"
                [profiles.nightly]
                server = "main"
                repository = "primary"
                databases = "shop"
                max-age = "26h"
                metrics-file = "lifeboat.prom"
                """.formatted(Loopback.HOST, server.port()));
        Command cron = commandIn("cron/lifeboat", "\\* lifeboat (.*)");
        Command service = commandIn("systemd/lifeboat-backup@.service", "ExecStart=(.*)");
        Command check = Lifeboat.command("check", "--config", folder.resolve("lifeboat.toml"), "--profile", "nightly");
        try {
            service.run().expectExit(2);
            Files.createDirectories(folder.resolve("repo"));
            check.run().expectExit(4);
            assertFiring("1m", "LifeboatRunFailed", "LifeboatBackupOverdue", "LifeboatCheckFailed");

            Shipped.createShop(server);
            Result night = cron.succeed();
            assertThat(night.stdout() + night.stderr())
                    .as("what cron would mail")
                    .isEmpty();
            check.succeed();
            assertFiring("2h");
            assertFiring("27h", "LifeboatBackupOverdue", "LifeboatCheckSilent");

            server.execute("CREATE VIEW shop.broken AS SELECT id FROM shop.orders", "DROP TABLE shop.orders");
            service.run().expectExit(3);
            assertFiring("1m", "LifeboatRunInexact");

            Files.writeString(folder.resolve("lifeboat.prom"), "");
            assertFiring("2h", "LifeboatMetricsAbsent");
        } finally {
            server.dropSchemas("shop");
        }
    }

    @Test
    void anArchiverThatIsRestartedRaisesNoAlert() throws IOException {
        Path metrics = folder.resolve("lifeboat.prom");
        Repo repo = Repo.folder();
        try (DatabaseServer server = DatabaseServer.start(Product.MARIADB, "--log-bin", "--innodb-log-file-size=8M")) {
            Shipped.createShop(server);
            Shipped.grant(server);
            for (int run = 0; run < 2; run++) {
                try (Running archiver = Lifeboat.command(
                                "binlog", "archive", "--follow", repo, "--metrics-file", metrics)
                        .with(server.as("lifeboat_backup", Shipped.PASSWORD))
                        .start()) {
                    archiver.until(() ->
                            Files.exists(metrics) && TextFiles.read(metrics).matches("(?s).*exit_code\\{[^}]*} 0\n.*"));
                    archiver.signal("TERM").await().expectExit(143);
                }
                assertThat(metrics).content().contains("} 143\n");
            }
        }
        assertFiring("1m");
    }

    @Test
    void initGrantsWhatTheShippedFilesDo() throws IOException {
        Map<String, String> versions = Map.of("mysql", "8.4.2", "mariadb", "10.11.6-MariaDB");
        for (Map.Entry<String, String> vendor : versions.entrySet()) {
            assertThat(Shipped.file("grants/" + vendor.getKey() + ".sql"))
                    .content()
                    .containsIgnoringWhitespaces("GRANT %s ON *.* TO lifeboat_backup;"
                            .formatted(String.join(
                                    ", ", BackupAccount.privileges(ServerVersion.parse(vendor.getValue())))));
        }
    }

    /** Has promtool hold the metrics file as it is now, and compares the alerts that fire after a while. */
    private void assertFiring(String after, String... alerts) throws IOException {
        List<Map<String, String>> series = new ArrayList<>();
        for (String line : Files.readAllLines(folder.resolve("lifeboat.prom"))) {
            if (!line.startsWith("#")) {
                String name = line.substring(0, line.lastIndexOf(' '));
                long value = (long) Double.parseDouble(line.substring(name.length()));
                // promtool's clock starts at 0.
                long origin = name.contains("_timestamp_") ? Instant.now().getEpochSecond() : 0;
                series.add(Map.of("series", name, "values", (value - origin) + "+0x500"));
            }
        }
        Map<String, Object> firing = Map.of(
                "expr",
                "count by (alertname) (ALERTS{alertstate='firing'})",
                "eval_time",
                after,
                "exp_samples",
                Stream.of(alerts)
                        .map(alert -> Map.of("labels", "{alertname='" + alert + "'}", "value", 1))
                        .toList());
        Path test = folder.resolve("rule-test.yml");
        new ObjectMapper()
                .writeValue(
                        test.toFile(),
                        Map.of(
                                "rule_files",
                                        List.of(Shipped.file("prometheus/alerts.yml")
                                                .toString()),
                                "evaluation_interval", "4m",
                                "tests",
                                        List.of(Map.of(
                                                "interval",
                                                "4m",
                                                "input_series",
                                                series,
                                                "promql_expr_test",
                                                List.of(firing)))));
        Command.of(Tools.program("promtool"), "test", "rules", test).succeed();
    }

    private Command commandIn(String file, String pattern) throws IOException {
        Matcher line = Pattern.compile(pattern).matcher(installed(file));
        assertThat(line.find()).as(file).isTrue();
        return Command.shell(line.group(1).replace("%i", "nightly"));
    }

    private String installed(String file) throws IOException {
        return Files.readString(Shipped.file(file))
                .replace("/usr/bin/lifeboat", '"' + Lifeboat.PROGRAM.toString() + '"')
                .replace("/etc/lifeboat", folder.toString());
    }
}
