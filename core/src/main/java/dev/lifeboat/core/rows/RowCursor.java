package dev.lifeboat.core.rows;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.mysql.cj.NativeSession;
import com.mysql.cj.conf.PropertyKey;
import com.mysql.cj.exceptions.CJException;
import com.mysql.cj.jdbc.JdbcConnection;
import com.mysql.cj.jdbc.exceptions.SQLExceptionsMapping;
import com.mysql.cj.protocol.a.NativeConstants.IntegerDataType;
import com.mysql.cj.protocol.a.NativeMessageBuilder;
import com.mysql.cj.protocol.a.NativeProtocol;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Units;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads the rows of a query straight from the connection's packets. The driver connects, encrypts and sends the query,
 * but its result sets cost several objects for each field, and refuse a row beyond the client's packet limit.
 *
 * <p>One cursor serves one connection, query after query. The connection is free again once {@link #next()} has returned
 * false or the server has reported an error; if reading stops anywhere else, it must be closed.
 */
public final class RowCursor {
    /** The size of a field that is NULL. */
    static final int NULL = -1;

    private static final int BUFFER_BYTES = 256 * Units.KIB;
    private static final int HEADER = 4;
    private static final int FULL_PACKET = 0xFFFFFF;
    private static final int END = 0xFE;
    private static final int ERROR = 0xFF;

    private final NativeSession session;
    private final NativeProtocol protocol;
    private final boolean compressed;
    private InputStream input = InputStream.nullInputStream();
    private byte[] buffer = new byte[BUFFER_BYTES];
    private int position;
    private int packetEnd;
    private int limit;
    private int fields;
    private int warnings;

    public RowCursor(Connection connection) throws SQLException {
        JdbcConnection driver = connection.unwrap(JdbcConnection.class);
        session = (NativeSession) driver.getSession();
        protocol = session.getProtocol();
        compressed = driver.getPropertySet()
                .getBooleanProperty(PropertyKey.useCompression)
                .getValue();
    }

    /** Sends a statement that returns rows. */
    public void open(String query) throws SQLException {
        try {
            NativeMessageBuilder messages =
                    new NativeMessageBuilder(session.getServerSession().supportsQueryAttributes());
            fields = (int) protocol.sendCommand(messages.buildComQuery(null, session, query, "UTF-8"), false, 0)
                    .readInteger(IntegerDataType.INT_LENENC);
            input = protocol.getSocketConnection().getMysqlInput();
        } catch (CJException e) {
            throw SQLExceptionsMapping.translateException(e);
        } catch (IOException e) {
            throw lost(e);
        }
        position = 0;
        packetEnd = 0;
        limit = 0;
        int descriptions = fields == 0 || session.getServerSession().isEOFDeprecated() ? fields : fields + 1;
        for (int i = 0; i < descriptions; i++) {
            readPacket();
        }
    }

    /** Moves to the next row; false after the last. */
    public boolean next() throws SQLException {
        if (fields == 0) {
            return false;
        }
        readPacket();
        // A row can start with the same byte, but only to announce a field of 16 MiB or more.
        if ((buffer[position] & 0xFF) != END || packetEnd - position >= FULL_PACKET) {
            return true;
        }
        // Both forms of the last packet have the count in two bytes: after the marker, or after four more.
        warnings = (int) number(position + (session.getServerSession().isEOFDeprecated() ? 5 : 1), 2);
        fields = 0;
        if (buffer.length > BUFFER_BYTES) {
            buffer = new byte[BUFFER_BYTES];
        }
        return false;
    }

    /** The current row's next field, or null for NULL. */
    public byte @Nullable [] field() {
        int size = nextField();
        return size == NULL ? null : Arrays.copyOfRange(buffer, position - size, position);
    }

    /** Every row of a small result, as its fields' bytes. */
    public List<List<byte @Nullable []>> readAll(String query) throws SQLException {
        List<List<byte @Nullable []>> rows = new ArrayList<>();
        for (open(query); next(); ) {
            List<byte @Nullable []> row = new ArrayList<>(fields);
            while (row.size() < fields) {
                row.add(field());
            }
            rows.add(row);
        }
        return rows;
    }

    /** How many warnings the server counted for the query that has just ended. */
    public int warnings() {
        return warnings;
    }

    byte[] buffer() {
        return buffer;
    }

    /** Passes over the next field, which then ends at {@link #fieldEnd()}, and returns its size. */
    int nextField() {
        int size = buffer[position++] & 0xFF;
        if (size >= 0xFB) {
            if (size == 0xFB) {
                return NULL;
            }
            int width = size == 0xFC ? 2 : size == 0xFD ? 3 : 8;
            size = (int) number(position, width);
            position += width;
        }
        position += size;
        return size;
    }

    int fieldEnd() {
        return position;
    }

    static Failure rowTooLarge() {
        return Failure.failed(
                "A row takes more than 2 GiB, which is the most that a logical backup can hold.",
                "Leave its table out with --exclude, or take a backup with --physical.");
    }

    private void readPacket() throws SQLException {
        position = packetEnd;
        require(HEADER);
        int part = (int) number(position, 3);
        position += HEADER;
        require(part);
        int size = part;
        // A long row comes in several packets. Close the gaps that their headers leave.
        while (part == FULL_PACKET) {
            require(size + HEADER);
            int header = position + size;
            part = (int) number(header, 3);
            limit -= HEADER;
            System.arraycopy(buffer, header + HEADER, buffer, header, limit - header);
            if (size > Integer.MAX_VALUE - 2 * FULL_PACKET) {
                throw rowTooLarge();
            }
            size += part;
            require(size);
        }
        packetEnd = position + size;
        if ((buffer[position] & 0xFF) == ERROR) {
            fields = 0;
            throw new SQLException(
                    new String(buffer, position + 9, size - 9, UTF_8),
                    new String(buffer, position + 4, 5, US_ASCII),
                    (int) number(position + 1, 2));
        }
    }

    /** Makes {@code count} bytes available from {@code position}, which may move. */
    private void require(int count) throws SQLException {
        if (limit - position < count) {
            fill(count);
        }
    }

    private void fill(int count) throws SQLException {
        if (count > buffer.length - position) {
            byte[] target = count > buffer.length ? new byte[count + BUFFER_BYTES] : buffer;
            System.arraycopy(buffer, position, target, 0, limit - position);
            buffer = target;
            limit -= position;
            position = 0;
        }
        try {
            while (limit - position < count) {
                // The driver's decompressor waits for all that is asked of it, so it must not be asked for more.
                int read = input.read(buffer, limit, (compressed ? position + count : buffer.length) - limit);
                if (read < 0) {
                    throw new EOFException("the server closed it");
                }
                limit += read;
            }
        } catch (IOException e) {
            throw lost(e);
        }
    }

    private long number(int from, int width) {
        long value = 0;
        for (int i = 0; i < width; i++) {
            value |= (buffer[from + i] & 0xFFL) << (8 * i);
        }
        return value;
    }

    private static SQLException lost(IOException cause) {
        return new SQLException("The connection was lost: " + cause.getMessage(), "08S01", cause);
    }
}
