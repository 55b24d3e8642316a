package dev.lifeboat.core.source.script;

import dev.lifeboat.core.catalog.RawSql;
import dev.lifeboat.core.load.Batch;
import java.util.Iterator;
import java.util.List;

/** Rows for one table, from statements that ran under the same settings. */
record InsertBatch(List<RowRange> ranges, InsertSender sender) implements Batch, Batch.Rows {
    /** What a statement's bookkeeping adds to its text, which matters where each holds one short row. */
    static final int STATEMENT_OVERHEAD = 400;

    @Override
    public String name() {
        return "rows";
    }

    @Override
    public long bytes() {
        return ranges.stream().mapToLong(RowRange::share).sum();
    }

    @Override
    public long memory() {
        return bytes() + (long) STATEMENT_OVERHEAD * ranges.size();
    }

    @Override
    public List<RawSql> session() {
        return List.of(ranges.get(0).statement().settings().forRows());
    }

    @Override
    public boolean fills(String column) {
        return ranges.stream()
                .map(range -> range.insert().columns())
                .allMatch(listed -> listed == null || listed.stream().anyMatch(column::equalsIgnoreCase));
    }

    @Override
    public Batch.Rows fetch() {
        return this;
    }

    @Override
    public long load(Batch.Destination destination) {
        sender.send(ranges, destination);
        return ranges.stream().mapToLong(RowRange::rows).sum();
    }

    @Override
    public Iterator<Batch.Rows> split(long maxBytes) {
        List<RowRange> small =
                ranges.stream().flatMap(range -> range.cut(maxBytes).stream()).toList();
        return RowRange.pack(small, maxBytes, (first, next) -> true).stream()
                .<Batch.Rows>map(part -> new InsertBatch(part, sender))
                .iterator();
    }
}
