package dev.lifeboat.core.source.folder;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.RawSql;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.load.SourceTable;
import dev.lifeboat.core.rows.RowFormat;
import dev.lifeboat.core.server.RowStream;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.sql.Sql;
import dev.lifeboat.core.sql.TablePart;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What a table's STORED generated columns hold in a {@code mysqldump --tab} file. No statement can set them, and what
 * the target computes depends on its version and settings. The server spells a value in a result as it does in a dump.
 */
final class GeneratedValues {

    private final List<Integer> places;
    private final List<String> names;
    private final String characterSet;
    /** Of the rows' hashes, so that their order does not matter. */
    private final AtomicLong dumped = new AtomicLong();

    private GeneratedValues(List<Integer> places, List<String> names, String characterSet) {
        this.places = places;
        this.names = names;
        this.characterSet = characterSet;
    }

    /** Empty for a table without such columns. {@code characterSet} is the file's. */
    static Optional<GeneratedValues> of(List<TablePart.Column> columns, String characterSet) {
        List<Integer> places = IntStream.range(0, columns.size())
                .filter(place -> columns.get(place).isStoredGenerated())
                .boxed()
                .toList();
        List<String> names =
                places.stream().map(place -> columns.get(place).name()).toList();
        return places.isEmpty() ? Optional.empty() : Optional.of(new GeneratedValues(places, names, characterSet));
    }

    /** Takes a row of the file, with all its fields. */
    void add(List<byte @Nullable []> row) {
        dumped.addAndGet(hash(i -> row.get(places.get(i))));
    }

    /** {@code zone} makes a session show times as the file does, unless that is UTC. */
    SourceTable.Check check(List<RawSql> zone) {
        return new SourceTable.Check() {
            @Override
            public Optional<String> difference(Session session, ObjectName restored, Job job) {
                session.execute(RowFormat.READ_SESSION);
                session.execute("SET character_set_results = " + Sql.quoted(characterSet));
                zone.forEach(statement -> session.execute(statement.bytes()));
                return read(session, restored, job) == dumped.get()
                        ? Optional.empty()
                        : Optional.of(SourceTable.Check.computedAnew("the dump", names));
            }

            @Override
            public boolean isCalledFor(boolean resumed) {
                return true;
            }
        };
    }

    private long read(Session session, ObjectName table, Job job) {
        long sum = 0;
        try (RowStream rows = session.stream("SELECT " + Sql.names(names) + " FROM " + table.sql())) {
            while (rows.next()) {
                job.checkCancelled();
                sum += hash(rows::bytes);
            }
        }
        return sum;
    }

    private long hash(IntFunction<byte @Nullable []> value) {
        Hasher hasher = Hashing.murmur3_128().newHasher();
        for (int i = 0; i < places.size(); i++) {
            byte[] bytes = value.apply(i);
            if (bytes == null) {
                hasher.putInt(-1);
            } else {
                hasher.putInt(bytes.length).putBytes(bytes);
            }
        }
        return hasher.hash().asLong();
    }
}
