package dev.lifeboat.core.server;

import com.mysql.cj.jdbc.JdbcConnection;
import com.mysql.cj.jdbc.MysqlDataSource;
import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Interchangeable sessions. One that is lost is replaced by a new one, set up in the same way. */
public final class SessionPool implements AutoCloseable {
    /** The shortest wait that HikariCP allows. Between waits we look for cancellation and for a failed login. */
    private static final long POLL_MILLIS = 250;

    private final Server server;
    private final Job job;
    private final HikariDataSource pool;
    private final Map<JdbcConnection, Link> links = new ConcurrentHashMap<>();
    private final AtomicReference<@Nullable RuntimeException> connectFailure = new AtomicReference<>();

    SessionPool(Server server, Connector connector, String name, int size, Consumer<Session> setUp, Job job) {
        this.server = server;
        this.job = job;
        HikariConfig config = new HikariConfig();
        config.setPoolName(name);
        config.setMaximumPoolSize(size);
        config.setMinimumIdle(0);
        config.setIdleTimeout(0);
        config.setMaxLifetime(0);
        config.setConnectionTimeout(POLL_MILLIS);
        config.setInitializationFailTimeout(-1);
        config.setDataSource(new MysqlDataSource() {
            @Override
            public Connection getConnection() throws SQLException {
                return connect(connector, setUp);
            }

            /** How many seconds the pool's close waits for a login under way. */
            @Override
            public int getLoginTimeout() {
                return 2;
            }
        });
        this.pool = new HikariDataSource(config);
    }

    /** Waits for a free session. Closing it hands it back. */
    public Session borrow() {
        connectFailure.set(null);
        while (true) {
            job.checkCancelled();
            try {
                Connection pooled = pool.getConnection();
                Link link = Objects.requireNonNull(links.get(pooled.unwrap(JdbcConnection.class)));
                return new Session(server, link, job, () -> giveBack(pooled, link));
            } catch (SQLTransientConnectionException stillWaiting) {
                RuntimeException failure = connectFailure.get();
                if (failure != null) {
                    throw failure;
                }
            } catch (SQLException closedOrInterrupted) {
                throw Failure.cancelled().because(closedOrInterrupted);
            }
        }
    }

    /** Drops the sessions that are still borrowed, too. */
    @Override
    public void close() {
        pool.close();
        links.values().forEach(link -> link.wire().abort());
    }

    private Connection connect(Connector connector, Consumer<Session> setUp) throws SQLException {
        Link link = null;
        try {
            link = connector.connect(job);
            try (Session session = new Session(server, link, job, () -> {})) {
                setUp.accept(session);
            }
            links.put(link.jdbc(), link);
            return link.jdbc();
        } catch (RuntimeException e) {
            if (link != null) {
                link.close();
            }
            connectFailure.set(e);
            throw new SQLException(e);
        }
    }

    private void giveBack(Connection pooled, Link link) {
        if (link.wire().usable() && !link.wire().inTransaction()) {
            try {
                pooled.close();
                return;
            } catch (SQLException e) {
                link.wire().abort();
            }
        }
        links.remove(link.jdbc());
        link.close();
        pool.evictConnection(pooled);
    }
}
