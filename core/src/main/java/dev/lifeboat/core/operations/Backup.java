package dev.lifeboat.core.operations;

import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.dump.Consistency;
import dev.lifeboat.core.dump.DataSample;
import dev.lifeboat.core.dump.Dump;
import dev.lifeboat.core.dump.DumpOptions;
import dev.lifeboat.core.dump.LogicalBackup;
import dev.lifeboat.core.dump.OmissionScope;
import dev.lifeboat.core.dump.ReplicaPosition;
import dev.lifeboat.core.dump.StoredTable;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.repository.BackupWriter;
import dev.lifeboat.core.repository.Coverage;
import dev.lifeboat.core.repository.Layout;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.ServerIdentity;
import dev.lifeboat.core.server.ServerSettings;
import dev.lifeboat.core.server.ServerVersion;
import dev.lifeboat.core.server.Session;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Takes a logical backup of a server. */
public final class Backup {
    /**
     * What to back up, and where to.
     *
     * @param name null for one made of the time
     * @param series null for the series of this server and selection
     */
    public record Options(
            RepositorySettings repository,
            ServerSettings server,
            @Nullable String name,
            @Nullable String series,
            DumpOptions dump) {}

    /**
     * A complete backup.
     *
     * @param writesPaused how long writes were held up for the snapshot
     * @param binlog null where the position is unknown
     * @param sources empty unless the server is a replica
     */
    public record Result(
            String name,
            String series,
            Manifest.Kind kind,
            Instant started,
            Instant finished,
            int schemas,
            int tables,
            long rows,
            int accounts,
            long rawBytes,
            long storedBytes,
            Consistency consistency,
            Duration writesPaused,
            Manifest.@Nullable Binlog binlog,
            List<ReplicaPosition> sources) {}

    private Backup() {}

    public static Result run(Options options, Job job) {
        Selection selection = options.dump().selection();
        try (Repository repository = Repository.open(options.repository(), job);
                Server server = Server.connect(options.server(), job)) {
            String identity;
            String series;
            DataSample sample;
            try (Session session = server.open()) {
                Dump.check(session, selection);
                identity = ServerIdentity.of(session);
                sample = DataSample.take(session, selection, job);
                series = Objects.requireNonNullElseGet(
                        options.series(),
                        () -> Layout.defaultSeries(
                                Manifest.Kind.LOGICAL, ServerIdentity.label(session), selection.toString()));
            }
            RepositorySettings settings = options.repository();
            if (options.dump().users()
                    && settings.recipients().isEmpty()
                    && !settings.consents().contains(RepositorySettings.Consent.NO_ENCRYPT)) {
                job.warn(
                        "The accounts' password hashes will be stored without encryption. Give %s to encrypt the backup."
                                .formatted(Option.RECIPIENT));
            }
            try (BackupWriter backup = repository.begin(options.name(), series, Manifest.Kind.LOGICAL)) {
                Dump.Result dump = LogicalBackup.write(server, options.dump(), backup, job);
                ServerVersion version = server.version();
                Manifest manifest = backup.commit(
                        new Manifest.Source(
                                version.flavour().key(),
                                version.text(),
                                identity,
                                dump.consistency().toString(),
                                dump.time(),
                                dump.binlog(),
                                sample.serverTime(dump.time()),
                                dump.replication()),
                        coverage(options.dump(), dump, sample, job));
                return result(manifest, dump);
            }
        }
    }

    private static Coverage coverage(DumpOptions options, Dump.Result dump, DataSample sample, Job job) {
        List<String> tables = dump.tables().stream()
                .map(stored -> stored.table().name().toString())
                .toList();
        long bytes = dump.tables().stream().mapToLong(StoredTable::bytes).sum();
        Coverage.Choice choice =
                options.selection().isWholeSchemas() ? Coverage.Choice.SCHEMAS : Coverage.Choice.TABLES;
        boolean unseen =
                job.omissions().stream().anyMatch(omission -> omission.object().equals(OmissionScope.UNSEEN_SCHEMAS));
        return Coverage.of(sample.server(), tables, bytes, sample.rows())
                .selecting(options.selection().toString(), unseen ? Coverage.Choice.VISIBLE : choice, options.users());
    }

    private static Result result(Manifest manifest, Dump.Result dump) {
        return new Result(
                manifest.name(),
                manifest.series(),
                manifest.kind(),
                manifest.started(),
                manifest.finished(),
                dump.catalog().schemas().size(),
                dump.tables().size(),
                dump.tables().stream().mapToLong(table -> table.digest().rows()).sum(),
                dump.catalog().accounts().size(),
                manifest.rawBytes(),
                manifest.storedBytes(),
                dump.consistency(),
                dump.pause(),
                dump.binlog(),
                dump.sources());
    }
}
