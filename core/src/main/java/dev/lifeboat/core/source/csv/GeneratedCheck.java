package dev.lifeboat.core.source.csv;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.hash.Hashing;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.load.SourceTable;
import dev.lifeboat.core.rows.RowFormat;
import dev.lifeboat.core.server.Row;
import dev.lifeboat.core.server.RowStream;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.source.GeneratedValues;
import dev.lifeboat.core.sql.Sql;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Looks in the loaded table for each value that a file gives for a stored generated column. A sum over the table, as in
 * {@link GeneratedValues}, will not do here: the table has other rows, and other clients may be adding more.
 */
record GeneratedCheck(String name, CsvFile file, TargetTable target) implements SourceTable.Check {

    /** A file with more values than this is compared in parts, with one scan of the table for each. */
    private static final long MAX_VALUES = Math.min(Runtime.getRuntime().maxMemory() / 64, 1 << 30);

    @Override
    public boolean isCalledFor(boolean resumed) {
        return file.generated().stream().anyMatch(GeneratedField::isFilled);
    }

    @Override
    public Optional<String> difference(Session session, ObjectName restored, Job job) {
        session.execute(RowFormat.READ_SESSION);
        session.execute("SET NAMES utf8mb4");
        Search search = new Search(session, restored, job);
        try {
            file.read(search);
        } catch (IOException e) {
            throw CsvSource.unreadable(name, e);
        }
        search.scan();
        return search.differing.isEmpty()
                ? Optional.empty()
                : Optional.of(GeneratedValues.differ(name, search.differing));
    }

    /** What tells the rows apart: the key if the file has it, or else what the values are computed from. */
    private List<TargetColumn> identifying() {
        List<TargetColumn> exact =
                file.givenColumns().stream().filter(Spellings::isExact).toList();
        List<TargetColumn> key = exact.stream()
                .filter(column -> target.key().contains(column.name()))
                .toList();
        String expressions = String.join(" ", target.expressions().values()).toLowerCase(Locale.ROOT);
        return !key.isEmpty() && key.size() == target.key().size()
                ? key
                : exact.stream()
                        .filter(column ->
                                expressions.contains(Sql.name(column.name()).toLowerCase(Locale.ROOT)))
                        .toList();
    }

    private final class Search implements CsvFile.Sink {
        private final Session session;
        private final ObjectName table;
        private final Job job;
        private final List<TargetColumn> identifying = identifying();
        private final List<TargetColumn> loaded = file.columns();
        private final int[] places =
                identifying.stream().mapToInt(loaded::indexOf).toArray();
        private final List<TargetColumn> generated =
                file.generated().stream().map(GeneratedField::column).toList();
        private final List<LongStream.Builder> wanted = new ArrayList<>();
        private final Set<String> differing = new LinkedHashSet<>();
        private long count;

        Search(Session session, ObjectName table, Job job) {
            this.session = session;
            this.table = table;
            this.job = job;
            generated.forEach(column -> wanted.add(LongStream.builder()));
        }

        @Override
        public void accept(long line, List<@Nullable String> values, long offset) {
            job.checkCancelled();
            long row = identity(i -> values.get(places[i]));
            for (int i = 0; i < generated.size(); i++) {
                String value = values.get(loaded.size() + i);
                if (value != null) {
                    wanted.get(i).add(hash(row, Spellings.plain(value, generated.get(i))));
                    count++;
                }
            }
            if (count >= MAX_VALUES) {
                scan();
            }
        }

        void scan() {
            List<long[]> sorted = wanted.stream()
                    .map(hashes -> hashes.build().sorted().toArray())
                    .toList();
            List<BitSet> found =
                    sorted.stream().map(hashes -> new BitSet(hashes.length)).toList();
            wanted.replaceAll(used -> LongStream.builder());
            count = 0;
            String columns = Stream.concat(identifying.stream(), generated.stream())
                    .map(Spellings::selected)
                    .collect(joining(", "));
            try (RowStream rows = session.stream("SELECT " + columns + " FROM " + table.sql())) {
                while (rows.next()) {
                    job.checkCancelled();
                    Row values = rows.row();
                    long row = identity(values::textOrNull);
                    for (int i = 0; i < generated.size(); i++) {
                        for (String spelling :
                                Spellings.accepted(values.textOrNull(places.length + i), generated.get(i))) {
                            int place = Arrays.binarySearch(sorted.get(i), hash(row, spelling));
                            if (place >= 0) {
                                found.get(i).set(place);
                            }
                        }
                    }
                }
            }
            for (int i = 0; i < generated.size(); i++) {
                long[] hashes = sorted.get(i);
                BitSet seen = found.get(i);
                // Of equal hashes, the search always finds the same one.
                if (!Arrays.stream(hashes).allMatch(hash -> seen.get(Arrays.binarySearch(hashes, hash)))) {
                    differing.add(generated.get(i).name());
                }
            }
        }

        private long identity(IntFunction<@Nullable String> values) {
            long hash = 0;
            for (int i = 0; i < places.length; i++) {
                String value = values.apply(i);
                hash = hash(hash, value == null ? GeneratedField.MISFIT : Spellings.plain(value, identifying.get(i)));
            }
            return hash;
        }

        private static long hash(long before, String value) {
            return Hashing.murmur3_128()
                    .newHasher()
                    .putLong(before)
                    .putString(value, UTF_8)
                    .hash()
                    .asLong();
        }
    }
}
