package dev.lifeboat.core.binlog;

import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Writes a plan's transactions as one binary log. The vendor's program turns all the rows of a statement into one
 * BINLOG command, which a large UPDATE would take past any packet limit, so long statements are cut between events.
 */
final class EventFeed {
    private static final int LONGEST_STATEMENT = Units.MIB;

    private final ReplayPlan plan;
    private final OutputStream out;
    private final Job job;
    private final List<LogEvent> tableMaps = new ArrayList<>();
    /** Held back until the next event shows whether the statement has to end with it. */
    private @Nullable LogEvent rows;

    private long statementBytes;

    EventFeed(ReplayPlan plan, OutputStream out, Job job) {
        this.plan = plan;
        this.out = out;
        this.job = job;
    }

    void write(ArchiveReader reader) throws IOException {
        out.write(LogEvent.magic());
        int place = -1;
        long unreported = 0;
        for (LogEvent event = reader.next(); event != null; event = reader.next()) {
            if (event.beginsTransaction() && ++place >= plan.replayed.length()) {
                break;
            }
            if (event.type() == LogEvent.FORMAT_DESCRIPTION) {
                event.writeTo(out);
            } else if (!event.isHousekeeping() && place >= 0 && plan.replayed.get(place)) {
                pass(event, reader.checksums());
                unreported += event.size();
            }
            if (unreported >= 64 * Units.KIB) {
                job.advance(unreported);
                unreported = 0;
            }
        }
        job.advance(unreported);
        if (place + 1 < plan.replayed.length()) {
            throw new IllegalStateException("The archive gave fewer transactions than were planned");
        }
    }

    private void pass(LogEvent event, boolean checksums) throws IOException {
        if (event.type() == LogEvent.ROWS_QUERY || event.type() == LogEvent.MARIADB_ANNOTATION) {
            return; // Only comments.
        }
        if (rows != null) {
            boolean cut = event.isRows() && statementBytes + event.size() > LONGEST_STATEMENT;
            (cut ? rows.endingStatement(checksums) : rows).writeTo(out);
            rows = null;
            if (cut) {
                statementBytes = 0;
                for (LogEvent map : tableMaps) {
                    map.writeTo(out);
                }
            }
        }
        if (event.type() == LogEvent.TABLE_MAP) {
            tableMaps.add(event.copy());
        }
        if (event.isRows() && !event.endsStatement()) {
            rows = event;
            statementBytes += event.size();
            return;
        }
        event.writeTo(out);
        if (event.isRows()) {
            tableMaps.clear();
            statementBytes = 0;
        }
    }
}
