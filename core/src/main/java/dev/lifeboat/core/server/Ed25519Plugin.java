package dev.lifeboat.core.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.mysql.cj.protocol.AuthenticationPlugin;
import com.mysql.cj.protocol.a.NativePacketPayload;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** MariaDB's {@code ed25519} login: the client signs the server's challenge. Public only because the driver makes it by reflection. */
public final class Ed25519Plugin implements AuthenticationPlugin<NativePacketPayload> {
    private byte[] password = new byte[0];

    @Override
    public String getProtocolPluginName() {
        return "client_ed25519";
    }

    @Override
    public boolean requiresConfidentiality() {
        return false;
    }

    @Override
    public boolean isReusable() {
        return true;
    }

    @Override
    public void setAuthenticationParameters(String user, @Nullable String secret) {
        password = secret == null ? new byte[0] : secret.getBytes(UTF_8);
    }

    @Override
    public boolean nextAuthenticationStep(NativePacketPayload fromServer, List<NativePacketPayload> toServer) {
        byte[] challenge = Arrays.copyOf(fromServer.getByteBuffer(), fromServer.getPayloadLength());
        toServer.clear();
        toServer.add(new NativePacketPayload(Ed25519.sign(password, challenge)));
        return true;
    }
}
