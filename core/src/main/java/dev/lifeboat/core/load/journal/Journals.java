package dev.lifeboat.core.load.journal;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.load.Fingerprints;
import dev.lifeboat.core.load.Target;
import dev.lifeboat.core.load.TargetConnection;
import dev.lifeboat.core.load.UnfinishedRestore;
import dev.lifeboat.core.load.journal.ServerJournal.Writes;
import dev.lifeboat.core.load.table.TableSwap;
import dev.lifeboat.core.load.table.TableTask;
import dev.lifeboat.core.load.tuning.Variables;
import dev.lifeboat.core.server.Session;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** The journals that interrupted restores left: this restore's own, and those of others. */
public final class Journals {
    /** A table that a journal claims. */
    public record Claim(ObjectName table, TableTask.Placement placement) {
        public static Optional<Claim> of(JournalEntries marks) {
            return marks.get(JournalEntry.CLAIMED)
                    .filter(mark -> mark.item() != JournalEntry.RUN)
                    .map(mark -> {
                        String[] name = mark.note().split("\0", 3);
                        return new Claim(new ObjectName(name[0], name[1]), TableTask.Placement.valueOf(name[2]));
                    });
        }
    }

    private record Earlier(Journal journal, Map<Integer, JournalEntries> items) {
        List<Claim> claims() {
            return items.values().stream()
                    .flatMap(marks -> Claim.of(marks).stream())
                    .toList();
        }
    }

    private final String run;
    private final Target target;
    private final boolean onServer;
    private final Earlier own;
    private final Map<ObjectName, Earlier> othersByTable;
    /** What {@link #noteWritesOfOthers} found, until the journal is opened. */
    private final Map<Integer, JournalEntry> found = new HashMap<>();

    /** Null until the journal is opened, and where the server's lock is enough to keep other restores out. */
    private @Nullable JournalEntry opened;

    public Journals(Session session, Target target, String run, Path stateFolder) {
        this.run = run;
        this.target = target;
        this.onServer = target.grants().mayKeepJournalIn(ServerJournal.PREFIX + run);
        Variables variables = target.variables();
        String server = Fingerprints.of(variables.text("hostname"), variables.text("port"), variables.text("datadir"));
        Journal journal = onServer
                ? new ServerJournal(run)
                : new FileJournal(stateFolder.resolve("restore-" + server + "-" + run));
        boolean present =
                !onServer || target.collationOf(ServerJournal.PREFIX + run).isPresent();
        this.own = new Earlier(journal, present ? JournalEntries.byItem(journal.read(session)) : Map.of());
        this.othersByTable = others(session, target.schemas());
    }

    private Map<ObjectName, Earlier> others(Session session, Collection<String> schemas) {
        Map<ObjectName, Earlier> byTable = new HashMap<>();
        for (String schema : schemas) {
            if (schema.startsWith(ServerJournal.PREFIX)
                    && !schema.endsWith(run)
                    && target.grants().mayKeepJournalIn(schema)) {
                Journal other = new ServerJournal(schema.substring(ServerJournal.PREFIX.length()));
                Earlier earlier = new Earlier(other, JournalEntries.byItem(other.read(session)));
                earlier.claims().forEach(claim -> byTable.put(claim.table(), earlier));
            }
        }
        return byTable;
    }

    public boolean isOnServer() {
        return onServer;
    }

    /** Whether this very restore was begun before. */
    public boolean wasInterrupted() {
        return marks(JournalEntry.RUN).has(JournalEntry.STARTED);
    }

    public JournalEntries marks(int item) {
        JournalEntries marks = own.items().getOrDefault(item, JournalEntries.NONE);
        return found.containsKey(item) ? marks.with(found.get(item)) : marks;
    }

    /**
     * Gives an omission to each table that this restore created and that has been written to since it was interrupted.
     * Like any other, it lasts through further resumes, and lapses if the table is loaded afresh. Where the server cannot
     * tell, the table is marked to be loaded again and compared, unless a script has since done more to it.
     *
     * @param compares false where others have had no time to write
     */
    public void noteWritesOfOthers(Session session, boolean compares) {
        Map<ObjectName, Integer> items = new HashMap<>();
        Multiset<ObjectName> loads = HashMultiset.create();
        own.items()
                .forEach((item, marks) -> Claim.of(marks).ifPresent(claim -> {
                    loads.add(target.fold(claim.table()));
                    if (claim.placement() == TableTask.Placement.DIRECT) {
                        items.merge(target.fold(claim.table()), item, Math::max);
                    }
                }));
        Map<ObjectName, Writes> later = own.journal() instanceof ServerJournal journal
                ? journal.laterWrites(session, items.keySet())
                : Map.of();
        items.forEach((table, item) -> {
            Writes writes = later.getOrDefault(table, Writes.UNDATED);
            if (writes == Writes.SOME) {
                name(item, table, "it was written to after the import was interrupted, so it may differ from the dump");
            } else if (writes != Writes.NONE
                    && loads.count(table) == 1
                    && !marks(item).has(JournalEntry.SETTLED)) {
                if (compares && !marks(item).awaitsComparison()) {
                    int part = marks(item).parts(JournalEntry.UNDATED).size();
                    found.put(item, new JournalEntry(item, JournalEntry.UNDATED, part, 0, ""));
                }
            } else if (writes == Writes.UNKNOWN_AFTER_STOP || (writes == Writes.UNDATED && compares)) {
                name(
                        item,
                        table,
                        "the server does not show whether others wrote to it after the import was interrupted");
            }
        });
    }

    private void name(int item, ObjectName table, String reason) {
        JournalEntry.omitted(item, List.of(new Event.Omission(table.toString(), reason)))
                .forEach(mark -> found.put(item, mark));
    }

    /** Notes that the server outlasted this attempt, so that others could write before any restart. */
    public void recordStop(Session session) {
        if (onServer) {
            int part = ThreadLocalRandom.current().nextInt(Integer.MAX_VALUE);
            own.journal().record(session, new JournalEntry(JournalEntry.RUN, JournalEntry.STOPPED, part, 0, ""));
        }
    }

    public List<Claim> claims() {
        return own.claims();
    }

    /** The source of another interrupted restore that wanted this table. */
    public Optional<String> rivalFor(ObjectName table) {
        return Optional.ofNullable(othersByTable.get(table))
                .flatMap(earlier -> earlier.items()
                        .getOrDefault(JournalEntry.RUN, JournalEntries.NONE)
                        .get(JournalEntry.STARTED))
                .map(JournalEntry::note);
    }

    /** The journal as it is, or else a new one, with what the old one stood for cleared away. */
    public Journal open(TargetConnection connection, boolean resume, Job job) {
        job.emit(new Event.Journal(run));
        if (resume) {
            own.journal().record(connection.session(), List.copyOf(found.values()));
        } else if (!own.items().isEmpty()) {
            discard(connection, own, job);
        }
        Journal journal = onServer && !resume ? ServerJournal.create(connection.session(), run) : own.journal();
        if (onServer && target.cluster().isPresent()) {
            int earlier =
                    resume ? marks(JournalEntry.RUN).parts(JournalEntry.OPENED).size() : 0;
            opened = new JournalEntry(
                    JournalEntry.RUN,
                    JournalEntry.OPENED,
                    earlier,
                    ThreadLocalRandom.current().nextLong(),
                    "");
            journal.record(connection.session(), opened);
        }
        return journal;
    }

    /** A restore on another node of a cluster is not locked out, and may have emptied or filled these tables. */
    public void requireNotTakenOver(Session session) {
        JournalEntry mark = opened;
        if (mark == null || !(own.journal() instanceof ServerJournal journal)) {
            return;
        }
        Set<ObjectName> wanted =
                others(session, session.column("SHOW DATABASES")).keySet();
        if (!journal.find(session, mark.item(), mark.step(), mark.part()).equals(Optional.of(mark))
                || journal.find(session, mark.item(), mark.step(), mark.part() + 1)
                        .isPresent()
                || (!wanted.isEmpty()
                        && new Earlier(journal, JournalEntries.byItem(journal.read(session)))
                                .claims().stream().anyMatch(claim -> wanted.contains(claim.table())))) {
            throw takenOver();
        }
    }

    public static Failure takenOver() {
        return Failure.failed(
                Failure.Subject.SERVER,
                "A restore on another node of the cluster has taken over these tables.",
                "Let it end, and run only one at a time.");
    }

    /** Empty unless this very restore was begun before. */
    public Optional<UnfinishedRestore.Leftovers> leftovers(Session session) {
        List<ObjectName> intact = new ArrayList<>();
        List<ObjectName> partial = new ArrayList<>();
        List<ObjectName> replaced = new ArrayList<>();
        List<ObjectName> appended = new ArrayList<>();
        for (JournalEntries marks : new TreeMap<>(own.items()).values()) {
            Claim.of(marks).ifPresent(claim -> {
                boolean swapped = marks.has(JournalEntry.SWAPPED)
                        || (marks.has(JournalEntry.SWAPPING)
                                && !Target.exists(session, TableSwap.incoming(claim.table())));
                switch (claim.placement()) {
                    case DIRECT -> {
                        // A table is claimed before it is created.
                        if (target.hasTable(session, claim.table())) {
                            partial.add(claim.table());
                        }
                    }
                    case SHADOW -> (swapped ? replaced : intact).add(claim.table());
                    case APPEND -> appended.add(claim.table());
                }
            });
        }
        return wasInterrupted()
                ? Optional.of(new UnfinishedRestore.Leftovers(intact, partial, replaced, appended))
                : Optional.empty();
    }

    /** The rows that this restore is known to have committed to each table. */
    public Map<ObjectName, Long> rowsLoaded() {
        Map<ObjectName, Long> rows = new HashMap<>();
        for (JournalEntries marks : own.items().values()) {
            Claim.of(marks).ifPresent(claim -> rows.merge(claim.table(), marks.rows(), Long::sum));
        }
        return rows;
    }

    /** Removes this restore's journal and its shadows. */
    public void discard(TargetConnection connection, Job job) {
        discard(connection, own, job);
    }

    /** Once this restore takes a table, another that was interrupted must never add its remaining rows to it. */
    public void supersede(TargetConnection connection, ObjectName table, Job job) {
        Earlier earlier = othersByTable.get(table);
        if (earlier != null) {
            discard(connection, earlier, job);
            earlier.claims().forEach(claim -> othersByTable.remove(claim.table()));
        }
    }

    private void discard(TargetConnection connection, Earlier earlier, Job job) {
        List<ObjectName> shadowed = earlier.claims().stream()
                .filter(claim -> claim.placement() == TableTask.Placement.SHADOW)
                .map(Claim::table)
                .toList();
        // The journal first, or a resume could take a shadow that is gone for one that was swapped in.
        earlier.journal().delete(connection.session());
        TableSwap.discard(connection, shadowed, target, job);
        for (Claim claim : earlier.claims()) {
            // A resume may have been loading it again.
            if (claim.placement() == TableTask.Placement.DIRECT) {
                connection.retry(
                        "drop the shadow of " + claim.table(),
                        (session, inDoubt) -> TableSwap.drop(session, TableSwap.incoming(claim.table())));
            }
        }
    }
}
