package dev.lifeboat.core.server;

import com.mysql.cj.conf.PropertySet;
import com.mysql.cj.protocol.ServerSession;
import com.mysql.cj.protocol.SocketConnection;
import com.mysql.cj.protocol.SocketFactory;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import jdk.net.ExtendedSocketOptions;
import org.jspecify.annotations.Nullable;
import org.newsclub.net.unix.AFUNIXSocket;
import org.newsclub.net.unix.AFUNIXSocketAddress;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The driver's sockets: TCP or Unix, with TLS from PEM files, and ours to close while a login hangs. Public only
 * because the driver makes it by reflection, which is also why it finds its {@link Dial} through the thread.
 */
@SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // The driver's interface lets callers pick the type.
public final class Transport implements SocketFactory {
    private static final ThreadLocal<Dial> CURRENT = new ThreadLocal<>();

    private final Dial dial = Objects.requireNonNull(CURRENT.get());

    @Override
    public <T extends Closeable> T connect(String host, int port, PropertySet properties, int loginTimeout)
            throws IOException {
        return (T) dial.connect();
    }

    @Override
    public <T extends Closeable> T performTlsHandshake(SocketConnection connection, ServerSession session)
            throws IOException {
        return (T) dial.secure();
    }

    /** The driver's login. */
    interface Login<T> {
        T run() throws SQLException;
    }

    /** One attempt to connect. */
    static final class Dial {
        private static final Logger LOG = LoggerFactory.getLogger(Dial.class);

        private final ServerSettings settings;
        private final Supplier<SSLContext> tls;
        private final int timeoutMillis;
        private @Nullable Socket socket;
        private boolean hungUp;

        Dial(ServerSettings settings, Supplier<SSLContext> tls, Duration timeout) {
            this.settings = settings;
            this.tls = tls;
            this.timeoutMillis = (int) timeout.toMillis();
        }

        <T> T during(Login<T> login) throws SQLException {
            CURRENT.set(this);
            try {
                return login.run();
            } finally {
                CURRENT.remove();
            }
        }

        synchronized Socket socket() {
            return Objects.requireNonNull(socket);
        }

        synchronized void hangUp() {
            hungUp = true;
            try {
                if (socket != null) {
                    socket.close();
                }
            } catch (IOException e) {
                LOG.debug("Could not close the socket to {}", settings.address(), e);
            }
        }

        private Socket connect() throws IOException {
            Path file = settings.socket();
            if (file != null) {
                return connect(AFUNIXSocket.newInstance(), AFUNIXSocketAddress.of(file));
            }
            IOException failure = new SocketException("no address");
            for (InetAddress address : InetAddress.getAllByName(settings.host())) {
                Socket tcp = new Socket(Proxy.NO_PROXY);
                try {
                    tcp.setTcpNoDelay(true);
                    tcp.setKeepAlive(true);
                    probeWhenIdle(tcp);
                    return connect(tcp, new InetSocketAddress(address, settings.port()));
                } catch (IOException e) {
                    tcp.close();
                    failure = e;
                }
            }
            throw failure;
        }

        /** Finds a vanished server in two minutes rather than two hours, and keeps firewalls from forgetting us. */
        private static void probeWhenIdle(Socket tcp) throws IOException {
            if (tcp.supportedOptions().contains(ExtendedSocketOptions.TCP_KEEPIDLE)) {
                tcp.setOption(ExtendedSocketOptions.TCP_KEEPIDLE, 60);
                tcp.setOption(ExtendedSocketOptions.TCP_KEEPINTERVAL, 10);
                tcp.setOption(ExtendedSocketOptions.TCP_KEEPCOUNT, 6);
            }
        }

        private Socket connect(Socket fresh, SocketAddress address) throws IOException {
            synchronized (this) {
                socket = fresh;
                if (hungUp) {
                    fresh.close();
                }
            }
            fresh.connect(address, timeoutMillis);
            return fresh;
        }

        private Socket secure() throws IOException {
            SSLSocket secured = (SSLSocket)
                    tls.get().getSocketFactory().createSocket(socket(), settings.host(), settings.port(), true);
            if (settings.tls().mode() == Tls.Mode.VERIFY_IDENTITY) {
                SSLParameters parameters = secured.getSSLParameters();
                parameters.setEndpointIdentificationAlgorithm("HTTPS");
                secured.setSSLParameters(parameters);
            }
            secured.startHandshake();
            return secured;
        }
    }
}
