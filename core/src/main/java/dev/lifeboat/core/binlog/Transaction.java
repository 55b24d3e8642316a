package dev.lifeboat.core.binlog;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lifeboat.core.job.Failure;
import java.util.Set;
import java.util.TreeSet;

/** Watches the events of one transaction go by, to say whether it is whole and whether it belongs to a replay. */
final class Transaction {
    enum Verdict {
        REPLAY,
        /** It concerns only what is not being restored. */
        SKIP,
        /** It changes the account that the restore runs as. */
        SKIP_OWN_ACCOUNT
    }

    private static final int TABLE_MAP_SCHEMA = LogEvent.HEADER + 8;

    private final Opening opening;
    private final Scope scope;
    private final Set<String> inside = new TreeSet<>();
    private final Set<String> outside = new TreeSet<>();
    private boolean needsCommit;
    private boolean whole;
    private boolean ownAccount;
    private boolean hidesItsEffects;
    private boolean compressed;
    private boolean loadsFile;
    private long longestStatement;

    Transaction(Opening opening, Scope scope) {
        this.opening = opening;
        this.scope = scope;
        this.needsCommit = !opening.standalone();
    }

    Opening opening() {
        return opening;
    }

    /** Whether its last event has been seen. */
    boolean isWhole() {
        return whole;
    }

    /** The size that its longest event has in the statement that replays it. */
    long longestStatement() {
        return longestStatement;
    }

    void add(LogEvent event, boolean checksums) {
        // Rows are replayed in base64, in lines of 76 characters.
        longestStatement = Math.max(longestStatement, event.isRows() ? event.size() * 77L / 57 : event.size());
        switch (event.type()) {
            case LogEvent.QUERY, LogEvent.MARIADB_COMPRESSED_QUERY -> add(new LoggedStatement(event, checksums));
            case LogEvent.TABLE_MAP -> {
                int length = (int) event.unsigned(TABLE_MAP_SCHEMA, 1);
                touch(new String(event.bytes(TABLE_MAP_SCHEMA + 1, TABLE_MAP_SCHEMA + 1 + length), UTF_8));
            }
            case LogEvent.XID, LogEvent.XA_PREPARE -> whole = true;
            case LogEvent.COMPRESSED_TRANSACTION -> {
                compressed = true;
                whole = true;
            }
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
            if (compressed) {
                throw refusal("is compressed, so the schemas that it changes are not known", remedy);
            }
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
        return inside.isEmpty() && !outside.isEmpty() ? Verdict.SKIP : Verdict.REPLAY;
    }

    private void add(LoggedStatement statement) {
        LoggedStatement.Kind kind = statement.kind();
        needsCommit |= kind == LoggedStatement.Kind.BEGIN;
        whole = kind == LoggedStatement.Kind.END || !needsCommit;
        if (kind == LoggedStatement.Kind.ACCOUNT) {
            touch("mysql");
            ownAccount =
                    scope.accounts() && !scope.restoringUser().isEmpty() && statement.mentions(scope.restoringUser());
        } else if (kind == LoggedStatement.Kind.DEFINITION || kind == LoggedStatement.Kind.ROWS) {
            hidesItsEffects |= kind == LoggedStatement.Kind.ROWS;
            if (scope.isPartial() || (!scope.accounts() && statement.mayNameSystemSchema())) {
                statement.schemas().forEach(this::touch);
            } else {
                inside.add("");
            }
        }
    }

    private void touch(String schema) {
        hidesItsEffects |= schema.contains("\uFFFD");
        (scope.includes(schema) ? inside : outside).add(schema);
    }

    private Failure refusal(String fault, String alternative) {
        return Failure.refused(
                "Cannot replay exactly: %s %s.".formatted(opening.describe(), fault),
                "Recover to just before it." + alternative);
    }
}
