package dev.lifeboat.core.binlog.event;

/** Watches the events of one transaction for its last. */
public final class TransactionEnd {
    private boolean needsCommit;
    private boolean seen;

    public TransactionEnd(Opening opening) {
        this.needsCommit = !opening.standalone();
    }

    public void add(LogEvent event) {
        seen |= event.type() == LogEvent.XID || event.type() == LogEvent.XA_PREPARE;
    }

    public void add(LoggedStatement statement) {
        needsCommit |= statement.kind() == LoggedStatement.Kind.BEGIN;
        seen = statement.kind() == LoggedStatement.Kind.END || !needsCommit;
    }

    public boolean isSeen() {
        return seen;
    }
}
