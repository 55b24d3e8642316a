package dev.lifeboat.core.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.mysql.cj.protocol.a.NativePacketPayload;
import com.mysql.cj.protocol.a.authentication.CachingSha2PasswordPlugin;
import java.util.List;

/**
 * MySQL's default login over a Unix socket. The server counts a socket as private, and at an account's first login
 * after a restart expects the plain password there; the driver would ask for a public key, and be turned away. Public
 * only because the driver makes it by reflection.
 */
public final class SocketPasswordPlugin extends CachingSha2PasswordPlugin {
    private static final byte PUBLIC_KEY_REQUEST = 2;

    @Override
    public boolean nextAuthenticationStep(NativePacketPayload fromServer, List<NativePacketPayload> toServer) {
        boolean result = super.nextAuthenticationStep(fromServer, toServer);
        toServer.replaceAll(packet -> packet.getPayloadLength() == 1 && packet.getByteBuffer()[0] == PUBLIC_KEY_REQUEST
                ? new NativePacketPayload((password + '\0').getBytes(UTF_8))
                : packet);
        return result;
    }
}
