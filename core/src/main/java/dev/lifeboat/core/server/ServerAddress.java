package dev.lifeboat.core.server;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Where a server listens: on {@code socket} if there is one, and otherwise on the host's port. */
record ServerAddress(String host, int port, @Nullable Path socket) {
    private static final Set<String> LOCALHOST = Set.of("localhost", "127.0.0.1", "::1");
    private static final Pattern LOOPBACK_NETWORK = Pattern.compile("127(\\.(25[0-5]|2[0-4]\\d|1?\\d?\\d)){3}");

    /** Goes by the spelling alone: whoever could intercept a connection could also answer a name's look-up. */
    static boolean isLoopback(String host) {
        return isLocalhost(host) || LOOPBACK_NETWORK.matcher(host).matches();
    }

    /** A server on a socket is taken to be the one that listens on the local port given with it. */
    boolean isReachedAt(ServerAddress other) {
        if (other.socket != null) {
            return socket != null && real(socket).equals(real(other.socket));
        }
        boolean local = socket != null || isLocalhost(host);
        return port == other.port && (local ? isLocalhost(other.host) : host.equalsIgnoreCase(other.host));
    }

    @Override
    public String toString() {
        if (socket != null) {
            return socket.toString();
        }
        return (host.contains(":") ? '[' + host + ']' : host) + ':' + port;
    }

    private static boolean isLocalhost(String host) {
        return LOCALHOST.contains(host.toLowerCase(Locale.ROOT));
    }

    private static Path real(Path socket) {
        try {
            return socket.toRealPath();
        } catch (IOException absent) {
            return socket.toAbsolutePath().normalize();
        }
    }
}
