package dev.lifeboat.core.source.backup;

import dev.lifeboat.core.catalog.Column;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.dump.Computed;
import dev.lifeboat.core.dump.StoredTable;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.load.SourceTable;
import dev.lifeboat.core.load.plan.PlanFindings;
import dev.lifeboat.core.load.policy.LoadWarnings;
import dev.lifeboat.core.rows.RowDigest;
import dev.lifeboat.core.rows.TableDigests;
import dev.lifeboat.core.server.Session;
import java.util.List;
import java.util.Optional;

/** Compares a restored table with the digests that its backup recorded. */
record DigestCheck(StoredTable stored, LoadWarnings warnings) implements SourceTable.Check {
    @Override
    public Optional<String> difference(Session session, ObjectName restored, Job job) {
        if (!stored.table().holdsRows()) {
            return Optional.empty();
        }
        RowDigest expected = stored.digest();
        RowDigest actual = new TableDigests(session).read(stored.table(), restored, job);
        boolean same = stored.inexact() ? actual.rows() == expected.rows() : actual.equals(expected);
        return same ? Optional.empty() : Optional.of("has %s instead of %s".formatted(actual, expected));
    }

    /** The journal does not say whether an earlier process saw warnings. */
    @Override
    public boolean isCalledFor(boolean resumed) {
        return warnings.wereExcused() || (resumed && warnings.areExcusable());
    }

    @Override
    public Optional<SourceTable.Check> ofComputedColumns() {
        return Optional.ofNullable(stored.computed())
                .filter(computed -> computed.digest().rows() > 0)
                .map(computed -> (session, restored, job) -> recomputed(computed, session, restored, job));
    }

    private Optional<String> recomputed(Computed computed, Session session, ObjectName restored, Job job) {
        RowDigest actual =
                new TableDigests(session).read(Computed.cutDown(stored.table(), computed.columns()), restored, job);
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
}
