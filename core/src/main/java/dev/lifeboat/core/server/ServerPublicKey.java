package dev.lifeboat.core.server;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Where the RSA key comes from that protects a MySQL password on a connection without TLS.
 *
 * @param ask whether the server may be asked for it. An impostor would answer with its own, and read the password.
 * @param file a copy of the key in PEM, which is used in preference
 */
public record ServerPublicKey(boolean ask, @Nullable Path file) {
    /** Only a server on this machine is asked, because no network lies between. */
    static ServerPublicKey defaultFor(ServerAddress server) {
        return new ServerPublicKey(server.socket() != null || ServerAddress.isLoopback(server.host()), null);
    }
}
