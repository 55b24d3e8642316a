package dev.lifeboat.core.binlog.search;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.AbstractIterator;
import dev.lifeboat.core.binlog.archive.ArchiveReader;
import dev.lifeboat.core.binlog.archive.LogSpan;
import dev.lifeboat.core.binlog.archive.TimeRange;
import dev.lifeboat.core.binlog.event.LogEvent;
import dev.lifeboat.core.binlog.event.Opening;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.repository.Repository;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** The whole transactions of one span that lie in a time range, in the order of the log. */
final class SpanTransactions extends AbstractIterator<TransactionTally> implements AutoCloseable {
    private final LogSpan span;
    private final Iterator<ArchiveReader> readers;
    private final TimeRange range;
    private final Job job;
    private @Nullable ArchiveReader reader;
    private @Nullable TransactionTally open;
    private boolean begun;
    private long unreported;

    SpanTransactions(Repository repository, LogSpan span, TimeRange range, Job job) {
        this.span = span;
        this.readers = span.readers(repository);
        this.range = range;
        this.job = job;
    }

    @Override
    protected @Nullable TransactionTally computeNext() {
        while (reader != null || openNextReader()) {
            ArchiveReader events = requireNonNull(reader);
            LogEvent event = events.next();
            if (event == null) {
                close();
                continue;
            }
            report(event.size());
            if (event.beginsTransaction()) {
                if (span.isPast(events.position())) {
                    break;
                }
                Opening opening = Opening.of(event);
                open = range.contains(opening.time())
                        ? new TransactionTally(opening, span.history(), events.position())
                        : null;
            } else if (open != null && !event.isHousekeeping()) {
                TransactionTally transaction = open;
                transaction.add(event, events.checksums());
                if (transaction.isWhole()) {
                    open = null;
                    return transaction;
                }
            }
        }
        close();
        return endOfData();
    }

    @Override
    public void close() {
        if (reader != null) {
            reader.close();
            reader = null;
        }
    }

    private boolean openNextReader() {
        if ((!begun || open != null) && readers.hasNext()) {
            reader = readers.next();
            begun = true;
        }
        return reader != null;
    }

    private void report(long bytes) {
        unreported += bytes;
        if (unreported >= Units.MIB) {
            job.checkCancelled();
            job.advance(unreported);
            unreported = 0;
        }
    }
}
