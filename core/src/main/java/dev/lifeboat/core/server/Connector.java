package dev.lifeboat.core.server;

import com.google.common.base.Throwables;
import com.mysql.cj.CharsetMapping;
import com.mysql.cj.jdbc.JdbcConnection;
import com.mysql.cj.jdbc.NonRegisteringDriver;
import dev.lifeboat.core.io.IoErrors;
import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.server.wire.Wire;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.security.GeneralSecurityException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.TrustManager;
import org.jspecify.annotations.Nullable;

/** Logs in, and says why it could not. */
public final class Connector {
    static final Duration TIMEOUT = Duration.ofSeconds(20);
    /** {@link Transport} decides where it leads. */
    private static final String URL = "jdbc:mysql://localhost/";

    private static final List<Duration> RETRY_DELAYS = List.of(Duration.ofMillis(300), Duration.ofSeconds(1));
    private static final Set<ErrorCode> BUSY_OR_STOPPING = Set.of(
            ErrorCode.TOO_MANY_CONNECTIONS,
            ErrorCode.SERVER_SHUTDOWN,
            ErrorCode.TOO_MANY_USER_CONNECTIONS,
            ErrorCode.USER_LIMIT_REACHED);

    private final ServerSettings settings;
    private final ServerPin pin;
    private @Nullable SSLContext tlsContext;

    public Connector(ServerSettings settings) {
        this.settings = settings;
        this.pin = Objects.requireNonNullElseGet(settings.pin(), ServerPin::new);
        if (mode() != Tls.Mode.DISABLED && mode() != Tls.Mode.PREFERRED) {
            tlsContext(); // A bad file is a usage error, not a failed connection.
        }
    }

    /** Does the part of a first login that needs no server: the driver and TLS fill their tables. */
    public static void preload() {
        try {
            new NonRegisteringDriver().getPropertyInfo(URL, new Properties());
            Class.forName(CharsetMapping.class.getName());
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(new KeyManager[0], new TrustManager[0], null);
            SSLEngine client = context.createSSLEngine();
            client.setUseClientMode(true);
            client.beginHandshake();
        } catch (SQLException | ClassNotFoundException | GeneralSecurityException | SSLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** To the same server as every other connection with these settings. */
    Link connect(Job job) {
        return pin.reach(settings.address(), () -> connectToAny(job), Link::run, Link::close, job);
    }

    /** The same without a second try if the server is out of reach. */
    Link connectQuickly(Duration timeout) {
        Job job = Job.silent();
        return pin.reach(settings.address(), () -> connectOnce(timeout, job), Link::run, Link::close, job);
    }

    private Link connectToAny(Job job) {
        for (int attempt = 1; ; attempt++) {
            try {
                return connectOnce(TIMEOUT, job);
            } catch (Failure failure) {
                if (failure.kind() != Failure.Kind.UNREACHABLE || attempt > RETRY_DELAYS.size()) {
                    throw failure;
                }
                Duration delay = RETRY_DELAYS.get(attempt - 1);
                job.emit(new Event.Retry(
                        "connect to " + settings.address(), attempt, delay, IoErrors.innermost(failure)));
                job.sleep(delay);
            }
        }
    }

    public Link connectOnce(Duration timeout, Job job) {
        job.checkCancelled();
        Transport.Dial dial = new Transport.Dial(settings, this::tlsContext, timeout);
        try (Job.Subscription cancellation = job.onCancel(dial::hangUp)) {
            JdbcConnection jdbc =
                    dial.during(() -> (JdbcConnection) new NonRegisteringDriver().connect(URL, properties(timeout)));
            Link link = Link.prepare(jdbc, new Wire(jdbc, dial.socket(), settings.address()));
            link.wire().readTimeout(Duration.ZERO);
            return link;
        } catch (SQLException e) {
            dial.hangUp();
            job.checkCancelled();
            throw explain(e).because(e);
        } catch (RuntimeException e) {
            dial.hangUp();
            job.checkCancelled();
            throw Failure.of(e);
        }
    }

    /** A socket is private already, so the {@code mysql} client does not prefer TLS on one either. */
    private Tls.Mode mode() {
        Tls.Mode mode = settings.tls().mode();
        return settings.socket() != null && mode == Tls.Mode.PREFERRED ? Tls.Mode.DISABLED : mode;
    }

    private synchronized SSLContext tlsContext() {
        if (tlsContext == null) {
            tlsContext = TlsContexts.create(settings.tls());
        }
        return tlsContext;
    }

    private Properties properties(Duration timeout) {
        Properties properties = new Properties();
        properties.setProperty("user", settings.user());
        properties.setProperty("password", settings.password().reveal());
        properties.setProperty("socketFactory", Transport.class.getName());
        properties.setProperty("socketTimeout", Long.toString(timeout.toMillis()));
        properties.setProperty("sslMode", mode().verifies() ? "REQUIRED" : mode().name()); // Transport verifies.
        // On a socket the request for a key is never sent: see SocketPasswordPlugin.
        properties.setProperty(
                "allowPublicKeyRetrieval", Boolean.toString(settings.publicKey().ask() || settings.socket() != null));
        if (settings.publicKey().file() != null && settings.socket() == null) {
            properties.setProperty(
                    "serverRSAPublicKeyFile", settings.publicKey().file().toString());
        }
        properties.setProperty("useCompression", Boolean.toString(settings.compress()));
        // Announces LOAD DATA LOCAL, while the driver itself may open nothing: no file lies under this path.
        properties.setProperty("allowLoadLocalInfileInPath", "/dev/null/nothing");
        properties.setProperty("characterEncoding", "UTF-8");
        properties.setProperty("useAffectedRows", "true");
        properties.setProperty("jdbcCompliantTruncation", "false");
        properties.setProperty("useLocalSessionState", "true");
        properties.setProperty("useReadAheadInput", "false");
        properties.setProperty("useUnbufferedInput", "false");
        properties.setProperty("openTelemetry", "DISABLED");
        properties.setProperty("connectionAttributes", "program_name:lifeboat");
        properties.setProperty(
                "authenticationPlugins",
                Ed25519Plugin.class.getName()
                        + (settings.socket() == null ? "" : "," + SocketPasswordPlugin.class.getName()));
        return properties;
    }

    /** Whether the failure is a server's refusal of the user or the password. */
    public static boolean isLoginRefused(Failure failure) {
        return Throwables.getCausalChain(failure).stream()
                .anyMatch(cause -> cause instanceof SQLException error && isLoginRefused(error));
    }

    private static boolean isLoginRefused(SQLException error) {
        ErrorCode code = ErrorCode.of(error.getErrorCode(), null);
        return code == ErrorCode.ACCESS_DENIED || code == ErrorCode.ACCESS_DENIED_NO_PASSWORD;
    }

    private Failure explain(SQLException error) {
        String problem = "Could not connect to %s: %s.".formatted(settings.address(), IoErrors.innermost(error));
        boolean network = false;
        boolean silent = false;
        for (Throwable link = error; link != null; link = link.getCause()) {
            if (link instanceof Failure failure) {
                return failure;
            }
            if (link instanceof SSLException && !(link.getCause() instanceof IOException)) {
                return Failure.failed(
                        Subject.SERVER,
                        "TLS with %s failed: %s.".formatted(settings.address(), IoErrors.innermost(error)),
                        "Check %s, %s and %s, and for VERIFY_IDENTITY that the server's certificate names this host."
                                .formatted(Option.SSL_CA, Option.SSL_CERT, Option.SSL_KEY));
            }
            network |= link instanceof IOException;
            silent |= link instanceof SocketTimeoutException && "Read timed out".equals(link.getMessage());
        }
        ErrorCode code = ErrorCode.of(error.getErrorCode(), null);
        if (BUSY_OR_STOPPING.contains(code)) {
            return Failure.unreachable(
                    Subject.SERVER,
                    problem,
                    "Lower %s, raise the server's connection limit, or try later.".formatted(Option.THREADS));
        }
        if (isLoginRefused(error)) {
            return Failure.failed(
                    Subject.SERVER,
                    problem,
                    "Check the user and the password. The command line takes it from -p, MYSQL_PWD, an option file or %s. A stored password goes only with the user and server that it is stored for."
                            .formatted(Option.LOGIN_PATH));
        }
        if (problem.contains("Public Key Retrieval is not allowed")) {
            return Failure.failed(
                    Subject.SERVER,
                    "Did not log in to %s: without TLS the password needs the server's public key, and an impostor could send its own."
                            .formatted(settings.address()),
                    "Use TLS, or name a copy of the key with %s. On a network that you trust, add %s."
                            .formatted(Option.SERVER_PUBLIC_KEY_PATH, Option.GET_SERVER_PUBLIC_KEY));
        }
        if (code == ErrorCode.TLS_REQUIRED || problem.toLowerCase(Locale.ROOT).contains("ssl connection required")) {
            return Failure.failed(
                    Subject.SERVER,
                    problem,
                    "Choose an %s that the server supports, or set up TLS on it.".formatted(Option.SSL_MODE));
        }
        if (problem.contains("Unable to load authentication plugin")) {
            return Failure.failed(
                    Subject.SERVER,
                    problem,
                    "Lifeboat cannot log in that way. Use an account with mysql_native_password, caching_sha2_password, ed25519 or socket authentication.");
        }
        if (silent) {
            return Failure.unreachable(
                    Subject.SERVER,
                    problem,
                    "Something listens there, but does not answer as MySQL does. Check %s, and the server's load."
                            .formatted(Option.PORT));
        }
        if (network) {
            return Failure.unreachable(
                    Subject.SERVER,
                    problem,
                    settings.socket() != null
                            ? "Check that the server is running and that %s is right, or use %s 127.0.0.1."
                                    .formatted(Option.SOCKET, Option.HOST)
                            : "Check that the server is running, and %s and %s.".formatted(Option.HOST, Option.PORT));
        }
        return Failure.failed(
                Subject.SERVER,
                problem,
                "Check that this is a MySQL or MariaDB server, and the account's state on it.");
    }
}
