package dev.lifeboat.core.physical.tool;

import static java.util.Objects.requireNonNull;

import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.server.Row;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.ServerSettings;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import dev.lifeboat.core.xbstream.TablePaths;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the tablespaces that MariaDB has imported. It gives their pages an LSN of 0, so no increment takes them for
 * changed, and the chain goes on restoring the rows from before the import.
 *
 * <p>Table and tablespace IDs only grow, and DISCARD TABLESPACE alone gives a table a new ID in an old tablespace.
 */
record InnoDbTables(List<Table> tables) {
    static final InnoDbTables NONE = new InnoDbTables(List.of());

    private static final int HEADER_BYTES = 38;
    private static final int PAGE_LSN_OFFSET = 16;

    /** {@code file} is null while the tablespace is discarded. */
    record Table(String name, long id, long space, @Nullable Path file) {}

    static InnoDbTables read(ServerSettings settings, Path datadir, Job job) {
        try (Server server = Server.connect(settings, job);
                Session session = server.open()) {
            List<Table> tables = new ArrayList<>();
            for (Row row : session.query("SELECT NAME, TABLE_ID, SPACE FROM information_schema.INNODB_SYS_TABLES")) {
                Path file = Stream.of(".ibd", ".isl")
                        .map(suffix -> datadir.resolve(row.text(0) + suffix))
                        .filter(Files::exists)
                        .findFirst()
                        .orElse(null);
                tables.add(new Table(row.text(0), row.number(1), row.number(2), file));
            }
            return new InnoDbTables(tables);
        } catch (SqlError e) {
            throw e.failure("list InnoDB's tables");
        }
    }

    Manifest.@Nullable Marks marks(@Nullable Instant ddlLog) {
        return tables.isEmpty()
                ? null
                : new Manifest.Marks(
                        tables.stream().mapToLong(Table::id).max().orElseThrow(),
                        tables.stream().mapToLong(Table::space).max().orElseThrow(),
                        tables.stream()
                                .filter(table -> table.space() > 0 && table.file() == null)
                                .map(Table::space)
                                .toList(),
                        ddlLog);
    }

    /** Without {@code then}, as for a piped backup, those that look as if they had ever been imported. */
    List<String> importedSince(Manifest.@Nullable Marks then) {
        Set<Long> discarded = then == null ? Set.of() : Set.copyOf(then.discardedSpaces());
        return tables.stream()
                .filter(table -> table.space() > 0 && table.file() != null)
                .filter(table -> then == null
                        ? startsWithImportedPage(requireNonNull(table.file()))
                        : table.space() <= then.lastSpace()
                                && (table.id() > then.lastTable() || discarded.contains(table.space())))
                .flatMap(table -> TablePaths.table(table.name() + ".ibd").stream())
                .distinct()
                .toList();
    }

    /** The first page says how large the file is, so it changes only when the table grows or shrinks. */
    private static boolean startsWithImportedPage(Path file) {
        try (InputStream pages = Files.newInputStream(file)) {
            byte[] header = pages.readNBytes(HEADER_BYTES);
            // A page that has never been flushed is all zeros.
            return header.length == HEADER_BYTES
                    && ByteBuffer.wrap(header).getLong(PAGE_LSN_OFFSET) == 0
                    && !Arrays.equals(header, new byte[HEADER_BYTES]);
        } catch (IOException droppedMeanwhile) {
            return false;
        }
    }
}
