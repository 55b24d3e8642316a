package dev.lifeboat.core.recovery;

import dev.lifeboat.core.repository.Manifest;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a physical restore made, or would make.
 *
 * @param chain the backups used, the full one first
 * @param serverOptions what a server must be started with to open the files
 * @param binlog where the source's binary log stood; null after a replay, which has taken the data past it
 */
public record PrepareResult(
        Path datadir,
        List<String> chain,
        String serverVersion,
        List<String> serverOptions,
        Manifest.@Nullable Binlog binlog,
        long neededBytes,
        int verifiedTables,
        boolean dryRun) {}
