package dev.lifeboat.core.repository;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * A process that writes to a repository or reads from it.
 *
 * @param machine equal for two processes only if each can see the other's {@code pid}; empty if that is unknown
 */
record ProcessId(String machine, long pid) {
    ProcessId {
        requireNonNull(machine);
    }

    static ProcessId current() {
        return new ProcessId(thisMachine(), ProcessHandle.current().pid());
    }

    /** True only where that is certain, so that nobody has to wait for a killed process's heartbeat to go stale. */
    boolean hasDied() {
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
