package dev.lifeboat.core.interchange.script;

import dev.lifeboat.core.catalog.RawSql;
import dev.lifeboat.core.restore.Batch;
import java.util.Iterator;
import java.util.List;

/** Rows for one table, from statements that ran under the same settings. */
record InsertBatch(List<Slice> slices, InsertSender sender) implements Batch, Batch.Rows {
    /** What a statement's bookkeeping adds to its text, which matters where each holds one short row. */
    static final int STATEMENT_OVERHEAD = 400;

    @Override
    public String name() {
        return "rows";
    }

    @Override
    public long bytes() {
        return slices.stream().mapToLong(Slice::share).sum();
    }

    @Override
    public long memory() {
        return bytes() + (long) STATEMENT_OVERHEAD * slices.size();
    }

    @Override
    public List<RawSql> session() {
        return List.of(slices.get(0).statement().settings().forRows());
    }

    @Override
    public Batch.Rows fetch() {
        return this;
    }

    @Override
    public long load(Batch.Destination destination) {
        sender.send(slices, destination);
        return slices.stream().mapToLong(Slice::rows).sum();
    }

    @Override
    public Iterator<Batch.Rows> split(long maxBytes) {
        List<Slice> small =
                slices.stream().flatMap(slice -> slice.cut(maxBytes).stream()).toList();
        return Slice.pack(small, maxBytes, (first, next) -> true).stream()
                .<Batch.Rows>map(part -> new InsertBatch(part, sender))
                .iterator();
    }
}
