package dev.lifeboat.it.restore;

import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Loopback;
import dev.lifeboat.it.fixture.Scratch;
import dev.lifeboat.it.fixture.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** One small schema, as each kind of source holds it. */
final class Dumps {

    static final String SCHEMA = "pact";
    static final String OWNER = "CREATE USER IF NOT EXISTS pact_owner";
    static final String ITEM = "CREATE TABLE pact.item (id INT PRIMARY KEY, name VARCHAR(9))";
    static final String SCRIPT = """
            CREATE DATABASE pact;
            USE pact;
            %s;
            INSERT INTO item VALUES (1, 'anchor'), (2, 'rope');
            CREATE TABLE audit (id INT PRIMARY KEY, item INT, CONSTRAINT about FOREIGN KEY (item) REFERENCES item (id));
            INSERT INTO audit VALUES (1, 1);
            CREATE TRIGGER logged AFTER INSERT ON item FOR EACH ROW INSERT INTO pact.audit VALUES (NEW.id, NULL);
            CREATE DEFINER = pact_owner PROCEDURE wipe() DELETE FROM pact.audit;
            CREATE EVENT sweep ON SCHEDULE EVERY 1 DAY STARTS '2037-01-01' DO DELETE FROM pact.audit;
            """.formatted(ITEM);

    enum Source {
        BACKUP("repo"),
        SCRIPT("pact.sql"),
        /** Too long to be taken for a file. */
        PIPE("long.sql"),
        MYDUMPER("mydumper"),
        SHELL("shell"),
        /** The rows of one table, which must exist. */
        CSV("item.csv");

        final String path;

        Source(String path) {
            this.path = path;
        }
    }

    final Path folder = Scratch.folder();
    final List<String> fingerprint;

    Dumps(Database server) throws IOException {
        server.load(OWNER + ";" + SCRIPT);
        try {
            fingerprint = server.fingerprint(SCHEMA);
            Lifeboat.succeed("backup", "--repo", folder.resolve("repo"), server, "--name", "b", "--database", SCHEMA);
            String script =
                    server.client("mysqldump", "-R", "-E", SCHEMA).succeed().stdout();
            Files.writeString(folder.resolve("pact.sql"), script);
            Files.writeString(
                    folder.resolve("long.sql"),
                    script.replace(
                            "-- Dump completed", ("-- " + "x".repeat(1000) + "\n").repeat(5000) + "-- Dump completed"));
            Command.of(Tools.program("mydumper"), "--host", Loopback.HOST, "--port", server.port(), "--user", "root")
                    .with(
                            "--database",
                            SCHEMA,
                            "--triggers",
                            "--routines",
                            "--events",
                            "--outputdir",
                            folder.resolve("mydumper"))
                    .succeed();
            writeShellFolder(server, Files.createDirectory(folder.resolve("shell")));
            Files.writeString(folder.resolve("item.csv"), "id,name\n1,anchor\n2,rope\n");
        } finally {
            server.execute("DROP DATABASE pact", "DROP USER pact_owner");
        }
    }

    /** Loads the source into {@code schema}. {@code root} is this folder, or a bucket that holds a copy of it. */
    Command command(Source source, Object root, String schema) {
        String place = root + "/" + source.path;
        return switch (source) {
            case BACKUP ->
                Lifeboat.command("restore", "--repo", place, "b")
                        .with(schema.equals(SCHEMA) ? List.of() : List.of("--rename", "pact=" + schema));
            case PIPE -> Lifeboat.command("import", "-", "--database", schema).stdin(Path.of(place));
            case CSV -> Lifeboat.command("import", place, "--table", schema + ".item");
            default -> Lifeboat.command("import", place, "--database", schema);
        };
    }

    /** MySQL Shell's layout, with the server's own definitions. */
    private static void writeShellFolder(Database server, Path shell) throws IOException {
        Files.writeString(
                shell.resolve("@.json"),
                "{\"version\": \"2.0.1\", \"schemas\": [\"pact\"], \"basenames\": {\"pact\": \"pact\"}}");
        Files.writeString(shell.resolve("@.done.json"), "{}");
        Files.writeString(
                shell.resolve("pact.json"),
                "{\"tables\": [\"item\", \"audit\"], \"basenames\": {\"item\": \"pact@item\", \"audit\": \"pact@audit\"}}");
        server.client("mysqldump", "-R", "-E", "--no-data", "--no-create-info", "--skip-triggers", SCHEMA)
                .stdout(shell.resolve("pact.sql"))
                .succeed();
        for (Map.Entry<String, String> table :
                Map.of("item", "name", "audit", "item").entrySet()) {
            String base = "pact@" + table.getKey();
            Files.writeString(
                    shell.resolve(base + ".json"),
                    "{\"options\": {\"columns\": [\"id\", \"%s\"]}}".formatted(table.getValue()));
            server.client("mysqldump", "--no-data", SCHEMA, table.getKey())
                    .stdout(shell.resolve(base + ".sql"))
                    .succeed();
            server.client("mysql", "-N", "-e", "SELECT * FROM pact." + table.getKey())
                    .stdout(shell.resolve(base + ".tsv"))
                    .succeed();
        }
    }
}
