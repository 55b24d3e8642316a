package dev.lifeboat.bench;

import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.DatabaseServer;
import dev.lifeboat.it.fixture.Loopback;
import dev.lifeboat.it.fixture.Scratch;
import dev.lifeboat.it.fixture.Tools;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The mydumper and myloader on the PATH. Debian's 0.10 is far slower than 1.0, so each figure names the version. */
final class Mydumper {
    private static final String VERSION = Command.of(Tools.program("mydumper"), "--version")
            .succeed()
            .stdout()
            .replaceFirst("(?s)^mydumper v?([^,]+),.*", "$1");

    private static final boolean OLD = VERSION.startsWith("0.10");

    /** Unset, they run with their default of four. */
    private static final String THREADS = System.getenv("MYDUMPER_THREADS");

    static final String DUMPER = "mydumper " + VERSION;
    static final String LOADER = "myloader " + VERSION;

    private Mydumper() {}

    /** With zstd, or with gzip where that is all there is. */
    static Command dump(DatabaseServer source, String schema, Path folder) {
        return program("mydumper", source, "")
                .with("--database", schema, "--outputdir", folder, OLD ? "--compress" : "--compress=zstd");
    }

    /** With the session that the option file in mydumper's packages sets up. */
    static Command load(DatabaseServer target, Path folder, boolean logged) {
        String options = """
                [myloader_session_variables]
                foreign_key_checks = 0
                unique_checks = %d
                sql_log_bin = %d
                """.formatted(target.product().isMariaDb() ? 1 : 0, logged ? 1 : 0);
        return program("myloader", target, options)
                .with("--directory", folder, logged ? List.of("--enable-binlog") : List.of());
    }

    private static Command program(String name, DatabaseServer server, String options) {
        try {
            Path file = Files.writeString(Scratch.folder().resolve("options.cnf"), "[client]\n" + options);
            Command command = Command.of(Tools.program(name), "--defaults-file", file)
                    .with("--host", Loopback.HOST, "--port", server.port(), "--user", "root")
                    .with(THREADS == null ? List.of() : List.of("--threads", THREADS));
            // It does not recognise conda-forge's build as MySQL.
            return OLD || server.product().isMariaDb()
                    ? command
                    : command.with("--server-version", "mysql-" + server.value("SELECT VERSION()"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
