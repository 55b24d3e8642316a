package dev.lifeboat.core.load.tuning;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.server.ServerSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds out how much more memory and disk a server can take, which is possible only where its process can be seen. */
public final class ServerMemory {
    private static final Logger LOG = LoggerFactory.getLogger(ServerMemory.class);
    private static final Set<String> PROGRAMS = Set.of("mysqld", "mariadbd");

    private final Path root;

    ServerMemory(Path root) {
        this.root = root;
    }

    /** The bytes that the server could still allocate, or 0 if that is unknown. */
    public static long spare(ServerSettings settings, Variables variables) {
        try {
            return settings.isLocal() ? new ServerMemory(Path.of("/")).spareOn(variables.text("hostname")) : 0;
        } catch (IOException e) {
            LOG.debug("Could not find the server's memory limit", e);
            return 0;
        }
    }

    /** The room in the server's data directory, or 0 if that is unknown. */
    public static long freeDisk(ServerSettings settings, Variables variables) {
        Path datadir = Path.of(variables.text("datadir"));
        try {
            boolean here = settings.isLocal() && new ServerMemory(Path.of("/")).isThisHost(variables.text("hostname"));
            return here && Files.isDirectory(datadir)
                    ? Math.max(1, Files.getFileStore(datadir).getUsableSpace())
                    : 0;
        } catch (IOException e) {
            LOG.debug("Could not find the room on the server's disk", e);
            return 0;
        }
    }

    private boolean isThisHost(String serverHost) throws IOException {
        return read(root.resolve("proc/sys/kernel/hostname")).equals(serverHost);
    }

    /**
     * A loopback port may be a tunnel or lead into a container, hence the host's name. Which of several servers here is
     * the target cannot be told without privileges, so the tightest limit of any counts.
     */
    long spareOn(String serverHost) throws IOException {
        if (!isThisHost(serverHost)) {
            return 0;
        }
        List<Path> servers;
        try (Stream<Path> processes = Files.list(root.resolve("proc"))) {
            servers = processes.filter(ServerMemory::isServer).toList();
        }
        Matcher available = Pattern.compile("MemAvailable:\\s+(\\d+) kB").matcher(read(root.resolve("proc/meminfo")));
        if (servers.isEmpty() || !available.find()) {
            return 0;
        }
        long spare = Long.parseLong(available.group(1)) * Units.KIB;
        for (Path server : servers) {
            spare = Math.min(spare, spareInGroup(server));
        }
        return Math.max(spare, 0);
    }

    private long spareInGroup(Path process) throws IOException {
        Path groups = root.resolve("sys/fs/cgroup");
        List<String[]> lines = Files.readAllLines(process.resolve("cgroup")).stream()
                .map(line -> line.split(":", 3))
                .toList();
        for (String[] line : lines) {
            if (List.of(line[1].split(",", -1)).contains("memory")) {
                return spareUnder(groups.resolve("memory"), line[2], "memory.limit_in_bytes", "total_rss");
            }
        }
        for (String[] line : lines) {
            if (line[1].isEmpty()) {
                return spareUnder(groups, line[2], "memory.max", "anon");
            }
        }
        return 0;
    }

    /** A limit may sit on any group above the process's own. Page cache is not counted as used: it gives way. */
    private static long spareUnder(Path top, String path, String limitFile, String usedField) throws IOException {
        Path own = top.resolve(path.substring(1)).normalize();
        if (!own.startsWith(top) || !Files.isDirectory(own)) {
            return 0;
        }
        long spare = Long.MAX_VALUE;
        for (Path group = own; group != null && group.startsWith(top); group = group.getParent()) {
            String limit = Files.exists(group.resolve(limitFile)) ? read(group.resolve(limitFile)) : "max";
            if (!limit.equals("max")) {
                Matcher used =
                        Pattern.compile("(?m)^" + usedField + " (\\d+)$").matcher(read(group.resolve("memory.stat")));
                spare = Math.min(spare, used.find() ? Long.parseLong(limit) - Long.parseLong(used.group(1)) : 0);
            }
        }
        return spare;
    }

    private static boolean isServer(Path process) {
        try {
            return PROGRAMS.contains(read(process.resolve("comm")));
        } catch (IOException notAProcess) {
            return false;
        }
    }

    private static String read(Path file) throws IOException {
        return Files.readString(file, ISO_8859_1).strip();
    }
}
