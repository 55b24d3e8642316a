package dev.lifeboat.core.operations;

import com.google.common.io.Closer;
import dev.lifeboat.core.catalog.Catalog;
import dev.lifeboat.core.catalog.Schema;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.compare.BackupSide;
import dev.lifeboat.core.compare.Comparison;
import dev.lifeboat.core.compare.DiffSide;
import dev.lifeboat.core.compare.ServerSide;
import dev.lifeboat.core.io.PrivateFolder;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.logical.LogicalBackup;
import dev.lifeboat.core.recovery.PrivateRecovery;
import dev.lifeboat.core.recovery.PrivateServerOptions;
import dev.lifeboat.core.recovery.RecoveryPoint;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.core.server.ServerSettings;
import dev.lifeboat.core.server.SqlError;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;

/** Compares two backups, or a backup with a server. Only a physical backup needs a private server. */
public final class Diff {
    /** What the first backup is compared with. */
    public sealed interface Against {}

    public record AgainstBackup(String name) implements Against {}

    /** As far as the backup covers it. */
    public record AgainstServer(ServerSettings server) implements Against {}

    /**
     * What to compare, and how closely.
     *
     * @param rows whether to find the keys that differ
     * @param limit how many of those the result lists
     */
    public record Options(
            RepositorySettings repository,
            String name,
            Against against,
            Optional<String> series,
            Selection selection,
            PrivateServerOptions workspace,
            boolean rows,
            long limit) {}

    private final Options options;
    private final Repository repository;
    private final Closer closer;
    private final Job job;

    private Diff(Options options, Repository repository, Closer closer, Job job) {
        this.options = options;
        this.repository = repository;
        this.closer = closer;
        this.job = job;
    }

    public static Comparison.Result run(Options options, Job job) {
        try (Repository repository = Repository.open(options.repository(), job);
                Closer closer = Closer.create()) {
            return new Diff(options, repository, closer, job).compare();
        } catch (SqlError e) {
            throw e.failure("read the server");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Comparison.Result compare() {
        RecoveryPoint point = resolve(options.name());
        DiffSide second = options.against() instanceof AgainstServer live
                ? closing(new ServerSide(
                        live.server().address(), live.server(), options.selection(), covered(point), job))
                : open(resolve(((AgainstBackup) options.against()).name()));
        DiffSide first = open(point);
        List<Catalog> both = List.of(first.catalog(), second.catalog());

        if (!options.selection().isUnrestricted()) {
            options.selection()
                    .withoutExclusions()
                    .requireMatches(
                            both.stream()
                                    .flatMap(catalog -> catalog.schemas().stream())
                                    .map(Schema::name)
                                    .toList(),
                            both.stream()
                                    .flatMap(catalog -> catalog.names().stream())
                                    .toList(),
                            first.description() + " or " + second.description());
        }
        if (!options.rows()) {
            return new Comparison(first, second, options.workspace().folder(), 0, job).run(false);
        }
        try (PrivateFolder folder = PrivateFolder.in(options.workspace().folder())) {
            return new Comparison(first, second, folder.path(), options.limit(), job).run(true);
        }
    }

    private RecoveryPoint resolve(String name) {
        return RecoveryPoint.resolveForPart(repository, name, options.series(), Optional.empty(), job);
    }

    private Selection covered(RecoveryPoint point) {
        return point.isLogical()
                ? LogicalBackup.open(repository, point.backup()).selection()
                : Selection.all();
    }

    private DiffSide open(RecoveryPoint point) {
        if (point.isLogical()) {
            return new BackupSide(LogicalBackup.open(repository, point.backup()), options.selection(), job);
        }
        PrivateRecovery recovery = new PrivateRecovery(point, options.workspace(), job);
        closer.register(recovery::close);
        recovery.plan(schema -> true, false);
        recovery.start();
        recovery.nameOmissions(options.selection());
        return closing(new ServerSide(
                "backup " + point.backup().name(), recovery.settings(), options.selection(), Selection.all(), job));
    }

    private DiffSide closing(DiffSide side) {
        closer.register(side::close);
        return side;
    }
}
