package dev.lifeboat.core.physical;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.server.ServerVersion;
import dev.lifeboat.core.xbstream.BackupInfo;
import dev.lifeboat.core.xbstream.Members;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A chain that has passed every check which can be made without fetching it.
 *
 * @param chain the full backup, then its increments in order
 * @param info what the last of them says about itself
 * @param neededBytes the disk space to have free; more if the members are compressed
 */
public record ChainPlan(
        List<StoredStream> chain,
        BackupInfo info,
        ServerVersion server,
        BackupTool tool,
        List<String> prepareOptions,
        long neededBytes) {
    public static ChainPlan of(
            List<StoredStream> chain, Optional<Path> toolFolder, List<String> prepareOptions, Job job) {
        BackupInfo info = BackupInfo.parse(Map.of());
        long reached = 0;
        long total = 0;
        long largestIncrement = 0;
        for (StoredStream link : chain) {
            link.requireWhole();
            requirePlainMembers(link);
            info = link.info();
            BackupInfo.Lsns lsns = Descriptions.lsns(info);
            if (lsns.from() != reached) {
                throw Failure.damaged(
                        "Backup %s starts at LSN %d, but the chain before it ends at %d."
                                .formatted(link.name(), lsns.from(), reached),
                        "Restore an earlier backup of the chain, or another chain.");
            }
            Keyring.require(link.name(), info.serverOptions(), prepareOptions);
            Descriptions.nameIfPartial(link.name(), info, job);
            long bytes =
                    link.files().values().stream().mapToLong(Long::longValue).sum();
            total += bytes;
            // An increment lies beside the base while its pages are added to it.
            largestIncrement = Math.max(largestIncrement, reached == 0 ? 0 : bytes);
            reached = lsns.to();
        }
        if (info.value("server_version").isEmpty()) {
            throw Failure.damaged(
                    "Backup %s does not say which version of the server it is from."
                            .formatted(chain.get(chain.size() - 1).name()),
                    "Use `lifeboat get --extract`, and prepare it with the vendor's program.");
        }
        ServerVersion server = ServerVersion.parse(info.value("server_version")
                + (Descriptions.isMariaDb(info) && !info.value("server_version").contains("MariaDB")
                        ? "-MariaDB"
                        : ""));
        return new ChainPlan(
                chain,
                info,
                server,
                BackupTool.find(server, toolFolder, job),
                prepareOptions,
                total + largestIncrement);
    }

    /** The options without which a server cannot open these files. */
    public List<String> serverOptions() {
        Map<String, String> options = info.serverOptions();
        return Stream.of("innodb_page_size", "innodb_data_file_path")
                .filter(options::containsKey)
                .map(name -> "--" + name.replace('_', '-') + "=" + options.get(name))
                .toList();
    }

    private static void requirePlainMembers(StoredStream link) {
        link.files().keySet().stream().filter(Members::needsVendor).findFirst().ifPresent(path -> {
            throw Failure.refused(
                    "Backup %s holds files such as %s, which only the vendor's program can expand."
                            .formatted(link.name(), path),
                    "Use `lifeboat get --extract`, then the vendor's --decrypt, --decompress and --prepare.");
        });
    }
}
