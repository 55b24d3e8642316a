package dev.lifeboat.core.server;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Secret;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Where a server is and how to log in.
 *
 * @param socket a Unix socket, which is used instead of host and port where it is given
 * @param password empty for an account without one
 * @param compress whether to compress the protocol, which pays only on a slow link
 * @param pin shared by all that must reach one server; null leaves each {@link Server} to make its own
 */
public record ServerSettings(
        String host,
        int port,
        @Nullable Path socket,
        String user,
        Secret password,
        Tls tls,
        ServerPublicKey publicKey,
        boolean compress,
        @Nullable ServerPin pin) {
    public static final int DEFAULT_PORT = 3306;

    public ServerSettings {
        if (port < 1 || port > 65_535) {
            throw Failure.usage("%d is not a port.".formatted(port), "Give a number from 1 to 65535.");
        }
    }

    public static ServerSettings tcp(String host, int port, String user, Secret password) {
        return at(new ServerAddress(host, port, null), user, password);
    }

    public static ServerSettings socket(Path socket, String user, Secret password) {
        return at(new ServerAddress("localhost", DEFAULT_PORT, socket), user, password);
    }

    /** Whether the server may be asked for its public key although that is not the default for its address. */
    public boolean asksForKeyByChoice() {
        return publicKey.ask()
                && !ServerPublicKey.defaultFor(new ServerAddress(host, port, socket))
                        .ask();
    }

    public ServerSettings withTls(Tls other) {
        return new ServerSettings(host, port, socket, user, password, other, publicKey, compress, pin);
    }

    public ServerSettings withCompression(boolean on) {
        return new ServerSettings(host, port, socket, user, password, tls, publicKey, on, pin);
    }

    public ServerSettings withPassword(Secret other) {
        return new ServerSettings(host, port, socket, user, other, tls, publicKey, compress, pin);
    }

    /** Every connection that is made with the result reaches the same server as the first. */
    public ServerSettings pinnedAnew() {
        return new ServerSettings(host, port, socket, user, password, tls, publicKey, compress, new ServerPin());
    }

    /** Whether nothing that is sent leaves this machine, or it is sure to be encrypted. */
    public boolean isConfidential() {
        return socket != null
                || ServerAddress.isLoopback(host)
                || tls.mode() == Tls.Mode.REQUIRED
                || tls.mode().verifies();
    }

    /** {@code host:port} or the socket's path, for messages. */
    public String address() {
        return new ServerAddress(host, port, socket).toString();
    }

    private static ServerSettings at(ServerAddress server, String user, Secret password) {
        return new ServerSettings(
                server.host(),
                server.port(),
                server.socket(),
                user,
                password,
                Tls.PREFERRED,
                ServerPublicKey.defaultFor(server),
                false,
                null);
    }

    /** Whether the address is one of this machine's own. */
    public boolean isLocal() {
        try {
            return socket != null || InetAddress.getByName(host).isLoopbackAddress();
        } catch (IOException unknownHost) {
            return false;
        }
    }
}
