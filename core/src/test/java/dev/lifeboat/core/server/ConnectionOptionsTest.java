package dev.lifeboat.core.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Secret;
import dev.lifeboat.core.vendor.ClientOptionFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Clock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Works out settings only; nothing here connects, or reads a file outside its own folder. */
class ConnectionOptionsTest {
    @TempDir
    Path home;

    private final Map<String, String> environment = new HashMap<>();
    private final List<Event> events = new ArrayList<>();
    private Map<String, String> profile = Map.of();
    private @Nullable Supplier<Secret> profilePassword;
    private boolean chosenByName;

    private Path file(String name, String text) throws IOException {
        Files.createDirectories(home.resolve(name).getParent());
        return Files.writeString(home.resolve(name), text);
    }

    private ServerSettings resolve(String... flags) {
        Map<String, String> given = new HashMap<>();
        for (String flag : flags) {
            given.put(flag.substring(0, flag.indexOf('=')), flag.substring(flag.indexOf('=') + 1));
        }
        environment.put("HOME", home.toString());
        return new ConnectionOptions(
                        given,
                        new ConnectionOptions.Saved(profile, profilePassword, chosenByName),
                        environment,
                        List.of(home.resolve("system.cnf")),
                        List.of(home.resolve("usual.sock")))
                .resolve(() -> new Secret("typed"), new Job(events::add, Clock.systemUTC()));
    }

    @Test
    void laterFilesAndStrongerOriginsWin() throws IOException {
        file(
                "system.cnf",
                "[client]\nuser=system\nport=1111\nhost=a\n[mysqld]\nport=9\n!includedir " + home.resolve("d"));
        file("d/1.cnf", "[client-server]\nloose_port = 2222\n");
        file("d/2.txt", "[client]\nport=9\n");
        file(
                ".my.cnf",
                "\uFEFF; note\r\n[MySQL]\r\nuser = me # comment\r\npassword=file\r\nauto-rehash\r\n[client_x]\nhost=b");
        environment.putAll(Map.of("MYSQL_PWD", "variable", "MYSQL_GROUP_SUFFIX", "_x"));
        assertThat(resolve()).isEqualTo(ServerSettings.tcp("b", 2222, "me", new Secret("file")));
        assertThat(resolve("no-defaults=true", "port=5").password()).isEqualTo(new Secret("variable"));
        assertThat(resolve("defaults-file=" + file("only.cnf", "[lifeboat]\nport=7"))
                        .address())
                .isEqualTo("localhost:7");

        profile = Map.of("user", "profile");
        profilePassword = () -> new Secret("profile");
        assertThat(resolve("host=c")).isEqualTo(ServerSettings.tcp("c", 2222, "profile", new Secret("variable")));
    }

    @Test
    void choosesBetweenSocketAndAddress() throws IOException {
        assertThat(resolve().socket()).isNull();
        Path usual = file("usual.sock", "");
        assertThat(resolve().socket()).isEqualTo(usual);
        assertThat(resolve("port=5").socket()).isNull();
        file(".my.cnf", "[client]\nsocket=/file.sock\nport=5");
        assertThat(resolve("host=localhost").address()).isEqualTo("/file.sock");
        assertThat(resolve("port=6").address()).isEqualTo("localhost:6");
        assertThat(resolve("host=::1").address()).isEqualTo("[::1]:5");
        assertThat(resolve("protocol=tcp").socket()).isNull();
        file(".my.cnf", "[client]\nprotocol=socket\nsocket=/run/near.sock");
        assertThat(resolve("host=far").socket()).isNull();
        assertThat(resolve().socket()).hasToString("/run/near.sock");
        file(".my.cnf", "[client]\nhost=far\nprotocol=tcp");
        assertThat(resolve("socket=/flag.sock").address()).isEqualTo("/flag.sock");
    }

    @ParameterizedTest
    @CsvSource({
        "user=a,PREFERRED",
        "ssl-ca=ca,VERIFY_CA",
        "ssl,REQUIRED",
        "skip-ssl,DISABLED",
        "ssl-verify-server-cert,VERIFY_IDENTITY",
        "ssl_mode=required,REQUIRED"
    })
    void readsTlsInEitherVendorsSpelling(String line, Tls.Mode mode) throws IOException {
        file(".my.cnf", "[client]\n" + line);
        assertThat(resolve().tls().mode()).isEqualTo(mode);
    }

    @Test
    void asksOnlyWhenAFileSaysSoAndNoFlagAnswers() throws IOException {
        file(".my.cnf", "[client]\npassword");
        assertThat(resolve().password()).isEqualTo(new Secret("typed"));
        assertThat(resolve("password=flag").password()).isEqualTo(new Secret("flag"));
    }

    @Test
    void badFilesAreNamedWithoutTheirContents() throws IOException {
        Path headless = file("headless.cnf", "password=hunter2");
        assertThatThrownBy(() -> resolve("defaults-file=" + headless))
                .hasMessageContaining("Line 1")
                .hasMessageNotContaining("hunter2");
        assertThatThrownBy(() -> resolve("defaults-file=" + home.resolve("absent")))
                .hasMessageContaining("absent");
        Path loop = file("loop.cnf", "!include " + home.resolve("loop.cnf"));
        assertThatThrownBy(() -> resolve("defaults-file=" + loop)).hasMessageContaining("circle");
        assertThatThrownBy(() -> resolve("login-path=absent")).hasMessageContaining("no login path named absent");

        Files.setPosixFilePermissions(
                file(".my.cnf", "[client]\nhost=planted"), PosixFilePermissions.fromString("rw-rw-rw-"));
        assertThatThrownBy(this::resolve)
                .hasMessageContaining("Anyone may write")
                .isInstanceOfSatisfying(
                        Failure.class, failure -> assertThat(failure.kind()).isEqualTo(Failure.Kind.USAGE));
        Path including = file("including.cnf", "!include " + home.resolve(".my.cnf"));
        assertThatThrownBy(() -> resolve("defaults-file=" + including)).hasMessageContaining("Anyone may write");
        assertThat(resolve("no-defaults=true").host()).isEqualTo("localhost");
        Files.setPosixFilePermissions(file(".mylogin.cnf", ""), PosixFilePermissions.fromString("rw-r--r--"));
        assertThatThrownBy(() -> resolve("no-defaults=true")).hasMessageContaining("not private");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            user=a;password=x                                   | user=a host=far          | x
            password=x                                          | user=b host=far          | x
            user=a;password=x                                   | user=b                   | ''
            user=a;password=x;[lifeboat];user=b                 | host=far                 | ''
            user=a;password=x;[lifeboat];user=b;password=y      | user=a                   | x
            host=db1;password=x                                 | host=DB1                 | x
            host=db1;password=x                                 | host=db2                 | ''
            host=db1;password=x                                 | port=3307                | ''
            host=db1;password=x                                 | socket=/s                | ''
            host=db1;[lifeboat];password=x                      | host=db2                 | ''
            host=db1;password=x;[night];host=db2                | login-path=night         | ''
            password=x;[night];host=db2                         | login-path=night         | x
            port=3306;password=x                                | host=far                 | x
            port=3307;password=x                                | port=3308                | ''
            socket=/s;password=x                                | host=127.0.0.1           | x
            socket=/s;password=x                                | host=far                 | ''
            socket=/s;password=x                                | socket=/t                | ''
            host=127.0.0.1;port=5;password=x                    | host=localhost port=5    | x
            host=127.0.0.1;port=5;password=x                    | host=127.0.0.2           | ''
            user=a;password=x                                   | user=b password=given    | given
            """)
    void aFilesPasswordGoesOnlyWithItsUserAndServer(String lines, String flags, String sent) throws IOException {
        file("system.cnf", "[client-server]\nsocket=/packaged.sock");
        file(".my.cnf", "[client]\n" + lines.replace(';', '\n'));
        assertThat(resolve(flags.split(" ", -1)).password().reveal()).isEqualTo(sent);
        assertThat(events).hasSize(sent.isEmpty() ? 1 : 0);
    }

    @Test
    void aProfilesPasswordIsNotEvenFetchedForAnotherUserOrServer() {
        profile = Map.of("host", "db1", "user", "backup");
        profilePassword = () -> new Secret("profile");
        assertThat(resolve("user=backup", "host=db1", "port=3306").password().reveal())
                .isEqualTo("profile");
        profilePassword = () -> {
            throw new AssertionError("fetched");
        };
        for (String flag : List.of("user=root", "host=db2", "port=3307", "socket=/s")) {
            assertThat(resolve(flag).password().reveal()).as(flag).isEmpty();
        }
        assertThat(events.get(0).toString()).contains("for the user backup", "not sent for root");
        environment.put("MYSQL_HOST", "db2");
        assertThat(resolve().password().reveal()).isEmpty();
        environment.put("MYSQL_PWD", "variable");
        assertThat(resolve("user=root").password().reveal()).isEqualTo("variable");
    }

    @Test
    void aFileThatAProfileNamesHoldsThatProfilesPassword() throws IOException {
        Path included = file("included.cnf", "[client]\npassword=x");
        profile = Map.of(
                "host",
                "db1",
                "user",
                "backup",
                "defaults-extra-file",
                file("extra.cnf", "!include " + included).toString());
        assertThat(resolve().password().reveal()).isEqualTo("x");
        assertThat(resolve("user=root").password().reveal()).isEmpty();
        assertThat(resolve("host=db2").password().reveal()).isEmpty();
    }

    @Test
    void theEnvironmentsPasswordGoesWithItsHost() {
        environment.putAll(Map.of("MYSQL_HOST", "db1", "MYSQL_PWD", "variable"));
        assertThat(resolve("user=any", "port=5").password().reveal()).isEqualTo("variable");
        assertThat(resolve("host=db2").password().reveal()).isEmpty();
        profile = Map.of("host", "db2");
        chosenByName = true;
        assertThat(resolve())
                .isEqualTo(ServerSettings.tcp("db2", 3306, System.getProperty("user.name"), new Secret("")));
    }

    @ParameterizedTest
    @CsvSource({
        "localhost,true",
        "127.0.0.1,true",
        "127.8.9.10,true",
        "::1,true",
        "db1,false",
        "192.0.2.1,false",
        "127.0.0.1.example,false",
        "127.0.0.999,false"
    })
    void onlyAServerOnLoopbackIsAskedForItsKeyUnbidden(String host, boolean asked) throws IOException {
        ServerSettings settings = resolve("host=" + host);
        assertThat(settings.publicKey().ask()).isEqualTo(asked);
        try (ClientOptionFile options = ClientOptionFile.write(settings, ServerVersion.Flavour.MYSQL)) {
            assertThat(Path.of(options.argument().split("=", 2)[1]))
                    .content()
                    .contains("get-server-public-key=\"%d\"".formatted(asked ? 1 : 0));
        }
        assertThat(resolve("host=" + host, "get-server-public-key=true")
                        .publicKey()
                        .ask())
                .isTrue();
        file(".my.cnf", "[client]\nget_server_public_key");
        assertThat(resolve("host=" + host).publicKey().ask()).isTrue();
    }

    @Test
    void aCheckOfCertificatesThatCannotBeMadeIsRefused() throws IOException {
        file(".my.cnf", "[client]\nssl-capath=/authorities");
        assertThatThrownBy(this::resolve).hasMessageContaining("ssl-capath");
        assertThat(resolve("ssl-ca=ca").tls().mode()).isEqualTo(Tls.Mode.VERIFY_CA);
        file(".my.cnf", "[client]\nssl-ca=ca\nssl-crl=revoked");
        assertThatThrownBy(this::resolve).hasMessageContaining("ssl-crl");
        file(".my.cnf", "[client]\nssl-ca=ca\nssl-crl=revoked\n[lifeboat]\nssl-crl =");
        assertThat(resolve().tls().mode()).isEqualTo(Tls.Mode.VERIFY_CA);
    }
}
