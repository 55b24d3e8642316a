package dev.lifeboat.core.physical;

import dev.lifeboat.core.server.ServerSettings;
import dev.lifeboat.core.server.Tls;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The connection as an option file, which keeps the password out of the backup program's arguments. */
final class ClientOptions {
    private ClientOptions() {}

    static String text(ServerSettings server, boolean mariaDb) {
        Map<String, @Nullable Object> options = new LinkedHashMap<>();
        options.put("user", server.user());
        options.put(
                "password",
                server.password().reveal().isEmpty() ? null : server.password().reveal());
        if (server.socket() != null) {
            options.put("socket", server.socket().toAbsolutePath());
        } else {
            // To these clients, localhost means the default socket, which may be another server's.
            options.put("host", server.host().equals("localhost") ? "127.0.0.1" : server.host());
            options.put("port", server.port());
        }
        Tls tls = server.tls();
        if (tls.mode() != Tls.Mode.DISABLED) {
            options.put("ssl-ca", tls.ca());
            options.put("ssl-cert", tls.certificate());
            options.put("ssl-key", tls.key());
        }
        if (mariaDb) {
            options.put("ssl", tls.mode() == Tls.Mode.DISABLED ? 0 : 1);
            options.put("ssl-verify-server-cert", tls.mode() == Tls.Mode.VERIFY_IDENTITY ? 1 : 0);
        } else {
            options.put("ssl-mode", tls.mode());
        }
        StringBuilder text = new StringBuilder("[client]\n");
        options.forEach((name, value) -> {
            if (value != null) {
                text.append(name).append("=\"").append(escape(value.toString())).append("\"\n");
            }
        });
        return text.toString();
    }

    private static String escape(String value) {
        return value.replace("\\", "\\\\")
                .replace("\"", "\\\"")
                .replace("\n", "\\n")
                .replace("\r", "\\r")
                .replace("\t", "\\t");
    }
}
