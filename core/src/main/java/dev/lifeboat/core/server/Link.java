package dev.lifeboat.core.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.mysql.cj.jdbc.JdbcConnection;
import dev.lifeboat.core.server.wire.Wire;
import java.sql.SQLException;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An open connection. A pooled one outlives the sessions that borrow it. */
public record Link(JdbcConnection jdbc, Wire wire, long id, ServerVersion version, ServerRun run) {
    private static final Logger LOG = LoggerFactory.getLogger(Link.class);

    /** Brings a new connection to the state that {@link Session} promises. */
    static Link prepare(JdbcConnection jdbc, Wire wire) {
        Row about = ask(wire, "SELECT CONNECTION_ID(), VERSION() LIMIT 1");
        ServerVersion version = ServerVersion.parse(about.text(1));
        ask(
                wire,
                """
                SET NAMES utf8mb4, time_zone = '+00:00', sql_mode = '', autocommit = 1, completion_type = 0,
                  sql_quote_show_create = 1, sql_safe_updates = 0, sql_big_selects = 1, sql_auto_is_null = 0,
                  sql_select_limit = 18446744073709551615, wait_timeout = 2147483,
                  net_read_timeout = 3600, net_write_timeout = 3600"""
                        + (version.has(Capability.MAX_STATEMENT_TIME)
                                ? ", max_statement_time = 0"
                                : " /*!50708 , max_execution_time = 0 */ /*!80030 , show_gipk_in_create_table_and_information_schema = 1 */"));
        ServerRun run = ServerRun.read(version, sql -> ask(wire, sql).texts());
        return new Link(jdbc, wire, about.number(0), version, run);
    }

    public void close() {
        if (!wire.usable()) {
            wire.abort();
        }
        try {
            jdbc.close();
        } catch (SQLException e) {
            LOG.debug("Could not close connection {}", id, e);
        }
    }

    private static Row ask(Wire wire, String sql) {
        byte[] bytes = sql.getBytes(UTF_8);
        RowStream rows = new RowStream(wire, wire.query(bytes, 0, bytes.length, null));
        Row last = new Row(List.of(), new byte[0][]);
        while (rows.next()) {
            last = rows.row();
        }
        return last;
    }
}
