package dev.lifeboat.cli;

import dev.lifeboat.core.config.Environment;
import dev.lifeboat.core.load.RestoreOptions;
import dev.lifeboat.core.load.tuning.TuningLevel;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How rows and definitions go into a server, whatever they come from. */
final class RestoreMixin {
    @Option(
            names = "--rename",
            paramLabel = "OLD=NEW",
            order = 210,
            description = "A new name for a schema, as in shop=shop_copy, or for a table: shop.orders=shop.orders_old.")
    List<String> renames = new ArrayList<>();

    @Option(
            names = "--overwrite",
            order = 211,
            description = "Replace what exists, once its replacement is fully loaded.")
    boolean overwrite;

    @Option(
            names = "--drop-first",
            order = 212,
            description = "Replace what exists without room for both: verify the source, drop, then load.")
    boolean dropFirst;

    @Option(names = "--resume", order = 213, description = "Carry on with an interrupted restore.")
    boolean resume;

    @Option(names = "--dry-run", order = 214, description = "Print the plan, and change nothing.")
    boolean dryRun;

    @Option(
            names = "--verify",
            order = 215,
            description = "Read the tables back, and compare them with the backup's digests.")
    boolean verify;

    @Option(
            names = "--tuning",
            paramLabel = "LEVEL",
            order = 216,
            description = "none, session, auto or max. Default: auto.")
    TuningLevel tuning = TuningLevel.AUTO;

    @Option(
            names = "--binlog",
            paramLabel = "on|off",
            order = 217,
            description = "Whether the restore is logged. Default: on, unless the server is empty and alone.")
    RestoreOptions.Binlog binlog = RestoreOptions.Binlog.AUTO;

    @Option(
            names = "--users",
            negatable = true,
            order = 218,
            description =
                    "Restore accounts and grants. Default: the missing ones, when a whole backup goes into an empty server.")
    @Nullable
    Boolean users;

    @Option(
            names = "--definer",
            paramLabel = "keep|current",
            order = 219,
            description = "Whose privileges stored code runs with. Default: keep.")
    RestoreOptions.Definer definer = RestoreOptions.Definer.KEEP;

    @Option(
            names = "--events",
            paramLabel = "keep|disable|enable",
            order = 220,
            description = "The state in which events arrive. Default: keep; enable also starts those of a replica.")
    RestoreOptions.Events events = RestoreOptions.Events.KEEP;

    @Option(
            names = "--set-gtid-purged",
            order = 221,
            description = "Give the server the source's GTID set, to seed a replica.")
    boolean setGtidPurged;

    @Option(
            names = "--server-memory",
            paramLabel = "SIZE",
            converter = SizeConverter.class,
            order = 222,
            description = "The memory of a server on another machine, so that its buffer pool can grow.")
    long serverMemory;

    RestoreOptions.Builder options(Host host) {
        RestoreOptions.Builder options = RestoreOptions.builder()
                .renames(renames)
                .existing(
                        dropFirst
                                ? RestoreOptions.Existing.DROP_FIRST
                                : overwrite ? RestoreOptions.Existing.OVERWRITE : RestoreOptions.Existing.REFUSE)
                .resume(resume)
                .verify(verify)
                .tuning(tuning)
                .binlog(binlog)
                .definer(definer)
                .events(events)
                .setGtidPurged(setGtidPurged)
                .serverMemory(serverMemory);
        Optional.ofNullable(users).ifPresent(options::users);
        Environment.stateFolder(host.environment()).ifPresent(options::stateFolder);
        return options;
    }
}
