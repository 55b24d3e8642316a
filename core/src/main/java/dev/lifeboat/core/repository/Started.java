package dev.lifeboat.core.repository;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * The first object of a backup, which claims its name.
 *
 * @param machine equal for two processes only if each can see the other's {@code pid}; empty if that is unknown
 */
public record Started(
        int format, String id, String series, Manifest.Kind kind, Instant started, String machine, long pid) {

    public Started {
        Stream.of(id, series, kind, started, machine).forEach(Objects::requireNonNull);
    }

    static Started now(String series, Manifest.Kind kind, Instant time) {
        String id = UUID.randomUUID().toString();
        return new Started(
                Manifest.FORMAT,
                id,
                series,
                kind,
                time,
                thisMachine(),
                ProcessHandle.current().pid());
    }

    /** True only where that is certain, so that nobody has to wait for a killed backup's heartbeat to go stale. */
    boolean writerHasDied() {
        if (machine.isEmpty() || !machine.equals(thisMachine())) {
            return false;
        }
        return ProcessHandle.of(pid).isEmpty() || isZombie();
    }

    private boolean isZombie() {
        try {
            String status = Files.readString(Path.of("/proc", Long.toString(pid), "stat"));
            return status.startsWith(") Z", status.lastIndexOf(')'));
        } catch (IOException e) {
            return false;
        }
    }

    /** One boot of one kernel, one process namespace, and one user, from whom other users' processes may be hidden. */
    private static String thisMachine() {
        try {
            String identity = Files.readString(Path.of("/proc/sys/kernel/random/boot_id"))
                    + Files.readSymbolicLink(Path.of("/proc/self/ns/pid"))
                    + System.getProperty("user.name");
            return Layout.sha256(identity.getBytes(UTF_8)).substring(0, 32);
        } catch (IOException notLinux) {
            return "";
        }
    }
}
