package dev.lifeboat.core.recovery;

import static java.util.Objects.requireNonNull;

import dev.lifeboat.core.catalog.Account;
import dev.lifeboat.core.catalog.Catalog;
import dev.lifeboat.core.catalog.RawSql;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.load.Outline;
import dev.lifeboat.core.load.RestoreSource;
import dev.lifeboat.core.logical.LogicalBackup;
import dev.lifeboat.core.server.environment.ServerEnvironment;
import dev.lifeboat.core.source.backup.BackupSource;
import dev.lifeboat.core.sql.Definer;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Some schemas of a logical backup, or none, for a server that is thrown away. In place of the backup's accounts it has
 * one with every privilege for each definer, so that replayed statements can fire the triggers that they fired before.
 */
final class NeededSchemas implements RestoreSource {
    private final LogicalBackup backup;
    private final Optional<BackupSource> rows;
    private final Outline outline;

    NeededSchemas(RecoveryPoint point, LogicalBackup backup, List<String> schemas, Set<Definer> definers) {
        this.backup = backup;
        this.rows = schemas.isEmpty()
                ? Optional.empty()
                : Optional.of(
                        new BackupSource(point.repository(), point.backup(), Selection.exactly(schemas, List.of())));
        Outline stored = rows.map(BackupSource::outline).orElse(Outline.unknown(0));
        Catalog objects = stored.objects();
        this.outline = new Outline(
                new Catalog(
                        objects.schemas(),
                        objects.sequences(),
                        objects.tables(),
                        objects.routines(),
                        objects.views(),
                        objects.triggers(),
                        objects.events(),
                        definers.stream().map(NeededSchemas::account).toList()),
                stored.tables(),
                stored.bytes(),
                requireNonNull(point.backup().source()).version(),
                null,
                stored.omissions());
    }

    @Override
    public String description() {
        return "backup " + backup.manifest().name();
    }

    @Override
    public String identity() {
        return rows.map(BackupSource::identity).orElse(description());
    }

    @Override
    public Selection selection() {
        return rows.map(BackupSource::selection).orElse(Selection.all());
    }

    @Override
    public Outline outline() {
        return outline;
    }

    @Override
    public Optional<ServerEnvironment> environment() {
        return Optional.of(backup.environment());
    }

    @Override
    public void checkPresent(Job job) {
        rows.ifPresent(source -> source.checkPresent(job));
    }

    @Override
    public void verify(Job job) {
        rows.ifPresent(source -> source.verify(job));
    }

    private static Account account(Definer definer) {
        boolean role = definer.host().isEmpty();
        return new Account(
                definer.user(),
                definer.host(),
                role,
                RawSql.of(role ? "CREATE ROLE " + definer.sql() : "CREATE USER " + definer.sql() + " ACCOUNT LOCK"),
                List.of(RawSql.of("GRANT ALL PRIVILEGES ON *.* TO " + definer.sql())));
    }
}
