package dev.lifeboat.core.load;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.load.journal.JournalEntry;
import dev.lifeboat.core.load.journal.Journals;
import dev.lifeboat.core.load.table.TableSwap;
import dev.lifeboat.core.load.tuning.ServerLock;
import dev.lifeboat.core.load.tuning.SettingChange;
import dev.lifeboat.core.load.tuning.Tuning;
import dev.lifeboat.core.load.tuning.Variables;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.ServerSettings;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Looks at what an interrupted restore left on a server, and clears it away. */
public final class UnfinishedRestore {
    /**
     * The tables that the restore had begun.
     *
     * @param intact those that it was to replace, and has not. A partly loaded copy may stand beside each
     * @param partial those that it created, which may lack rows, keys and triggers
     * @param replaced those that it has replaced, which may lack their foreign keys and triggers
     * @param appended those that it was adding rows to
     */
    public record Leftovers(
            List<ObjectName> intact, List<ObjectName> partial, List<ObjectName> replaced, List<ObjectName> appended) {}

    private final ServerSettings settings;
    private final String journal;
    private final Path stateFolder;

    /** {@code journal} is from the restore's {@link Event.Journal}. */
    public UnfinishedRestore(ServerSettings settings, String journal, Path stateFolder) {
        this.settings = settings;
        this.journal = journal;
        this.stateFolder = stateFolder;
    }

    /** Empty if the restore has since been finished, discarded or superseded. Changes nothing. */
    public Optional<Leftovers> inspect(Job job) {
        try (Server server = Server.connect(settings, job);
                Session session = server.open()) {
            return new Journals(session, new Target(session, Variables.read(session)), journal, stateFolder)
                    .leftovers(session);
        } catch (SqlError e) {
            throw e.failure("read the restore's journal");
        }
    }

    /**
     * Drops the journal, the copies and the partial tables, and puts the server's settings back. Added rows stay.
     *
     * @param approved what {@link #inspect} gave. If the restore has gone on since, or a partial table has other rows than
     *     the journal counts, nothing is dropped
     */
    public void discard(Leftovers approved, Job job) {
        if (!approved.replaced().isEmpty()) {
            throw Failure.refused(
                    Failure.Subject.SERVER,
                    "The restore has already replaced %s, which cannot be taken back."
                            .formatted(approved.replaced().get(0)),
                    "Finish it with %s.".formatted(Option.RESUME));
        }
        try (Server server = Server.connect(settings, job);
                ServerLock lock = ServerLock.acquire(server, job, job::cancel);
                Session session = server.open(job)) {
            if (lock.isUserLock()) {
                TargetConnections.fenceAll(session, job);
            }
            Tuning.revert(server, job);
            Target target = new Target(session, Variables.read(session));
            Journals journals = new Journals(session, target, journal, stateFolder);
            if (!journals.leftovers(session).equals(Optional.of(approved))) {
                throw Failure.refused(
                        Failure.Subject.SERVER,
                        "The restore is no longer where it was. Nothing was dropped.",
                        "Look at it again.");
            }
            requireOnlyItsRows(approved.partial(), journals.rowsLoaded(), session);
            try (TargetConnection connection =
                    new TargetConnections(server, lock, target, loggedAsBefore(journals, target)).connection(0, job)) {
                for (ObjectName table : approved.partial()) {
                    connection.retry("drop " + table, (own, inDoubt) -> TableSwap.drop(own, table));
                }
                journals.discard(connection, job);
            }
        } catch (SqlError e) {
            throw e.failure("discard the restore");
        }
    }

    /** An application may have gone on with such a table, or somebody may have brought it back in another way. */
    private static void requireOnlyItsRows(List<ObjectName> tables, Map<ObjectName, Long> loaded, Session session) {
        for (ObjectName table : tables) {
            long present = session.number("SELECT COUNT(*) FROM " + table.sql());
            long counted = loaded.getOrDefault(table, 0L);
            if (present != 0 && present != counted) {
                throw Failure.refused(
                        Failure.Subject.SERVER,
                        "%s holds %s and the restore's journal counts %,d, so it may be in use. Nothing was dropped."
                                .formatted(table, Units.count(present, "row"), counted),
                        "Drop or rename it yourself, and then discard the rest.");
            }
        }
    }

    /** A log that lacks a table's creation must not get its DROP. */
    private static List<SettingChange> loggedAsBefore(Journals journals, Target target) {
        boolean logged = journals.marks(JournalEntry.RUN)
                .get(JournalEntry.CHOICES)
                .filter(choices -> (choices.value() & JournalEntry.LOGGED) != 0)
                .isPresent();
        return logged || !target.variables().isOn("log_bin")
                ? List.of()
                : List.of(new SettingChange("sql_log_bin", SettingChange.Scope.SESSION, "ON", "OFF", "as the restore"));
    }
}
