package dev.lifeboat.core.server;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A server that has answered. It hands out sessions, which all reach that one server. Safe for many threads.
 */
public final class Server implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Server.class);
    private static final Duration KILL_TIMEOUT = Duration.ofSeconds(5);

    private static final int DIALS_WITHOUT_NEWS = 8;

    /** For so long, the connection that found the server waits to become the first session. */
    private static final Duration FRESH = Duration.ofSeconds(1);

    private final ServerSettings settings;
    private final Connector connector;
    private final ServerVersion version;
    private final Job job;
    private final Set<Session> sessions = ConcurrentHashMap.newKeySet();
    private final List<SessionPool> pools = new CopyOnWriteArrayList<>();
    private final AtomicReference<@Nullable Link> spare = new AtomicReference<>();

    private Server(ServerSettings settings, Connector connector, ServerVersion version, Job job) {
        this.settings = settings;
        this.connector = connector;
        this.version = version;
        this.job = job;
    }

    /** Logs in once, trying a few times if the server is out of reach. */
    public static Server connect(ServerSettings given, Job job) {
        ServerSettings settings = given.pin() == null ? given.pinnedAnew() : given;
        Connector connector = new Connector(settings);
        Link probe = connector.connect(job);
        Server server = new Server(settings, connector, probe.version(), job);
        try (Session session = new Session(server, probe, job, () -> {})) {
            session.readTimeout(Connector.TIMEOUT);
            StatementRouting.requireOneServer(session, settings.address());
            session.readTimeout(Duration.ZERO);
        } catch (RuntimeException e) {
            probe.close();
            throw e instanceof SqlError ? Failure.of(e) : e;
        }
        server.spare.set(probe);
        CompletableFuture.delayedExecutor(FRESH.toMillis(), TimeUnit.MILLISECONDS)
                .execute(server::closeSpare);
        return server;
    }

    /** Settings for each server that the address turns out to lead to, by that server's own host name and port. */
    public static Map<String, ServerSettings> allAt(ServerSettings address, Job job) {
        Map<String, ServerSettings> found = new TreeMap<>();
        List<ServerRun> runs = new ArrayList<>();
        int wanted = address.socket() == null ? DIALS_WITHOUT_NEWS : 1;
        for (int left = wanted; left > 0; left--) {
            ServerSettings one = address.pinnedAnew();
            Link probe = new Connector(one).connect(job);
            probe.close();
            ServerRun run = probe.run();
            if (runs.stream().noneMatch(known -> run.isSameAs(known) || run.isRestartOf(known))) {
                runs.add(run);
                // Servers that were made from one image may all have its host name.
                found.put(found.containsKey(run.label()) ? run.label() + " #" + runs.size() : run.label(), one);
                left = wanted;
            }
        }
        return found;
    }

    /** They are pinned to this server. */
    public ServerSettings settings() {
        return settings;
    }

    public ServerVersion version() {
        return version;
    }

    /** A pinned session: a connection of its own, which nothing replaces if it is lost. */
    public Session open() {
        return open(job);
    }

    /** A pinned session that answers to another job, such as {@link Job#uncancellable()} for cleaning up. */
    public Session open(Job owner) {
        owner.checkCancelled();
        Link link = Objects.requireNonNullElseGet(spare.getAndSet(null), () -> connector.connect(owner));
        sessions.removeIf(Session::isClosed);
        Session session = new Session(this, link, owner, link::close);
        sessions.add(session);
        return session;
    }

    /** Up to {@code size} connections, made as they are needed. {@code setUp} runs once on each. */
    public SessionPool pool(String name, int size, Consumer<Session> setUp) {
        closeSpare();
        SessionPool pool = new SessionPool(this, connector, name, size, setUp, job);
        pools.add(pool);
        return pool;
    }

    /** Closes the sessions and pools that are still open. */
    @Override
    public void close() {
        pools.forEach(SessionPool::close);
        sessions.forEach(Session::close);
        closeSpare();
    }

    private void closeSpare() {
        Optional.ofNullable(spare.getAndSet(null)).ifPresent(Link::close);
    }

    /** A server notices a closed socket only when it next uses it, which a waiting lock or a long ALTER puts off. */
    void kill(Link victim) {
        boolean interrupted = Thread.interrupted();
        try {
            Link link = connector.connectQuickly(KILL_TIMEOUT);
            try (Session killer = new Session(this, link, Job.silent(), link::close)) {
                killer.readTimeout(KILL_TIMEOUT);
                // After a restart, the id may be somebody else's.
                if (link.run().isSameAs(victim.run())) {
                    killer.execute("KILL CONNECTION " + victim.id());
                }
            }
        } catch (Failure | SqlError e) {
            LOG.debug("Could not kill connection {}; it may be gone already", victim.id(), e);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
