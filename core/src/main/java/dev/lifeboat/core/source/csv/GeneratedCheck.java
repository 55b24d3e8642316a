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
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Looks in the loaded table for each value that a file gives for a stored generated column. A sum over the table, as for a
 * dump folder, will not do here: the table has other rows, and other clients may be adding more.
 */
record GeneratedCheck(String name, CsvFile file, TargetTable target) implements SourceTable.Check {

    /** A file with more values than this is compared in parts, with one scan of the table for each. */
    private static final long MAX_VALUES = Math.min(Runtime.getRuntime().maxMemory() / 128, 1 << 30);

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
        String keyless = hasKey() ? "" : ". Without the key, older rows with the same inputs count too";
        return search.differing.isEmpty()
                ? Optional.empty()
                : Optional.of(SourceTable.Check.computedAnew(name, search.differing) + keyless);
    }

    private boolean hasKey() {
        return !target.key().isEmpty()
                && file.givenColumns().stream().map(TargetColumn::name).toList().containsAll(target.key());
    }

    /** What tells the rows apart: the key, or else what the values are computed from, or else all that the file has. */
    private List<TargetColumn> identifying() {
        List<TargetColumn> given = file.givenColumns();
        String expressions = String.join(" ", target.expressions().values()).toLowerCase(Locale.ROOT);
        List<TargetColumn> wanted = target.columns().stream()
                .filter(column -> hasKey()
                        ? target.key().contains(column.name())
                        : expressions.contains(Sql.name(column.name()).toLowerCase(Locale.ROOT)))
                .toList();
        return given.containsAll(wanted) ? wanted : given;
    }

    /** The values that the file gives for one column. Hashes are even, so that their odd neighbours find their runs. */
    private static final class Wanted {
        private final long[] rows;
        private final long[] values;
        private final BitSet found = new BitSet();
        private boolean contradicted;

        Wanted(LongStream.Builder rows, LongStream.Builder values) {
            this.rows = rows.build().sorted().toArray();
            this.values = values.build().sorted().toArray();
        }

        /** Any row that cannot be told from one of the file's must have its value, or it could stand in for that one. */
        void meet(long row, Supplier<LongStream> spellings) {
            int given = count(rows, row);
            if (given > 0) {
                found.set(place(rows, row - 1));
                contradicted |= spellings
                                .get()
                                .distinct()
                                .map(value -> count(values, value))
                                .sum()
                        < given;
            }
        }

        boolean agrees() {
            return !contradicted && Arrays.stream(rows).allMatch(row -> found.get(place(rows, row - 1)));
        }

        private static int count(long[] sorted, long hash) {
            return place(sorted, hash + 1) - place(sorted, hash - 1);
        }

        private static int place(long[] sorted, long odd) {
            return -Arrays.binarySearch(sorted, odd) - 1;
        }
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
        private final List<LongStream.Builder> rowHashes = new ArrayList<>();
        private final List<LongStream.Builder> valueHashes = new ArrayList<>();
        private final Set<String> differing = new LinkedHashSet<>();
        private long count;

        Search(Session session, ObjectName table, Job job) {
            this.session = session;
            this.table = table;
            this.job = job;
            generated.forEach(column -> rowHashes.add(LongStream.builder()));
            generated.forEach(column -> valueHashes.add(LongStream.builder()));
        }

        @Override
        public void accept(long line, List<@Nullable String> values, long offset) {
            job.checkCancelled();
            long row = identity(i -> values.get(places[i]));
            for (int i = 0; i < generated.size(); i++) {
                String value = values.get(loaded.size() + i);
                if (value != null) {
                    rowHashes.get(i).add(row);
                    valueHashes.get(i).add(hash(row, Spellings.plain(value, generated.get(i))));
                    count++;
                }
            }
            if (count >= MAX_VALUES) {
                scan();
            }
        }

        void scan() {
            List<Wanted> wanted = IntStream.range(0, generated.size())
                    .mapToObj(i -> new Wanted(
                            rowHashes.set(i, LongStream.builder()), valueHashes.set(i, LongStream.builder())))
                    .toList();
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
                        String value = values.textOrNull(places.length + i);
                        TargetColumn column = generated.get(i);
                        wanted.get(i)
                                .meet(
                                        row,
                                        () -> Spellings.accepted(value, column).stream()
                                                .mapToLong(spelling -> hash(row, spelling)));
                    }
                }
            }
            IntStream.range(0, generated.size())
                    .filter(i -> !wanted.get(i).agrees())
                    .forEach(i -> differing.add(generated.get(i).name()));
        }

        private long identity(IntFunction<@Nullable String> values) {
            long hash = 0;
            for (int i = 0; i < places.length; i++) {
                String value = values.apply(i);
                hash = hash(hash, value == null ? GeneratedField.MISFIT : Spellings.exact(value, identifying.get(i)));
            }
            return hash;
        }

        private static long hash(long before, String value) {
            return Hashing.murmur3_128()
                            .newHasher()
                            .putLong(before)
                            .putString(value, UTF_8)
                            .hash()
                            .asLong()
                    << 1;
        }
    }
}
