package dev.lifeboat.it.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lifeboat.core.io.ChildProcess;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Secret;
import dev.lifeboat.core.server.ConnectionOptions;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.ServerSettings;
import dev.lifeboat.core.server.ServerVersion.Flavour;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.Tls;
import dev.lifeboat.core.sql.Sql;
import dev.lifeboat.core.vendor.ClientOptionFile;
import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.Core;
import dev.lifeboat.it.fixture.DatabaseServer;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Loopback;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Result;
import dev.lifeboat.it.fixture.Scratch;
import dev.lifeboat.it.fixture.Servers;
import dev.lifeboat.it.fixture.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class ConnectingIT {
    private static final String PASSWORD = " p#\"a's\\é; ";

    private static final Path FILES = Scratch.folder();
    private static DatabaseServer mysql;

    @BeforeAll
    static void startWithOwnCertificates() {
        certificate("server", "subjectAltName=IP:127.0.0.1", "rsa:2048");
        certificate("client", "keyUsage=digitalSignature", "ec", "-pkeyopt", "ec_paramgen_curve:P-256");
        openssl("pkey", "-in", "client.key", "-traditional", "-out", "client-bare.key");
        mysql = DatabaseServer.start(
                Product.MYSQL,
                "--ssl-cert=" + FILES.resolve("server.pem"),
                "--ssl-key=" + FILES.resolve("server.key"),
                "--ssl-ca=" + FILES.resolve("client.pem"));
        mysql.execute(
                "CREATE USER odd IDENTIFIED BY " + Sql.quoted(PASSWORD),
                "CREATE USER certified REQUIRE X509",
                "CREATE USER saved IDENTIFIED BY 'sesame'");
    }

    @AfterAll
    static void stop() {
        mysql.close();
    }

    private static void certificate(String name, String extension, String... key) {
        openssl(
                "req",
                "-x509",
                "-nodes",
                "-subj",
                "/CN=" + name,
                "-addext",
                extension,
                "-keyout",
                name + ".key",
                "-out",
                name + ".pem",
                "-newkey",
                List.of(key));
    }

    private static void openssl(Object... arguments) {
        Command.of(Product.MYSQL.program("openssl")).with(arguments).in(FILES).succeed();
    }

    private static String cipher(ServerSettings settings) {
        try (Server server = Server.connect(settings, Job.silent());
                Session session = server.open()) {
            return session.row("SHOW SESSION STATUS LIKE 'Ssl_cipher'").text(1);
        }
    }

    private static ServerSettings as(String user, String password) {
        return Core.account(mysql, user, password);
    }

    private static Tls tls(Tls.Mode mode, String ca) {
        return new Tls(mode, FILES.resolve(ca), null, null);
    }

    @Test
    void eachTlsModeKeepsItsPromise() {
        ServerSettings odd = as("odd", PASSWORD);
        assertThat(cipher(odd.withTls(Tls.DISABLED))).isEmpty();
        assertThat(cipher(odd)).isNotEmpty();
        assertThat(cipher(
                        odd.withTls(tls(Tls.Mode.VERIFY_IDENTITY, "server.pem")).withCompression(true)))
                .isNotEmpty();
        assertThatThrownBy(() -> cipher(odd.withTls(tls(Tls.Mode.VERIFY_CA, "client.pem"))))
                .hasMessageStartingWith("TLS with");

        ServerSettings otherName = ServerSettings.tcp("localhost", mysql.port(), "odd", new Secret(PASSWORD));
        assertThat(cipher(otherName.withTls(tls(Tls.Mode.VERIFY_CA, "server.pem"))))
                .isNotEmpty();
        assertThatThrownBy(() -> cipher(otherName.withTls(tls(Tls.Mode.VERIFY_IDENTITY, "server.pem"))))
                .hasMessageStartingWith("TLS with");

        ServerSettings plainServer = Core.root(Servers.mariadb());
        assertThatThrownBy(() -> cipher(plainServer.withTls(new Tls(Tls.Mode.REQUIRED, null, null, null))))
                .isInstanceOfSatisfying(
                        Failure.class, failure -> assertThat(failure.remedy()).contains("--ssl-mode"));
    }

    @Test
    void presentsAClientCertificateWithEitherFormOfKey() {
        assertThatThrownBy(() -> cipher(as("certified", ""))).hasMessageContaining("Access denied");
        for (String key : List.of("client.key", "client-bare.key")) {
            Tls tls = new Tls(Tls.Mode.REQUIRED, null, FILES.resolve("client.pem"), FILES.resolve(key));
            assertThat(cipher(as("certified", "").withTls(tls))).isNotEmpty();
        }
    }

    @Test
    void aPasswordWorksAtItsFirstUseOnEveryTransport() {
        ServerSettings tcp = as("odd", PASSWORD);
        for (ServerSettings settings :
                List.of(tcp, tcp.withTls(Tls.DISABLED), ServerSettings.socket(mysql.socket(), "odd", tcp.password()))) {
            mysql.execute("FLUSH PRIVILEGES"); // Empties the server's cache of passwords.
            assertThat(cipher(settings).isEmpty()).isEqualTo(!settings.equals(tcp));
        }
    }

    @Test
    void logsInByTheSystemsUserAsDebiansMariaDbExpects() {
        String user = System.getProperty("user.name");
        try (DatabaseServer mariadb = DatabaseServer.start(Product.MARIADB)) {
            mariadb.execute(
                    "GRANT USAGE ON *.* TO %s IDENTIFIED VIA mysql_native_password USING 'invalid' OR unix_socket"
                            .formatted(Sql.account(user, "localhost")));
            assertThat(cipher(ServerSettings.socket(mariadb.socket(), user, new Secret(""))))
                    .isEmpty();
        }
    }

    @Test
    void theVendorsClientAndLifeboatReadTheSameOptionFile() {
        ServerSettings settings = ServerSettings.socket(mysql.socket(), "odd", new Secret(PASSWORD));
        Path file;
        try (ClientOptionFile options = ClientOptionFile.write(settings, Flavour.MYSQL)) {
            file = Path.of(options.argument().substring("--defaults-file=".length()));
            List<String> client = List.of(
                    Product.MYSQL.program("mysql").toString(), options.argument(), "-NBe", "SELECT CURRENT_USER()");
            assertThat(ChildProcess.run(client, "", Job.silent())).isEqualTo("odd@%");
            assertThat(Lifeboat.run("doctor", options.argument(), "--for", "drill", "--server-bin", Product.MYSQL.bin())
                            .expectExit(0)
                            .stdout())
                    .contains("as odd@%", "A Unix socket");
        }
        assertThat(file).doesNotExist();
    }

    @Test
    void readsALoginPathThatTheVendorsEditorWrote() {
        Path home = Scratch.folder();
        // Without a terminal to ask on, the editor reads the password from its input.
        Command.of(Tools.program("python3"), "-c", "import os, sys; os.setsid(); os.execv(sys.argv[1], sys.argv[1:])")
                .with(
                        Product.MYSQL.program("mysql_config_editor"),
                        "set",
                        "--login-path=night",
                        "--user=saved",
                        "--password")
                .with("--host=" + Loopback.HOST, "--port=" + mysql.port())
                .env("HOME", home)
                .stdin("sesame\n".getBytes(UTF_8))
                .succeed();
        ServerSettings settings = ConnectionOptions.resolve(
                Map.of("no-defaults", "true", "login-path", "night"),
                ConnectionOptions.Saved.NONE,
                Map.of("HOME", home.toString()),
                () -> new Secret(""),
                Job.silent());
        assertThat(settings).isEqualTo(as("saved", "sesame"));
    }

    @Test
    void withoutTlsAKeyIsTakenOnlyFromWhereItMayBe() throws IOException {
        // The file takes away the exception for loopback, which leaves what a server on another machine gets.
        Path strict = Files.writeString(
                FILES.resolve("strict.cnf"), "[client]\nssl-mode=DISABLED\nskip-get-server-public-key\n");
        Path config =
                Files.writeString(FILES.resolve("keys.toml"), "[servers.trusted]\nget-server-public-key = true\n");
        Map<List<String>, Integer> exits = Map.of(
                List.of(), 1,
                List.of("--get-server-public-key"), 0,
                List.of("--config=" + config, "--server=trusted"), 0,
                List.of("--server-public-key-path=" + mysql.datadir().resolve("public_key.pem")), 0);
        exits.forEach((options, exit) -> {
            mysql.execute("FLUSH PRIVILEGES");
            Result result = Lifeboat.run(
                            "doctor",
                            "--defaults-file=" + strict,
                            "-h",
                            Loopback.HOST,
                            "-P",
                            mysql.port(),
                            "-usaved",
                            "-psesame",
                            "--for=drill",
                            "--server-bin",
                            Product.MYSQL.bin(),
                            options)
                    .expectExit(exit);
            assertThat(result.stdout()).contains(exit == 0 ? "as saved@%" : "--get-server-public-key");
        });
    }

    @Test
    void mariaDbsProgramsVerifyTheCertificateOrRefuse() {
        try (DatabaseServer mariadb = DatabaseServer.start(
                Product.MARIADB,
                "--ssl-cert=" + FILES.resolve("server.pem"),
                "--ssl-key=" + FILES.resolve("server.key"))) {
            for (String ca : List.of("server.pem", "client.pem")) {
                ServerSettings settings = Core.root(mariadb).withTls(tls(Tls.Mode.VERIFY_CA, ca));
                try (ClientOptionFile options = ClientOptionFile.write(settings, Flavour.MARIADB)) {
                    for (Command program : List.of(
                            Command.of(Product.MARIADB.program("mysql"), options.argument(), "-e", "DO 0"),
                            Command.of(
                                    Tools.program("mariadb-backup"),
                                    options.argument(),
                                    "--backup",
                                    "--target-dir=" + Scratch.folder()))) {
                        Result result = program.run().expectExit(ca.equals("server.pem") ? 0 : 1);
                        assertThat(result.stderr().matches("(?s).*SSL (connection )?error.*"))
                                .as(result.stderr())
                                .isEqualTo(ca.equals("client.pem"));
                    }
                }
            }
        }
    }
}
