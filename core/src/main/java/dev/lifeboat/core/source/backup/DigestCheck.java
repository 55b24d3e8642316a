package dev.lifeboat.core.source.backup;

import dev.lifeboat.core.catalog.Column;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.Table;
import dev.lifeboat.core.dump.Chunk;
import dev.lifeboat.core.dump.Computed;
import dev.lifeboat.core.dump.StoredTable;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.load.SourceTable;
import dev.lifeboat.core.load.plan.PlanFindings;
import dev.lifeboat.core.load.policy.LoadWarnings;
import dev.lifeboat.core.rows.RowDigest;
import dev.lifeboat.core.rows.TableDigests;
import dev.lifeboat.core.rows.Versioning;
import dev.lifeboat.core.server.Capability;
import dev.lifeboat.core.server.Session;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;

/** Compares a restored table with the digests that its backup recorded. */
record DigestCheck(ChunkedTable.Store store, StoredTable stored, LoadWarnings warnings) implements SourceTable.Check {
    @Override
    public Optional<String> difference(Session session, ObjectName restored, Job job) {
        if (!stored.table().holdsRows()) {
            return Optional.empty();
        }
        boolean whole = !lostHistory(session);
        Table table = whole ? stored.table() : new Versioning(stored.table()).withoutHistory();
        RowDigest expected = whole ? stored.digest() : currentRows();
        RowDigest actual = new TableDigests(session).read(table, store.origin(), restored, job);
        boolean same = stored.inexact() ? actual.rows() == expected.rows() : actual.equals(expected);
        return same ? Optional.empty() : Optional.of("has %s instead of %s".formatted(actual, expected));
    }

    /** Others may have changed the rows in the meantime, and the journal does not say whether those drew warnings. */
    @Override
    public boolean isCalledFor(boolean resumed) {
        return resumed || warnings.wereExcused();
    }

    @Override
    public Optional<SourceTable.Check> ofComputedColumns() {
        return Optional.ofNullable(stored.computed())
                .filter(computed -> computed.digest().rows() > 0)
                .map(computed -> (session, restored, job) -> recomputed(computed, session, restored, job));
    }

    private Optional<String> recomputed(Computed computed, Session session, ObjectName restored, Job job) {
        if (lostHistory(session)) {
            job.omit(
                    stored.table().name().toString(),
                    "without its history, its stored generated columns cannot be compared with the source's");
            return Optional.empty();
        }
        RowDigest actual = new TableDigests(session)
                .read(Computed.cutDown(stored.table(), computed.columns()), store.origin(), restored, job);
        if (actual.equals(computed.digest())) {
            return Optional.empty();
        }
        List<String> generated = stored.table().columns().stream()
                .filter(Column::generated)
                .map(Column::name)
                .filter(computed.columns()::contains)
                .toList();
        return Optional.of(
                "has other values than the source in a stored generated column (%s). They were computed anew, in UTC and with this server's defaults"
                        .formatted(PlanFindings.some(generated)));
    }

    private boolean lostHistory(Session session) {
        return stored.table().history() && !session.version().has(Capability.INSERTS_HISTORY);
    }

    /** The backup records no digest of these alone. */
    private RowDigest currentRows() {
        Versioning versioning = new Versioning(stored.table());
        RowDigest digest = RowDigest.EMPTY;
        for (Chunk chunk : stored.chunks()) {
            try (InputStream text = store.fetch(chunk).get()) {
                byte[] current = versioning.currentRows(text);
                digest = digest.plus(RowDigest.of(current, 0, current.length));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return digest;
    }
}
