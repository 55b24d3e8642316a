package dev.lifeboat.core.binlog.replay;

import dev.lifeboat.core.binlog.archive.ArchiveReader;
import dev.lifeboat.core.binlog.event.LogEvent;
import dev.lifeboat.core.binlog.event.LoggedStatement;
import dev.lifeboat.core.binlog.event.Opening;
import dev.lifeboat.core.binlog.event.TableMap;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.sql.EventStatement;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Writes a plan's transactions as one binary log. The vendor's program turns all the rows of a statement into one
 * BINLOG command, which a large UPDATE would take past any packet limit, so long statements are cut between events.
 */
final class EventFeed {
    private static final int LONGEST_STATEMENT = Units.MIB;

    private final ReplayPlan plan;
    private final ReplayJournal journal;
    private final Set<String> presentSchemas;
    private final StatementPreface preface;
    private final OutputStream out;
    private final Job job;
    private final List<LogEvent> tableMaps = new ArrayList<>();
    /** The tables of the current statement that the scope drops, by their IDs. */
    private final Set<Long> droppedTables = new HashSet<>();

    /** Held back until their statement shows whether it is replayed. */
    private final List<LogEvent> context = new ArrayList<>();

    /** Held back until the next event shows whether the statement has to end with it. */
    private @Nullable LogEvent rows;

    private long statementBytes;
    private int mapsWritten;

    /** Where the transaction that is being written began, until that has been given to the journal. */
    private @Nullable String unrecorded;

    /** The first transaction after an interruption, until it is known that nothing of it can have stayed. */
    private @Nullable Opening doubtful;

    private boolean begun;

    /** {@code presentSchemas} are those that the target has before the replay. */
    EventFeed(
            ReplayPlan plan,
            ReplayJournal journal,
            Set<String> presentSchemas,
            StatementPreface preface,
            OutputStream out,
            Job job) {
        this.presentSchemas = presentSchemas;
        this.preface = preface;
        this.journal = journal;
        this.plan = plan;
        this.out = out;
        this.job = job;
    }

    void write(Repository repository) throws IOException {
        out.write(LogEvent.magic());
        for (ReplayPlan.Passage passage : plan.passages) {
            if (!passage.replayed().isEmpty()) {
                try (ArchiveReader reader = new ArchiveReader(repository, passage.chain(), passage.start())) {
                    write(passage, reader);
                }
            }
        }
        journal.requireCaughtUp();
    }

    private void write(ReplayPlan.Passage passage, ArchiveReader reader) throws IOException {
        int place = -1;
        boolean wanted = false;
        boolean inTransaction = false;
        long unreported = 0;
        for (LogEvent event = reader.next(); event != null; event = reader.next()) {
            if (event.beginsTransaction()) {
                if (++place >= passage.replayed().length()) {
                    break;
                }
                Opening opening = Opening.of(event);
                String start = passage.chain().get(0).extent().server() + " " + reader.position();
                wanted = passage.replayed().get(place) && !journal.hasApplied(opening, start);
                inTransaction = !opening.standalone();
                unrecorded = start;
                doubtful = wanted && !begun && journal.isResuming() ? opening : null;
                begun |= wanted;
            }
            if (event.type() == LogEvent.FORMAT_DESCRIPTION) {
                event.writeTo(out);
            } else if (wanted && event.isStatementContext()) {
                context.add(event.copy());
            } else if (wanted && event.isStatement()) {
                inTransaction = passStatement(event, inTransaction, reader.checksums());
            } else if (wanted && !event.isHousekeeping()) {
                if (event.type() == LogEvent.XID) {
                    record(event, reader.checksums());
                }
                pass(event, reader.checksums());
            }
            unreported += place >= 0 && passage.replayed().get(place) ? event.size() : 0;
            if (unreported >= 64 * Units.KIB) {
                job.advance(unreported);
                unreported = 0;
            }
        }
        job.advance(unreported);
        if (place + 1 < passage.replayed().length()) {
            throw new IllegalStateException("The archive gave fewer transactions than were planned");
        }
    }

    /** Returns whether a transaction is open after it. */
    private boolean passStatement(LogEvent event, boolean inTransaction, boolean checksums) throws IOException {
        LoggedStatement statement = new LoggedStatement(event, checksums);
        LoggedStatement.Kind kind = statement.kind();
        if (!plan.scope.drops(statement)) {
            Optional<String> first = preface.before(statement);
            if (first.isPresent()) {
                pass(LoggedStatement.made(first.get(), event, checksums), checksums);
            }
            for (LogEvent each : context) {
                pass(each, checksums);
            }
            Optional<EventStatement> onEvents = plan.events == null ? Optional.empty() : statement.onEvents();
            LoggedStatement placed = lacksHome(statement) ? statement.inSchema("information_schema") : statement;
            pass(onEvents.map(change -> placed.replacedBy(change.disarmed())).orElse(placed.event()), checksums);
        }
        context.clear();
        if (kind == LoggedStatement.Kind.BEGIN || (inTransaction && kind != LoggedStatement.Kind.END)) {
            return true;
        }
        // It has ended, and not by a commit that the engine makes atomic.
        if (doubtful != null && (inTransaction || journal.mayMissAStatement())) {
            job.omit(doubtful.describe(), "the interruption may have left a part of it, which is now applied twice");
        }
        record(event, checksums);
        return false;
    }

    /**
     * Whether it was run from a schema that the target will not have, and can do without that. It then runs from one that
     * every server has, where a function that it calls by its bare name is an error and not another function.
     */
    private boolean lacksHome(LoggedStatement statement) {
        String home = statement.home();
        return plan.scope.isPartial()
                && !home.isEmpty()
                && !plan.scope.includes(home)
                && !presentSchemas.contains(home)
                && Collections.disjoint(statement.text().words(), Set.of("database", "schema"));
    }

    private void record(LogEvent neighbour, boolean checksums) throws IOException {
        Optional<String> update = Optional.ofNullable(unrecorded).flatMap(journal::recording);
        unrecorded = null;
        if (update.isPresent()) {
            pass(LoggedStatement.made(update.get(), neighbour, checksums), checksums);
        }
    }

    private void pass(LogEvent event, boolean checksums) throws IOException {
        if (event.type() == LogEvent.ROWS_QUERY || event.type() == LogEvent.MARIADB_ANNOTATION) {
            return; // Only comments.
        }
        if (event.type() == LogEvent.TABLE_MAP) {
            if (plan.scope.drops(new TableMap(event).table())) {
                droppedTables.add(event.tableId());
            } else {
                tableMaps.add(event.copy());
            }
        } else if (event.isRows()) {
            passRows(event, checksums);
        } else {
            endPiece(checksums);
            event.writeTo(out);
        }
    }

    private void passRows(LogEvent event, boolean checksums) throws IOException {
        if (!droppedTables.contains(event.tableId())) {
            if (statementBytes + event.size() > LONGEST_STATEMENT) {
                endPiece(checksums);
            }
            if (rows == null) {
                mapsWritten = 0;
            } else {
                rows.writeTo(out);
            }
            for (; mapsWritten < tableMaps.size(); mapsWritten++) {
                tableMaps.get(mapsWritten).writeTo(out);
            }
            rows = event.copy();
            statementBytes += event.size();
        }
        if (event.endsStatement()) {
            endPiece(checksums);
            tableMaps.clear();
            droppedTables.clear();
        }
    }

    private void endPiece(boolean checksums) throws IOException {
        if (rows != null) {
            (rows.endsStatement() ? rows : rows.endingStatement(checksums)).writeTo(out);
        }
        rows = null;
        statementBytes = 0;
    }
}
