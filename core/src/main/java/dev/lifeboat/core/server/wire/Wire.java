package dev.lifeboat.core.server.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.mysql.cj.NativeSession;
import com.mysql.cj.conf.PropertyKey;
import com.mysql.cj.conf.RuntimeProperty;
import com.mysql.cj.exceptions.CJException;
import com.mysql.cj.jdbc.JdbcConnection;
import com.mysql.cj.protocol.a.NativePacketPayload;
import com.mysql.cj.protocol.a.NativeProtocol;
import dev.lifeboat.core.io.IoErrors;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.server.ErrorCode;
import dev.lifeboat.core.server.ServerVersion;
import dev.lifeboat.core.server.SqlError;
import dev.lifeboat.core.server.StatementResult;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Queries and their answers as packets, on a connection that Connector/J has opened, secured and frames. JDBC's
 * statements are no use here: they take text where we have bytes in any character set, copy every value, and open
 * whichever local file a server names.
 */
public final class Wire {
    private static final Logger LOG = LoggerFactory.getLogger(Wire.class);

    private static final byte COM_QUERY = 3;
    private static final int OK = 0x00;
    private static final int FILE_REQUEST = 0xFB;
    private static final int END = 0xFE;
    private static final int ERROR = 0xFF;
    private static final int IN_TRANSACTION = 1;
    private static final int MORE_RESULTS = 8;
    private static final int UPLOAD_PACKET = 128 * Units.KIB;

    private final NativeProtocol protocol;
    private final Socket socket;
    private final String address;
    private final ServerVersion.Flavour flavour;
    private final int maxPacket;
    private final boolean endsWithOk;
    private final Packet packet = new Packet();
    private final @Nullable PacketReader reader;
    private StatementResult outcome = new StatementResult(0, 0, 0, "");
    private int status;
    private boolean readingRows;
    private volatile boolean broken;
    private volatile boolean cancelled;

    /** @param socket the plain socket under any TLS, whose closing never blocks */
    public Wire(JdbcConnection connection, Socket socket, String address) {
        this.protocol = ((NativeSession) connection.getSession()).getProtocol();
        this.socket = socket;
        this.address = address;
        this.flavour = ServerVersion.Flavour.ofVersion(
                protocol.getServerSession().getServerVersion().toString());
        this.endsWithOk = protocol.getServerSession().isEOFDeprecated();
        // The driver would apply the server's limit to rows too, although the server sends longer ones.
        RuntimeProperty<Integer> limit = connection.getPropertySet().getIntegerProperty(PropertyKey.maxAllowedPacket);
        this.maxPacket = limit.getValue();
        limit.setValue(Integer.MAX_VALUE);
        // The driver's decompressor waits for all that is asked of it, so it cannot be read ahead.
        boolean compressed = connection
                .getPropertySet()
                .getBooleanProperty(PropertyKey.useCompression)
                .getValue();
        try {
            this.reader = compressed
                    ? null
                    : new PacketReader(protocol.getSocketConnection().getMysqlInput());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Sends a statement, and returns the names of its columns: none if it gives no rows. */
    public List<String> query(byte[] sql, int offset, int length, @Nullable InputStream upload) {
        if (readingRows && !broken) {
            throw new IllegalStateException("The session is still streaming the rows of an earlier query");
        }
        if (length > maxStatementBytes()) {
            String words = "A statement of %s is longer than max_allowed_packet, which is %s"
                    .formatted(Units.size(length), Units.size(maxPacket));
            throw new SqlError(ErrorCode.PACKET_TOO_LARGE, words, address, null);
        }
        byte[] head = protocol.getServerSession().supportsQueryAttributes()
                ? new byte[] {COM_QUERY, 0, 1}
                : new byte[] {COM_QUERY};
        byte[] message = Arrays.copyOf(head, head.length + length);
        System.arraycopy(sql, offset, message, head.length, length);
        NativePacketPayload command = new NativePacketPayload(message);
        command.setPosition(message.length);
        try {
            requireOpen();
            protocol.reclaimLargeReusablePacket();
            if (reader != null) {
                reader.shrink();
            }
            return beginResult(wrap(protocol.sendCommand(command, false, 0)), upload);
        } catch (CJException e) {
            throw translate(e);
        }
    }

    /** Sends a command whose answer is a run of packets for {@link #readEvent()} or {@link #read()}, after which the connection is spent. */
    public void beginDump(byte[] message) {
        NativePacketPayload command = new NativePacketPayload(message);
        command.setPosition(message.length);
        try {
            requireOpen();
            protocol.sendCommand(command, true, 0);
            readingRows = true;
        } catch (CJException e) {
            throw translate(e);
        }
    }

    /** An error that the server has sent in a message of another kind than its usual one. */
    public SqlError error(int number, String words) {
        return new SqlError(number, ErrorCode.of(number, flavour), words, address, null);
    }

    /** The next event of a binary log, or null when the server has no more. */
    public @Nullable Packet readEvent() {
        Packet event = readThroughDriver();
        return event.integer(1) == END ? null : event;
    }

    /** The next row, or null at the end of the result. */
    public @Nullable Packet readRow() {
        Packet row = read();
        if (row.peek() != END || row.remaining() >= PacketReader.LONGEST_FRAME) {
            return row;
        }
        readingRows = false;
        if (endsWithOk) {
            readOk(row);
        } else {
            row.skip(1);
            outcome = new StatementResult(0, 0, (int) row.integer(2), "");
            status = (int) row.integer(2);
        }
        return null;
    }

    /** Null if the next message is short, or the connection is compressed. Nothing but a row is ever long. */
    public @Nullable LongRow readRowIfLong() {
        try {
            return reader != null && !broken && reader.isNextLong() ? new LongRow(reader.open(), this::lost) : null;
        } catch (IOException e) {
            throw lost(e);
        }
    }

    /** Reads to the end of the answer, which for a CALL is several results. */
    public void skipFurtherResults() {
        while (readingRows || (status & MORE_RESULTS) != 0) {
            if (readingRows) {
                readRow();
            } else {
                beginResult(read(), null);
            }
        }
    }

    public StatementResult outcome() {
        return outcome;
    }

    public boolean inTransaction() {
        return (status & IN_TRANSACTION) != 0;
    }

    public int maxStatementBytes() {
        return maxPacket - 4;
    }

    /** Whether another statement can be sent. */
    public boolean usable() {
        return !broken && !readingRows;
    }

    public void readTimeout(Duration limit) {
        try {
            socket.setSoTimeout((int) Math.min(limit.toMillis(), Integer.MAX_VALUE));
        } catch (IOException e) {
            abort();
        }
    }

    /** Like {@link #abort()}, but what was waiting reports an interruption rather than a lost connection. */
    public void cancel() {
        cancelled = true;
        abort();
    }

    /** Drops the connection at once, from any thread. */
    public void abort() {
        broken = true;
        try {
            socket.close();
        } catch (IOException e) {
            LOG.debug("Could not close the socket to {}", address, e);
        }
    }

    private List<String> beginResult(Packet first, @Nullable InputStream upload) {
        if (first.peek() == FILE_REQUEST) {
            send(upload);
            readOk(read());
            return List.of();
        }
        if (first.peek() == OK) {
            readOk(first);
            return List.of();
        }
        List<String> columns = new ArrayList<>();
        for (long left = first.lengthEncoded(); left > 0; left--) {
            Packet definition = read();
            for (int field = 0; field < 4; field++) { // catalog, schema, table alias, table
                definition.skip((int) definition.lengthEncoded());
            }
            columns.add(definition.text());
        }
        if (!endsWithOk) {
            read();
        }
        readingRows = true;
        return List.copyOf(columns);
    }

    /** Answers a request for a file with the caller's stream. The name that the server gave is never looked at. */
    private void send(@Nullable InputStream upload) {
        if (upload == null) {
            abort();
            throw Failure.failed(
                    Subject.SERVER,
                    "%s asked for a file from this machine, and was not given it.".formatted(address),
                    "Lifeboat never sends local files. Unless the statement was a LOAD DATA LOCAL of your own, distrust that server.");
        }
        byte[] block = new byte[Math.min(UPLOAD_PACKET, maxStatementBytes())];
        NativePacketPayload payload = new NativePacketPayload(block);
        boolean whole = false;
        try {
            int count;
            do {
                count = upload.readNBytes(block, 0, block.length);
                protocol.send(payload, count);
            } while (count > 0);
            whole = true;
        } catch (CJException e) {
            throw translate(e);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            if (!whole) {
                abort(); // An empty packet would tell the server that it has all the rows.
            }
        }
    }

    private void readOk(Packet ok) {
        ok.skip(1);
        long affectedRows = ok.lengthEncoded();
        long lastInsertId = ok.lengthEncoded();
        status = (int) ok.integer(2);
        int warnings = (int) ok.integer(2);
        outcome = new StatementResult(affectedRows, lastInsertId, warnings, ok.remaining() > 0 ? ok.text() : "");
    }

    public Packet read() {
        if (reader == null || broken) {
            return readThroughDriver();
        }
        try {
            reader.next(packet);
        } catch (IOException e) {
            throw lost(e);
        }
        if (packet.peek() == ERROR) {
            throw translate(readError());
        }
        return packet;
    }

    private CJException readError() {
        packet.skip(1);
        int code = (int) packet.integer(2);
        packet.skip(packet.remaining() > 0 && packet.peek() == '#' ? "#HY000".length() : 0);
        CJException error = new CJException(new String(packet.bytes(), packet.position(), packet.remaining(), UTF_8));
        error.setVendorCode(code);
        return error;
    }

    private Packet readThroughDriver() {
        try {
            requireOpen();
            return wrap(protocol.checkErrorMessage());
        } catch (CJException e) {
            throw translate(e);
        }
    }

    private Packet wrap(NativePacketPayload message) {
        return packet.wrap(message.getByteBuffer(), 0, message.getPayloadLength());
    }

    private void requireOpen() {
        if (broken) {
            throw new CJException("the connection is closed");
        }
    }

    private RuntimeException lost(IOException cause) {
        return translate(new CJException(cause.getMessage(), cause));
    }

    private RuntimeException translate(CJException thrown) {
        readingRows = false;
        status &= ~MORE_RESULTS;
        if (cancelled) {
            return Failure.cancelled().because(thrown);
        }
        // The driver takes every error 4031 for MySQL's idle timeout and drops the number, so MariaDB's is known by its
        // words.
        int number = thrown.getVendorCode() == 0 && serverWords(thrown).startsWith("Referenced trigger ")
                ? ErrorCode.IDLE_TIMEOUT.number()
                : thrown.getVendorCode();
        SqlError error = number > 0
                ? new SqlError(number, ErrorCode.of(number, flavour), serverWords(thrown), address, thrown)
                : new SqlError(
                        ErrorCode.CONNECTION_LOST,
                        "Lost the connection: " + IoErrors.innermost(thrown),
                        address,
                        thrown);
        if (error.connectionLost() || error.errorCode() == ErrorCode.PACKET_TOO_LARGE) {
            abort();
        }
        return error;
    }

    private static String serverWords(CJException thrown) {
        return String.valueOf(thrown.getMessage()).replaceFirst("^Data truncation: ", "");
    }
}
