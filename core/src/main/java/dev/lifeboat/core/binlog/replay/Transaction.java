package dev.lifeboat.core.binlog.replay;

import dev.lifeboat.core.binlog.event.LogEvent;
import dev.lifeboat.core.binlog.event.LoggedStatement;
import dev.lifeboat.core.binlog.event.Opening;
import dev.lifeboat.core.binlog.event.TableMap;
import dev.lifeboat.core.binlog.event.TransactionEnd;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.load.Target;
import dev.lifeboat.core.sql.EventStatement;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Watches the events of one transaction go by, to say whether it is whole and whether it belongs to a replay. */
final class Transaction {
    enum Verdict {
        REPLAY,
        /** It concerns only what is not being restored. */
        SKIP,
        /** It changes the account that the restore runs as. */
        SKIP_OWN_ACCOUNT
    }

    /** Amazon RDS keeps its own state in tables of this name, which no other server has. */
    private static final String RDS_TABLES = "rds_";

    private final Opening opening;
    private final Scope scope;
    private final Set<String> inside = new TreeSet<>();
    private final Set<String> outside = new TreeSet<>();
    final ReplayNeeds needs = new ReplayNeeds();
    private final TransactionEnd end;
    private boolean cutDown;
    private boolean ownAccount;
    private boolean hidesItsEffects;

    private boolean prepares;
    private @Nullable String xid;
    private @Nullable String commits;
    private @Nullable String rollsBack;
    private @Nullable EventStatement onEvents;
    private boolean loadsFile;
    private long longestStatement;

    Transaction(Opening opening, Scope scope) {
        this.opening = opening;
        this.scope = scope;
        this.end = new TransactionEnd(opening);
    }

    Opening opening() {
        return opening;
    }

    /** Whether its last event has been seen. */
    boolean isWhole() {
        return end.isSeen();
    }

    /** The size that its longest event has in the statement that replays it. */
    long longestStatement() {
        return longestStatement;
    }

    /** The name of the XA transaction that it leaves prepared. */
    Optional<String> prepares() {
        return Optional.ofNullable(prepares ? xid : null);
    }

    /** The name of the prepared XA transaction that it commits or rolls back. */
    Optional<String> concludes() {
        return Optional.ofNullable(commits == null ? rollsBack : commits);
    }

    boolean isRollback() {
        return rollsBack != null;
    }

    Optional<EventStatement> onEvents() {
        return Optional.ofNullable(onEvents);
    }

    void add(LogEvent event, boolean checksums) {
        // Rows are replayed in base64, in lines of 76 characters.
        longestStatement = Math.max(longestStatement, event.isRows() ? event.size() * 77L / 57 : event.size());
        end.add(event);
        switch (event.type()) {
            case LogEvent.QUERY, LogEvent.MARIADB_COMPRESSED_QUERY -> add(new LoggedStatement(event, checksums));
            case LogEvent.TABLE_MAP -> {
                ObjectName table = new TableMap(event).table();
                if (scope.drops(table)) {
                    cutDown = true;
                } else if (isOfRds(table)) {
                    outside.add(table.schema());
                } else {
                    touch(table.schema());
                }
            }
            case LogEvent.XA_PREPARE ->
                prepares = event.unsigned(LogEvent.HEADER, 1) == 0; // Else it commits in one phase.
            case LogEvent.EXECUTE_LOAD -> loadsFile = true;
            default -> {}
        }
    }

    /** Refuses if neither replaying nor skipping it would be exact. */
    Verdict verdict() {
        if (loadsFile) {
            throw refusal("is a LOAD DATA that was logged as a statement, which would need local files to replay", "");
        }
        if (scope.isPartial()) {
            String remedy = " Or restore a backup of the whole server, with no selection.";

            if (!inside.isEmpty() && !outside.isEmpty()) {
                throw refusal(
                        "involves both %s, which is being restored, and %s, which is not".formatted(inside, outside),
                        remedy);
            }
            if (inside.isEmpty() && hidesItsEffects) {
                throw refusal(
                        "was logged as a statement, so it may have changed the restored schemas through a trigger or a function",
                        remedy);
            }
        }
        if (ownAccount) {
            return Verdict.SKIP_OWN_ACCOUNT;
        }
        return inside.isEmpty() && (cutDown || !outside.isEmpty()) ? Verdict.SKIP : Verdict.REPLAY;
    }

    private void add(LoggedStatement statement) {
        LoggedStatement.Kind kind = statement.kind();
        needs.add(statement, kind);
        end.add(statement);
        if (scope.drops(statement)) {
            cutDown = true;
        } else if (scope.tables() != null && statement.changesSchemas()) {
            onEvents = statement.onEvents().orElse(null);
            statement.schemas().stream().filter(scope::includes).forEach(inside::add);
            statement.tables().stream()
                    .filter(table -> scope.drops(table) && !Target.isSystem(table.schema()))
                    .forEach(table -> outside.add(table.toString()));
        } else if (kind == LoggedStatement.Kind.CONTROL) {
            xid = statement.xid("END").orElse(xid);
            commits = statement.xid("COMMIT").orElse(null);
            rollsBack = statement.xid("ROLLBACK").orElse(null);
        } else if (kind == LoggedStatement.Kind.ROWS && changesOnlyRds(statement)) {
            outside.add("mysql");
        } else if (kind == LoggedStatement.Kind.ACCOUNT) {
            touch("mysql");
            ownAccount =
                    scope.accounts() && !scope.restoringUser().isEmpty() && statement.mentions(scope.restoringUser());
        } else if (statement.changesSchemas()) {
            hidesItsEffects |= kind == LoggedStatement.Kind.ROWS;
            onEvents = statement.onEvents().orElse(null);
            if (scope.isPartial() || (!scope.accounts() && statement.mayNameSystemSchema())) {
                statement.schemas().forEach(this::touch);
            } else {
                inside.add("");
            }
        }
    }

    private static boolean changesOnlyRds(LoggedStatement statement) {
        Set<ObjectName> tables = statement.mayNameSystemSchema() ? statement.tables() : Set.of();
        return !tables.isEmpty() && tables.stream().allMatch(Transaction::isOfRds);
    }

    private static boolean isOfRds(ObjectName table) {
        return "mysql".equals(table.schema()) && table.name().startsWith(RDS_TABLES);
    }

    private void touch(String schema) {
        hidesItsEffects |= schema.contains("\uFFFD");
        (scope.includes(schema) ? inside : outside).add(schema);
    }

    private Failure refusal(String fault, String alternative) {
        return Failure.refused(
                Subject.INPUT,
                "Cannot replay exactly: %s %s.".formatted(opening.describe(), fault),
                "Recover to just before it." + alternative);
    }
}
