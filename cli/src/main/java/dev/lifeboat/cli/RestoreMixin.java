package dev.lifeboat.cli;

import dev.lifeboat.core.config.Environment;
import dev.lifeboat.core.restore.RestoreOptions;
import dev.lifeboat.core.restore.tuning.TuningLevel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** How rows and definitions go into a server, whatever they come from. */
final class RestoreMixin {
    @Option(
            names = "--rename",
            paramLabel = "OLD=NEW",
            order = 310,
            description = "A new name for a schema (shop=shop_copy) or a table (shop.orders=shop.orders_old).")
    List<String> renames = new ArrayList<>();

    @Option(
            names = "--overwrite",
            order = 311,
            description = "Replace what exists, once its replacement is fully loaded.")
    boolean overwrite;

    @Option(
            names = "--drop-first",
            order = 312,
            description = "Replace what exists without room for both: verify the source, drop, then load.")
    boolean dropFirst;

    @Option(names = "--resume", order = 313, description = "Carry on with an interrupted restore.")
    boolean resume;

    @Option(names = "--dry-run", order = 314, description = "Print the plan, and change nothing.")
    boolean dryRun;

    @Option(
            names = "--verify",
            order = 315,
            description = "Read the tables back, and compare them with the backup's digests.")
    boolean verify;

    @Option(
            names = "--tuning",
            paramLabel = "LEVEL",
            order = 316,
            description = "none, session, auto or max. Default: auto.")
    TuningLevel tuning = TuningLevel.AUTO;

    @Option(
            names = "--binlog",
            paramLabel = "on|off",
            order = 317,
            description = "Whether the restore is logged. Default: on, unless the server is empty and alone.")
    RestoreOptions.Binlog binlog = RestoreOptions.Binlog.AUTO;

    @Option(names = "--users", order = 318, description = "Also restore accounts and grants.")
    boolean users;

    @Option(
            names = "--definer",
            paramLabel = "keep|current",
            order = 319,
            description = "Whose privileges stored code runs with. Default: keep.")
    RestoreOptions.Definer definer = RestoreOptions.Definer.KEEP;

    @Option(
            names = "--events",
            paramLabel = "keep|disable",
            order = 320,
            description = "The state in which events arrive. Default: keep.")
    RestoreOptions.Events events = RestoreOptions.Events.KEEP;

    @Option(
            names = "--set-gtid-purged",
            order = 321,
            description = "Give the server the source's GTID set, to seed a replica.")
    boolean setGtidPurged;

    @Option(
            names = "--server-memory",
            paramLabel = "SIZE",
            converter = SizeConverter.class,
            order = 322,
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
                .users(users)
                .definer(definer)
                .events(events)
                .setGtidPurged(setGtidPurged)
                .serverMemory(serverMemory);
        Environment.variable(host.environment(), "XDG_STATE_HOME")
                .or(() -> Environment.variable(host.environment(), "HOME").map(home -> home + "/.local/state"))
                .ifPresent(state -> options.stateFolder(Path.of(state, "lifeboat")));
        return options;
    }
}
