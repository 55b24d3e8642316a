package dev.lifeboat.it.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.ServerVersion.Flavour;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.environment.ServerEnvironment;
import dev.lifeboat.core.vendor.PrivateServer;
import dev.lifeboat.core.vendor.VendorPrograms;
import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Running;
import dev.lifeboat.it.fixture.Scratch;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class PrivateServerIT {
    /** Holds a private server until it is killed. */
    static final class Parent {
        public static void main(String[] arguments) throws InterruptedException {
            PrivateServer.open(
                    VendorPrograms.of(null),
                    Flavour.MARIADB,
                    Path.of(arguments[0]),
                    ServerEnvironment.UNKNOWN,
                    List.of(),
                    Job.silent());
            System.err.println("ready");
            Thread.currentThread().join();
        }
    }

    private static String ask(PrivateServer server, String... statements) {
        try (Server connected = Server.connect(server.settings(), Job.silent());
                Session session = connected.open()) {
            Arrays.stream(statements).limit(statements.length - 1L).forEach(session::execute);
            return session.text(statements[statements.length - 1]);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void createsADirectoryAndGetsBackIntoItWithoutItsPassword(Product product) {
        Flavour flavour = product.isMariaDb() ? Flavour.MARIADB : Flavour.MYSQL;
        VendorPrograms programs = VendorPrograms.of(product.bin());
        Path datadir = Scratch.folder().resolve("a data dir");
        try (PrivateServer server = PrivateServer.create(
                programs, flavour, datadir, ServerEnvironment.UNKNOWN, List.of("--max-connections=33"), Job.silent())) {
            assertThat(Path.of(ask(server, "SELECT @@tmpdir")))
                    .isEqualTo(server.settings().socket().getParent());
            assertThat(
                            ask(
                                    server,
                                    "CREATE DATABASE kept",
                                    "ALTER USER root@localhost IDENTIFIED BY 'unknown'",
                                    "SELECT CONCAT_WS(' ', @@max_connections, @@skip_networking + 0, @@event_scheduler, @@log_bin + 0)"))
                    .isEqualTo("33 1 OFF 0");

            server.shutDown();
        }
        assertThatThrownBy(() -> PrivateServer.create(
                        programs, flavour, datadir, ServerEnvironment.UNKNOWN, List.of(), Job.silent()))
                .hasMessageContaining("not empty");
        Path socket;
        try (PrivateServer server =
                PrivateServer.open(programs, flavour, datadir, ServerEnvironment.UNKNOWN, List.of(), Job.silent())) {
            socket = server.settings().socket();
            assertThat(ask(server, "SHOW DATABASES LIKE 'kept'")).isEqualTo("kept");
            server.shutDown();
        }
        assertThat(socket.getParent()).doesNotExist();
        assertThatThrownBy(() -> PrivateServer.open(
                        programs,
                        flavour,
                        datadir,
                        ServerEnvironment.UNKNOWN,
                        List.of("--no-such-option"),
                        Job.silent()))
                .hasMessageContaining("no-such-option");
        Scratch.delete(datadir);
    }

    @Test
    void diesWithItsParent() {
        Path datadir = Scratch.folder().resolve("data");
        try (PrivateServer server = PrivateServer.create(
                VendorPrograms.of(null),
                Flavour.MARIADB,
                datadir,
                ServerEnvironment.UNKNOWN,
                List.of(),
                Job.silent())) {
            server.shutDown();
        }
        Path temporary = Scratch.folder();
        try (Running parent = Command.of(
                        Path.of(System.getProperty("java.home"), "bin", "java"), "-XX:TieredStopAtLevel=1")
                .with(
                        "-Djava.io.tmpdir=" + temporary,
                        "-cp",
                        System.getProperty("java.class.path"),
                        Parent.class.getName(),
                        datadir)
                .start()) {
            parent.until(() -> parent.stderr().contains("ready"));
            List<ProcessHandle> family = parent.process().descendants().toList();
            assertThat(family)
                    .anyMatch(process -> process.info().command().orElse("").endsWith("mariadbd"));
            parent.signal("KILL").await();
            // A process that has ended has no command, even if nobody has collected its status.
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> family.stream()
                            .allMatch(process -> process.info().command().isEmpty()));
        }
        Scratch.delete(datadir);
    }
}
