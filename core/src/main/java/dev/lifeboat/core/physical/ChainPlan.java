package dev.lifeboat.core.physical;

import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.physical.tool.Keyring;
import dev.lifeboat.core.server.ServerVersion;
import dev.lifeboat.core.server.environment.KnownSettings;
import dev.lifeboat.core.xbstream.BackupInfo;
import dev.lifeboat.core.xbstream.Members;
import dev.lifeboat.core.xbstream.TablePaths;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A chain that has passed every check which can be made without fetching it.
 *
 * @param chain the full backup, then its increments in order
 * @param info what the last of them says about itself
 * @param neededBytes the disk space to have free; more if the members are compressed
 * @param omissions what its backups were known to lack when they were stored
 */
public record ChainPlan(
        List<StoredStream> chain,
        BackupInfo info,
        ServerVersion server,
        PhysicalMethod method,
        List<String> prepareOptions,
        long neededBytes,
        List<Event.Omission> omissions) {
    private static final Pattern SERVER_OPTION = Pattern.compile(
            "--(innodb-page-size=|lower-case-table-names=|innodb-data-file-path=|plugin-load=|file-key-management-(filename=|encryption-algorithm=|filekey=FILE:)).*");

    public static ChainPlan of(
            List<StoredStream> chain, Optional<Path> toolFolder, List<String> prepareOptions, Job job) {
        BackupInfo info = BackupInfo.parse(Map.of());
        long reached = 0;
        Set<Event.Omission> omissions = new LinkedHashSet<>();
        for (StoredStream link : chain) {
            link.requireWhole();
            requirePlainMembers(link);
            info = link.info();
            BackupInfo.Lsns lsns = Descriptions.lsns(info);
            if (lsns.from() != reached) {
                throw Failure.damaged(
                        Subject.STORAGE,
                        "Backup %s starts at LSN %d, but the chain before it ends at %d."
                                .formatted(link.name(), lsns.from(), reached),
                        "Restore an earlier backup of the chain, or another chain.");
            }
            Keyring.require(link.name(), info.serverOptions(), prepareOptions);
            omissions.addAll(link.omissions());
            Descriptions.partial(link.name(), info).ifPresent(omissions::add);
            reached = lsns.to();
        }
        if (info.value("server_version").isEmpty()) {
            throw Failure.damaged(
                    Subject.STORAGE,
                    "Backup %s does not say which version of the server it is from."
                            .formatted(chain.get(chain.size() - 1).name()),
                    "Use `lifeboat get %s`, and prepare it with the vendor's program.".formatted(Option.EXTRACT));
        }
        ServerVersion server = ServerVersion.parse(info.value("server_version")
                + (Descriptions.isMariaDb(info) && !info.value("server_version").contains("MariaDB")
                        ? "-MariaDB"
                        : ""));
        return new ChainPlan(
                chain,
                info,
                server,
                PhysicalMethods.ofBackup(info, server, toolFolder, job),
                prepareOptions,
                neededBytes(chain),
                List.copyOf(omissions));
    }

    /** The options without which a server cannot open these files. A key's password is given only as a file. */
    public List<String> serverOptions() {
        Map<String, String> options = new TreeMap<>();
        info.serverOptions().forEach((name, value) -> options.put("--" + name.replace('_', '-'), value));
        // The backup names these, so they may lead to no file outside the directory and to no other plugin.
        options.computeIfPresent("--innodb-data-file-path", (name, files) -> files.replaceAll("[^;]*/", ""));
        options.computeIfPresent(
                "--plugin-load",
                (name, libraries) -> Stream.of(libraries.split(";"))
                        .map(plugin -> plugin.replaceFirst("^\\w+=", ""))
                        .filter(library ->
                                KnownSettings.isLoadable(library) || library.matches("\\w+_key_management(\\.so)?"))
                        .collect(Collectors.joining(";")));
        for (String option : prepareOptions) {
            String[] parts = option.split("=", 2);
            if (parts.length == 2) {
                options.put(parts[0].replace('_', '-'), parts[1]);
            }
        }
        return options.entrySet().stream()
                .filter(option -> !option.getValue().isEmpty())
                .map(option -> option.getKey() + "=" + option.getValue())
                .filter(SERVER_OPTION.asMatchPredicate())
                .toList();
    }

    /** The most that the base and an increment beside it take at any step. */
    private static long neededBytes(List<StoredStream> chain) {
        Map<String, Long> base = new HashMap<>();
        long peak = 0;
        for (StoredStream link : chain) {
            long before = sum(base);
            Map<String, Long> members = link.files();
            Map<String, Long> whole = link.tablespaceBytes();
            Map<String, Long> next = new HashMap<>();
            members.forEach((path, bytes) -> {
                String file = TablePaths.prepared(path);
                // Only a delta adds to the file in the base. Any other member takes its place.
                long size = TablePaths.isDelta(path)
                        ? whole.getOrDefault(path, base.getOrDefault(file, 0L) + bytes)
                        : bytes;
                next.merge(file, size, Math::max);
            });
            // Without the sizes, a tablespace that is gone from the list may live on under a new name.
            base.keySet().removeIf(file -> !whole.isEmpty() || !file.endsWith(".ibd"));
            base.putAll(next);
            peak = Math.max(peak, Math.max(before, sum(base)) + (before == 0 ? 0 : sum(members)));
        }
        return peak;
    }

    private static long sum(Map<String, Long> sizes) {
        return sizes.values().stream().mapToLong(Long::longValue).sum();
    }

    private static void requirePlainMembers(StoredStream link) {
        link.files().keySet().stream().filter(Members::needsVendor).findFirst().ifPresent(path -> {
            throw Failure.refused(
                    Subject.STORAGE,
                    "Backup %s holds files such as %s, which only the vendor's program can decrypt."
                            .formatted(link.name(), path),
                    "Use `lifeboat get %s`, then the vendor's --decrypt, --decompress and --prepare."
                            .formatted(Option.EXTRACT));
        });
    }
}
