package dev.lifeboat.core.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Secret;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Clock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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
                        profile,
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

        profile = Map.of("user", "profile", "password", "profile");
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
        assertThat(resolve().host()).isEqualTo("localhost");
        assertThat(events).singleElement().isInstanceOf(Event.Warning.class);
    }
}
