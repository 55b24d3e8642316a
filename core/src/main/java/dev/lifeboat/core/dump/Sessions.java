package dev.lifeboat.core.dump;

import dev.lifeboat.core.rows.RowFormat;
import dev.lifeboat.core.server.ErrorCode;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.ServerVersion;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** Opens the connections of one backup, set up so that the server's defaults change nothing of what is read. */
final class Sessions implements AutoCloseable {

    /** Each exists in some versions only. */
    private static final List<String> OPTIONAL_SETTINGS = List.of(
            "information_schema_stats_expiry = 0",
            "show_gipk_in_create_table_and_information_schema = ON",
            "print_identified_with_as_hex = ON",
            "idle_transaction_timeout = 0",
            "idle_readonly_transaction_timeout = 0",
            "rocksdb_skip_fill_cache = ON");

    private final Server server;
    private final Set<Session> open = ConcurrentHashMap.newKeySet();
    private final List<String> settings = new CopyOnWriteArrayList<>(OPTIONAL_SETTINGS);

    Sessions(Server server) {
        this.server = server;
    }

    ServerVersion version() {
        return server.version();
    }

    Session open() {
        Session session = server.open();
        open.add(session);
        session.execute(RowFormat.READ_SESSION
                + ", sql_quote_show_create = 1, net_write_timeout = 86400, lock_wait_timeout = 10");
        settings.removeIf(setting -> !trySet(session, setting));
        return session;
    }

    private static boolean trySet(Session session, String setting) {
        try {
            session.execute("SET SESSION " + setting);
            return true;
        } catch (SqlError e) {
            if (e.errorCode() == ErrorCode.UNKNOWN_VARIABLE) {
                return false;
            }
            throw e;
        }
    }

    boolean owns(long connectionId) {
        return open.stream().anyMatch(session -> session.id() == connectionId);
    }

    /** Drops every connection, which frees every lock and wakes whoever waits for the server. */
    void abort() {
        open.forEach(Session::abort);
    }

    @Override
    public void close() {
        open.forEach(Session::close);
    }
}
