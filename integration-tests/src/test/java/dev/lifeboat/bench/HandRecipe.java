package dev.lifeboat.bench;

import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.DatabaseServer;
import dev.lifeboat.it.fixture.Product;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * The fast restore that people do by hand: rows in 16 MB files, four LOAD DATA clients, tables with all their indexes,
 * and a server restarted with a large pool and redo log, no flushing and no binlog. Only the loading is timed.
 */
final class HandRecipe {
    private static final int FILE_BYTES = 16_000_000;
    private static final String[] SERVER = {
        "--local-infile=1",
        "--skip-log-bin",
        "--innodb-buffer-pool-size=2G",
        "--innodb-flush-log-at-trx-commit=0",
        "--loose-innodb-redo-log-capacity=4G"
    };

    private final String schema;
    private final Path folder;

    /** The source must allow SELECT INTO OUTFILE in {@code folder}. */
    HandRecipe(DatabaseServer source, String schema, Path folder) throws IOException {
        this.schema = schema;
        this.folder = folder;
        source.client("mysqldump", "--no-data", "--databases", schema)
                .stdout(folder.resolve("schema"))
                .succeed();
        for (String table : source.column("SHOW TABLES FROM " + schema)) {
            Path whole = folder.resolve("whole");
            source.execute(
                    "SELECT * FROM %s.%s INTO OUTFILE '%s' CHARACTER SET binary".formatted(schema, table, whole));
            cut(whole, table);
            Files.delete(whole);
        }
    }

    DatabaseServer target(Product product) {
        List<String> options = new ArrayList<>(List.of(SERVER));
        if (product.isMariaDb()) {
            options.add("--innodb-log-file-size=4G");
        }
        return DatabaseServer.startOnDisk(product, options.toArray(String[]::new));
    }

    Command load(DatabaseServer target) {
        // With both checks off, MariaDB lets only one client into an empty table.
        String checks = "SET foreign_key_checks = 0, unique_checks = "
                + (target.product().isMariaDb() ? 1 : 0);
        return Command.shell("""
                        checks=$1 schema=$2; shift 2
                        "$@" < schema
                        for file in *.txt; do
                          printf '%s\\0' "$checks; LOAD DATA LOCAL INFILE '$file' INTO TABLE $schema.${file%%.*} CHARACTER SET binary"
                        done | xargs -0 -n 1 -P 4 "$@" --local-infile=1 -e
                        """)
                .with(checks, schema, target.client("mysql").words())
                .in(folder);
    }

    /** A line feed after a backslash is part of a value, so `split` cannot do this. */
    private void cut(Path whole, String table) throws IOException {
        try (InputStream in = new BufferedInputStream(Files.newInputStream(whole))) {
            ByteArrayOutputStream piece = new ByteArrayOutputStream();
            int pieces = 0;
            boolean escaped = false;
            for (int b = in.read(); b >= 0 || piece.size() > 0; b = in.read()) {
                if (b >= 0) {
                    piece.write(b);
                }
                if (b < 0 || (b == '\n' && !escaped && piece.size() >= FILE_BYTES)) {
                    Files.write(folder.resolve("%s.%04d.txt".formatted(table, pieces++)), piece.toByteArray());
                    piece.reset();
                }
                escaped = b == '\\' && !escaped;
            }
        }
    }
}
