package dev.lifeboat.core.operations;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.dump.Inventory;
import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.load.RestoreEngine;
import dev.lifeboat.core.load.RestoreOptions;
import dev.lifeboat.core.load.RestoreSource;
import dev.lifeboat.core.load.Target;
import dev.lifeboat.core.load.plan.PlanFindings;
import dev.lifeboat.core.load.plan.RenameRules;
import dev.lifeboat.core.load.plan.RestorePlan;
import dev.lifeboat.core.logical.LogicalBackup;
import dev.lifeboat.core.recovery.LoadResult;
import dev.lifeboat.core.recovery.PrivateRecovery;
import dev.lifeboat.core.recovery.PrivateServerOptions;
import dev.lifeboat.core.recovery.RecoveryPoint;
import dev.lifeboat.core.recovery.Restorable;
import dev.lifeboat.core.recovery.RestoreDestination;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.ServerSettings;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.environment.ServerEnvironment;
import dev.lifeboat.core.source.backup.BackupSource;
import dev.lifeboat.core.source.server.ServerSource;
import dev.lifeboat.core.sql.Renames;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The part of a {@link Restore} that takes schemas or tables through a private server. They arrive as new transactions,
 * so any server can take them, under any name, and its replicas follow.
 */
final class RecoveredTables implements AutoCloseable {
    private final RecoveryPoint point;
    private final Restore.Options options;
    private final ServerSettings target;
    private final RestoreOptions how;
    private final PrivateRecovery recovery;
    private final Job job;
    private PrivateRecovery.@Nullable Plan plan;

    RecoveredTables(RecoveryPoint point, Restore.Options options, Job job) {
        if (options.restore().setGtidPurged()) {
            throw Failure.refused(
                    Subject.INPUT,
                    "These tables have to come through a private server, and arrive as new transactions, so they cannot seed a replica.",
                    "Leave out %s.".formatted(Option.SET_GTID_PURGED));
        }
        if (options.restore().users()) {
            job.omit(
                    "accounts",
                    "they do not come through a private server. `%s accounts` restores those of a logical backup"
                            .formatted(Option.ONLY));
        }
        this.point = point;
        this.options = options;
        this.target = ((Restore.IntoServer) options.into()).server();
        this.how = options.restore().toBuilder().users(false).build();
        this.job = job;
        this.recovery = new PrivateRecovery(
                point,
                new PrivateServerOptions(
                        options.workFolder(), options.serverBin(), options.serverOptions(), options.prepareOptions()),
                job);
    }

    /** Whether it is a part of a physical backup, or a part of a server or a renamed one at a point in time. */
    static boolean mayBeNeeded(RecoveryPoint point, Restore.Options options) {
        boolean part = !options.selection().isEverything();
        if (!point.isLogical()) {
            return part && options.restore().only().isEmpty();
        }
        return point.until().isPresent()
                && (part
                        || !options.restore().renames().isEmpty()
                        || !LogicalBackup.open(point.repository(), point.backup())
                                .selection()
                                .isEverything());
    }

    /** A dry run starts no server, so its plan shows the tables as the backup has them, where it can tell. */
    Restore.Restored restore(RestoreDestination destination, Consumer<RestorePlan> onPlan) {
        plan = recovery.plan(options.selection()::reachesInto, false);
        LoadResult loaded = how.resume() && !options.dryRun() ? null : foresee();
        if (!options.dryRun()) {
            Optional.ofNullable(loaded)
                    .flatMap(foreseen -> foreseen.plan().refusal())
                    .ifPresent(refusal -> {
                        throw refusal;
                    });
            loaded = Restore.perform(
                            new Restorable.Logical(recover(), how, Optional.empty()), destination, false, onPlan)
                    .logical();
        }
        return new Restore.Restored(loaded, null, plan.replay());
    }

    PrivateRecovery.@Nullable Plan plan() {
        return plan;
    }

    @Override
    public void close() {
        recovery.close();
    }

    private RestoreSource recover() {
        recovery.start();
        recovery.advanceToEnd();
        recovery.nameOmissions(options.selection());
        String description = "backup " + point.backup().name()
                + point.until().map(until -> " recovered to " + until).orElse("");
        try (Server server = Server.connect(recovery.settings(), job)) {
            return new ServerSource(
                    server,
                    description,
                    options.selection(),
                    ServerEnvironment.of(point.repository(), point.backup()),
                    recovery.folder(),
                    job.filtered(event -> !(event instanceof Event.Warning)));
        } finally {
            recovery.stop();
        }
    }

    /** Finds what the target will refuse before the long wait. Null if the backup's index does not have the selection. */
    private @Nullable LoadResult foresee() {
        RestoreSource source;
        try {
            source = new BackupSource(point.repository(), point.backup(), options.selection());
        } catch (Failure e) {
            if (e.kind() != Failure.Kind.USAGE) {
                throw e;
            }
            requireNamesFree();
            return null;
        }
        return new LoadResult(
                RestoreEngine.plan(target, source, how.toBuilder().resume(false).build(), job.progressOnly()), null);
    }

    private void requireNamesFree() {
        try (Server server = Server.connect(target, job);
                Session session = server.open()) {
            Renames renames = RenameRules.parse(how.renames(), session.column("SHOW DATABASES"));
            List<String> taken = Inventory.selectedNames(session, options.selection()).stream()
                    .map(name -> renames.table(name.schema(), name.name()))
                    .map(name -> new ObjectName(name.schemaOr(""), name.name()))
                    .filter(name -> Target.exists(session, name))
                    .map(ObjectName::toString)
                    .toList();
            if (!taken.isEmpty()
                    && options.selection().namesEveryTable()
                    && how.existing() == RestoreOptions.Existing.REFUSE
                    && !how.resume()) {
                throw Failure.refused(
                        Subject.SERVER,
                        "The target already has %s. Nothing was changed.".formatted(PlanFindings.some(taken)),
                        "Restore under another name with %s, or replace what is there with %s."
                                .formatted(Option.RENAME, Option.OVERWRITE));
            }
        }
    }
}
