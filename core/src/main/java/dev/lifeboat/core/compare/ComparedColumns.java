package dev.lifeboat.core.compare;

import com.google.common.hash.Hashing;
import dev.lifeboat.core.catalog.Column;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.Table;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.rows.RowFormat;
import dev.lifeboat.core.server.RowStream;
import dev.lifeboat.core.server.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The columns by which a table's rows are compared, and those that tell one row from another. */
public final class ComparedColumns {
    private final Table table;
    private final List<Column> columns;
    private final List<Integer> all;
    private final List<Integer> key;

    /** {@code columns} are some of the table's. Unless they include its key, a row is known by all of them. */
    public ComparedColumns(Table table, List<Column> columns, List<String> key) {
        this.table = table;
        this.columns = columns;
        this.all = IntStream.range(0, columns.size()).boxed().toList();
        this.key = positions(key).orElse(List.of());
    }

    public Table table() {
        return table;
    }

    public ObjectName name() {
        return table.name();
    }

    public List<Column> columns() {
        return columns;
    }

    /** The place of every column. */
    public List<Integer> all() {
        return all;
    }

    /** The places of the key's columns; none if there is no key. */
    public List<Integer> key() {
        return key;
    }

    public boolean hasKey() {
        return !key.isEmpty();
    }

    /** Empty unless it has all of them. */
    public Optional<List<Integer>> positions(List<String> names) {
        List<Integer> found = names.stream()
                .flatMap(name -> all.stream().filter(i -> columns.get(i).name().equalsIgnoreCase(name)))
                .toList();
        return found.size() == names.size() ? Optional.of(found) : Optional.empty();
    }

    /** The expressions that give the cells exactly. */
    public List<String> selected() {
        return columns.stream().map(RowFormat::select).toList();
    }

    /** The places of the columns that tell a row from the others: those of the key, or else all. */
    public List<Integer> identifying() {
        return hasKey() ? key : all;
    }

    /** What a row is sorted by, given its {@linkplain #identifying() identifying} cells. */
    public byte[] identity(List<byte @Nullable []> cells) {
        byte[] packed = Fields.pack(cells);
        return hasKey() ? packed : Hashing.sha256().hashBytes(packed).asBytes();
    }

    public void add(List<byte @Nullable []> fields, SortedRows rows) {
        rows.add(identity(Fields.pick(fields, identifying())), Fields.pack(fields));
    }

    /** Adds the rows of a query that starts with the {@link #selected} expressions. */
    public void read(Session session, String query, SortedRows rows, Job job) {
        long unreported = 0;
        try (RowStream stream = session.stream(query)) {
            while (stream.next()) {
                List<byte @Nullable []> fields = new ArrayList<>();
                for (int i = 0; i < stream.columns().size(); i++) {
                    fields.add(stream.bytes(i));
                    unreported += stream.length(i) + 1;
                }
                add(fields, rows);
                if (unreported >= Units.MIB) {
                    job.advance(unreported);
                    unreported = 0;
                }
            }
        }
    }

    public boolean same(RowVersion one, RowVersion other) {
        return one.copies() == other.copies()
                && (!one.exists() || differing(one, other).isEmpty());
    }

    /** The columns in which two rows differ. */
    public List<Integer> differing(RowVersion one, RowVersion other) {
        List<Integer> found = new ArrayList<>();
        for (int column = 0; column < columns.size(); column++) {
            if (!one.agreesIn(column, other)) {
                found.add(column);
            }
        }
        return found;
    }
}
