package dev.lifeboat.core.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.server.wire.Wire;
import dev.lifeboat.core.sql.Sql;
import java.io.InputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * One connection, for one thread at a time; {@link #abort()} and {@link #kill()} are for any thread. It never
 * reconnects, so locks and snapshots last exactly as long as it does. A failed statement throws {@link SqlError}.
 * Cancelling its job kills it, and its calls then throw {@link Failure#cancelled()}.
 *
 * <p>Whatever the server's defaults, it starts in utf8mb4, UTC and autocommit, with an empty {@code sql_mode} and
 * without limits on statement time, idle time or rows selected.
 */
public final class Session implements AutoCloseable {
    private final Server server;
    private final Link link;
    private final Wire wire;
    private final Runnable release;
    private final Job.Subscription cancellation;
    private final AtomicBoolean closed = new AtomicBoolean();

    Session(Server server, Link link, Job job, Runnable release) {
        this.server = server;
        this.link = link;
        this.wire = link.wire();
        this.release = release;
        this.cancellation = job.onCancel(() -> {
            wire.cancel();
            server.kill(link);
        });
    }

    /** The server's {@code CONNECTION_ID()}. */
    public long id() {
        return link.id();
    }

    public ServerVersion version() {
        return link.version();
    }

    public ServerRun serverRun() {
        return link.run();
    }

    /** The longest statement that the server takes. A longer one fails without harm to the session. */
    public int maxStatementBytes() {
        return wire.maxStatementBytes();
    }

    /** Makes it the current schema, by which a replica's filters judge the definitions that follow. */
    public void use(String schema) {
        execute("USE " + Sql.name(schema));
    }

    /** Runs a definition with that schema {@linkplain #use current}, and leaves it so. */
    public StatementResult executeIn(String schema, String sql) {
        use(schema);
        return execute(sql);
    }

    /** Runs one statement, and discards any rows. */
    public StatementResult execute(String sql) {
        return execute(sql.getBytes(UTF_8));
    }

    /** Sends the bytes untouched: the server reads them in the session's {@code character_set_client}. */
    public StatementResult execute(byte[] sql) {
        return execute(sql, 0, sql.length);
    }

    public StatementResult execute(byte[] sql, int offset, int length) {
        return run(sql, offset, length, null);
    }

    /**
     * Runs a {@code LOAD DATA LOCAL INFILE} with {@code rows} as the file, whatever name it gives. The stream is left
     * open. If reading it throws, the connection is dropped, so that the server cannot take a part for the whole.
     */
    public StatementResult load(String sql, InputStream rows) {
        return load(sql.getBytes(UTF_8), rows);
    }

    public StatementResult load(byte[] sql, InputStream rows) {
        return run(sql, 0, sql.length, rows);
    }

    public RowStream stream(String sql) {
        return stream(sql.getBytes(UTF_8));
    }

    public RowStream stream(byte[] sql) {
        requireOpen();
        List<String> columns = wire.query(sql, 0, sql.length, null);
        if (columns.isEmpty()) {
            wire.skipFurtherResults();
        }
        return new RowStream(wire, columns);
    }

    /**
     * Reads the binary log from a position on, through the following files, as a replica would but without waiting at
     * the end. The session is good for nothing else afterwards.
     */
    public BinlogDump dumpBinlog(String file, long position) {
        execute(
                "SET @master_binlog_checksum = @@global.binlog_checksum, @source_binlog_checksum = @@global.binlog_checksum,"
                        + " @mariadb_slave_capability = 4");
        return new BinlogDump(wire, version(), file, position);
    }

    /** Hands the connection to MySQL's clone plugin. The session is good for nothing else afterwards. */
    public CloneChannel beginClone() {
        requireOpen();
        return new CloneChannel(wire);
    }

    /** Every row, in memory. */
    public List<Row> query(String sql) {
        try (RowStream stream = stream(sql)) {
            List<Row> rows = new ArrayList<>();
            while (stream.next()) {
                rows.add(stream.row());
            }
            return rows;
        }
    }

    /** No rows where the account may not look. */
    public List<Row> queryIfAllowed(String sql) {
        try {
            return query(sql);
        } catch (SqlError e) {
            if (e.denied()) {
                return List.of();
            }
            throw e;
        }
    }

    public Optional<Row> first(String sql) {
        return query(sql).stream().findFirst();
    }

    /** The first row of a query that always has one. */
    public Row row(String sql) {
        return first(sql).orElseThrow(() -> new IllegalStateException("The server sent no row for " + sql));
    }

    /** The first column of every row. */
    public List<String> column(String sql) {
        return query(sql).stream().map(row -> row.text(0)).toList();
    }

    /** The first value; the empty string for NULL. */
    public String text(String sql) {
        return row(sql).text(0);
    }

    /** The first value; 0 for NULL. */
    public long number(String sql) {
        return row(sql).number(0);
    }

    /** A global variable as SHOW spells it, so ON or OFF for a switch; empty if this server has no such variable. */
    public Optional<String> globalVariable(String name) {
        return first("SHOW GLOBAL VARIABLES LIKE " + Sql.quoted(name)).map(row -> row.text(1));
    }

    /** The warnings of the last statement, up to the server's {@code max_error_count}. */
    public List<ServerWarning> warnings() {
        return query("SHOW WARNINGS").stream()
                .map(row -> new ServerWarning(
                        row.text(0),
                        (int) row.number(1),
                        ErrorCode.of((int) row.number(1), version().flavour()),
                        row.text(2)))
                .toList();
    }

    /** As of the last statement that succeeded. */
    public boolean inTransaction() {
        return wire.inTransaction();
    }

    /** False once the connection is known to be lost or closed. It asks the server nothing. */
    public boolean isUsable() {
        return !closed.get() && wire.usable();
    }

    /** Counts the connection as lost when the server is silent for this long. Zero, the default, waits for ever. */
    public void readTimeout(Duration limit) {
        wire.readTimeout(limit);
    }

    /** Drops the connection at once. The server may go on with a running statement until it next looks. */
    public void abort() {
        if (!closed.get()) {
            wire.abort();
        }
    }

    /** Drops the connection, and has the server end its statement and free its locks. Never throws. */
    public void kill() {
        if (!closed.get()) {
            wire.abort();
            server.kill(link);
        }
    }

    /** Ends the connection or, if it is pooled, sound and outside a transaction, hands it back as it is. */
    @Override
    public void close() {
        if (closed.compareAndSet(false, true)) {
            cancellation.close();
            release.run();
        }
    }

    boolean isClosed() {
        return closed.get();
    }

    private StatementResult run(byte[] sql, int offset, int length, @Nullable InputStream upload) {
        requireOpen();
        wire.query(sql, offset, length, upload);
        wire.skipFurtherResults();
        return wire.outcome();
    }

    private void requireOpen() {
        if (closed.get()) {
            throw new IllegalStateException("The session is closed");
        }
    }
}
