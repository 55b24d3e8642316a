package dev.lifeboat.core.load.table;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.RawSql;
import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.load.SourceTable;
import dev.lifeboat.core.load.journal.JournalEntries;
import dev.lifeboat.core.load.journal.JournalEntry;
import dev.lifeboat.core.load.policy.TableDdl;
import dev.lifeboat.core.sql.TablePart;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The state of one table during a restore. {@link LoadScheduler} orders all access to it between threads. */
public final class TableTask {
    /** Where the rows go. The names are stored in journals. */
    public enum Placement {
        DIRECT,
        /** Under another name, until it can take the old table's place. */
        SHADOW,
        /** Into a table that exists. */
        APPEND
    }

    /** What creating a table counts for in the progress, against a byte of rows. */
    static final long FIXED_WORK = 64L * Units.KIB;

    private static final long ROW_WORK = 90;
    private static final long INDEX_ENTRY_WORK = 60;
    private static final long USUAL_ROW_BYTES = 100;

    final int item;
    public final ObjectName name;
    public final Placement placement;
    public final SourceTable source;
    public final @Nullable TableDdl ddl;
    public final AtomicLong rows = new AtomicLong();
    public final AtomicLong bytes = new AtomicLong();

    /** What the journal said about it at the start. Emptied if the table has to begin again. */
    volatile JournalEntries past;

    public volatile ObjectName place;
    volatile boolean transactional;
    /** Whether each batch commits together with its mark. If not, a resume loads the table again. */
    public volatile boolean exact;
    /** Whether only one connection at a time can, or may, load it. */
    volatile boolean serial = true;

    volatile List<TablePart.Index> deferredIndexes = List.of();
    volatile boolean deferredForeignKeys;
    volatile boolean deferredChecks;
    volatile long indexWork;
    /** Whether it was left out or has failed, so that nothing more is done to it. */
    public volatile boolean abandoned;
    /** Set while it is loaded beside what an interrupted restore left. */
    volatile @Nullable Reload reload;

    /** Whether it refuses other clients' writes from the start, as the table that they were using is gone. */
    volatile boolean guarded;

    /** Whether an interrupted restore had claimed it, and it was then created afresh. */
    volatile boolean begunAgain;
    /** Whether it is the same as an earlier task's table, which was {@link #begunAgain}. */
    volatile boolean followsFreshStart;

    public TableTask(
            int item,
            ObjectName name,
            Placement placement,
            SourceTable source,
            @Nullable TableDdl ddl,
            JournalEntries past) {
        this.item = item;
        this.name = name;
        this.placement = placement;
        this.source = source;
        this.ddl = ddl;
        this.past = past;
        this.place = placement == Placement.SHADOW ? TableSwap.incoming(name) : name;
    }

    /** The settings under which it is defined and altered. */
    List<RawSql> ddlSession() {
        return source.session().isEmpty()
                ? List.of()
                : Stream.concat(
                                source.session().stream(),
                                Stream.of(RawSql.of("SET NAMES utf8mb4, foreign_key_checks = 0, autocommit = 1")))
                        .toList();
    }

    /** Its name for messages about its definition. */
    String described() {
        return source.origin().isEmpty() ? name.toString() : "%s (%s)".formatted(name, source.origin());
    }

    /** About how long the server takes over it, counted in bytes of long rows. */
    long work() {
        return FIXED_WORK + loadWork() + buildWork();
    }

    /** What building its indexes counts for in the progress, where loading counts its bytes. */
    long indexProgress() {
        return (long) ((double) size() * buildWork() / Math.max(loadWork(), 1));
    }

    private long loadWork() {
        return size() + rowCount() * ROW_WORK;
    }

    private long buildWork() {
        return rowCount() * INDEX_ENTRY_WORK * deferredIndexes.size();
    }

    private long size() {
        return Math.max(source.bytes(), 0);
    }

    private long rowCount() {
        return source.rows() == SourceTable.UNKNOWN ? size() / USUAL_ROW_BYTES : source.rows();
    }

    boolean isResumed() {
        return past.has(JournalEntry.CLAIMED);
    }

    /** Whether an earlier run committed all of this batch. */
    boolean isLoaded(int batch) {
        return past.has(JournalEntry.LOADED) || past.has(JournalEntry.SETTLED) || past.isDone(batch);
    }

    JournalEntry claim() {
        return JournalEntry.of(
                item, JournalEntry.CLAIMED, 0, String.join("\0", name.schema(), name.name(), placement.name()));
    }

    void report(Event.TableProgress.Step step, Job job) {
        job.emit(new Event.TableProgress(name.toString(), step, rows.get(), Math.max(source.rows(), 0)));
    }
}
