package dev.lifeboat.core.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Secret;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A server may answer any statement by asking for any file of the client's. This one does, and gets none. */
class LocalFileTest {
    private static final String CONTENT = "the contents of a private file";

    @TempDir
    Path folder;

    private String received(String trigger, Consumer<ServerSettings> client) throws IOException {
        Path file = Files.writeString(folder.resolve("private"), CONTENT);
        try (FileAskingServer server = new FileAskingServer(trigger, file)) {
            client.accept(ServerSettings.tcp("127.0.0.1", server.port(), "user", new Secret("")));
            return server.uploadsOnceIdle();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"auto_increment_increment", "CONNECTION_ID", "SELECT 'ordinary'"})
    void neitherTheDriversStatementsNorOursSendAFile(String trigger) throws IOException {
        assertThat(received(
                        trigger,
                        settings -> assertThatThrownBy(() -> {
                                    try (Server server = Server.connect(settings, Job.silent());
                                            Session session = server.open()) {
                                        session.query("SELECT 'ordinary'");
                                    }
                                })
                                .isInstanceOf(Failure.class)))
                .startsWith("asked;")
                .doesNotContain(CONTENT);
    }

    @Test
    void aLoadSendsItsRowsWhicheverFileIsNamed() throws IOException {
        assertThat(received("LOAD DATA", settings -> load(settings, new ByteArrayInputStream("rows".getBytes(UTF_8)))))
                .isEqualTo("asked;rows;end");
    }

    @Test
    void aLoadWhoseRowsFailIsNeverEnded() throws IOException {
        InputStream broken = new InputStream() {
            @Override
            public int read() throws IOException {
                throw new IOException("damaged");
            }

            @Override
            public int read(byte[] bytes, int offset, int length) throws IOException {
                return read();
            }
        };
        assertThat(received(
                        "LOAD DATA",
                        settings ->
                                assertThatThrownBy(() -> load(settings, broken)).hasMessageContaining("damaged")))
                .isEqualTo("asked;");
    }

    private static void load(ServerSettings settings, InputStream rows) {
        try (Server server = Server.connect(settings, Job.silent());
                Session session = server.open()) {
            session.load("LOAD DATA LOCAL INFILE 'rows' INTO TABLE t", rows);
        }
    }
}
