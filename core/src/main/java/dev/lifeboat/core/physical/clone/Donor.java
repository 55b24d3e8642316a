package dev.lifeboat.core.physical.clone;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.server.Capability;
import dev.lifeboat.core.server.CloneChannel;
import dev.lifeboat.core.server.ErrorCode;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import dev.lifeboat.core.server.UserLock;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The conversation with a server that is being cloned. The copy arrives on one connection, and the end of each stage is
 * acknowledged on another. Commands and the envelopes of responses are little-endian.
 */
final class Donor implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Donor.class);
    private static final int PROTOCOL_VERSION = 0x0102;
    private static final byte INIT = 1;
    private static final byte EXECUTE = 4;
    private static final byte ACK = 5;
    private static final byte EXIT = 6;
    private static final byte LOCATORS = 1;
    private static final byte DESCRIPTOR = 2;
    private static final byte DATA = 3;
    private static final byte INNODB = 12;
    private static final int LOCATOR_BYTES = 34;

    /** Held by the connection that receives a copy, so that the next backup can find one whose Lifeboat was killed. */
    private static final String MARK = "lifeboat.clone.data";

    /** The donor is silent while it waits for prepared transactions, which it does for five minutes each at most. */
    private static final Duration LONGEST_SILENCE = Duration.ofMinutes(30);

    private final Session dataSession;
    private final Session ackSession;
    private final CloneChannel data;
    private final CloneChannel acks;
    private byte[] locator = blankLocator();
    private volatile boolean finished;

    /** The caller holds the {@link BackupLock}, so no other Lifeboat is cloning this server. */
    Donor(Server server) {
        dataSession = server.open();
        ackSession = server.open();
        dataSession.readTimeout(LONGEST_SILENCE);
        ackSession.readTimeout(LONGEST_SILENCE);
        endAbandonedCopy();
        data = dataSession.beginClone();
        acks = ackSession.beginClone();
    }

    static Failure busy() {
        return Failure.refused(
                Subject.SERVER,
                "Another clone of this server is running, and it allows only one.",
                "Back up when that one has finished.");
    }

    static Failure unexpected(String what) {
        return Failure.failed(
                Subject.SERVER,
                "The server's CLONE plugin sent %s, so the copy cannot be trusted.".formatted(what),
                "Try again. If it recurs, use %s vendor or a logical backup, and report it with the server's version."
                        .formatted(Option.METHOD));
    }

    void start() {
        // Both say that the plugin is to take no lock. The second also gives the seconds that it would have waited.
        int noLock = dataSession.version().has(Capability.CLONE_ALLOWS_DDL) ? 1 << 31 | 300 : 0;
        data.send(command(INIT, 8 + locator.length)
                .putInt(PROTOCOL_VERSION)
                .putInt(noLock)
                .put(locator)
                .array());
        try {
            for (ByteBuffer response = data.next(); response != null; response = data.next()) {
                if (response.get(0) == LOCATORS) {
                    locator = new byte[response.remaining() - 5];
                    response.get(5, locator);
                }
            }
        } catch (SqlError e) {
            throw e.errorCode() == ErrorCode.TOO_MANY_CLONES ? busy().because(e) : e.failure("start the clone");
        }
        data.send(new byte[] {EXECUTE});
    }

    Descriptor next() {
        while (true) {
            ByteBuffer response = expect(DESCRIPTOR);
            // The engine and the index of its locator come first.
            Optional<Descriptor> descriptor = Descriptor.parse(response.slice(3, response.remaining() - 3));
            if (descriptor.isPresent()) {
                return descriptor.get();
            }
        }
    }

    /** The bytes that follow their descriptor, good until the next call. */
    ByteBuffer bytesOf(Descriptor.Data descriptor) {
        ByteBuffer bytes = expect(DATA).position(1).slice();
        if (bytes.remaining() != descriptor.length()) {
            throw unexpected("%d bytes where it had announced %d".formatted(bytes.remaining(), descriptor.length()));
        }
        return bytes;
    }

    void acknowledge(Descriptor.State end) {
        ByteBuffer answer = end.acknowledgement().duplicate();
        acks.send(command(ACK, 8 + locator.length + answer.remaining())
                .putInt(0)
                .put(locator)
                .putInt(answer.remaining())
                .put(answer)
                .array());
        awaitCompletion(acks);
    }

    /** Call it at the start of the last stage. The copy is whole only if this returns. */
    void finish() {
        awaitCompletion(data);
        for (CloneChannel channel : List.of(acks, data)) {
            channel.send(new byte[] {EXIT});
            awaitCompletion(channel);
        }
        finished = true;
    }

    /** Wakes the thread that waits for the server. */
    void abort() {
        dataSession.abort();
        ackSession.abort();
    }

    /** A donor that merely loses its connection waits minutes for the recipient to come back. */
    @Override
    public void close() {
        if (!finished) {
            dataSession.kill();
        }
        dataSession.close();
        ackSession.close();
    }

    private void endAbandonedCopy() {
        if (UserLock.acquire(dataSession, MARK, 0) != UserLock.TAKEN) {
            return;
        }
        long abandoned = dataSession.number("SELECT IS_USED_LOCK('%s')".formatted(MARK));
        try {
            if (abandoned != 0) {
                dataSession.execute("KILL CONNECTION " + abandoned);
            }
        } catch (SqlError e) {
            LOG.debug("Connection {} has ended by itself, or is another account's", abandoned, e);
        }
        if (UserLock.acquire(dataSession, MARK, 10) == UserLock.TAKEN) {
            throw Failure.refused(
                    Subject.SERVER,
                    "The server is still waiting for a backup that was killed, and allows only one clone.",
                    "Run KILL %d on it, or wait for up to 30 minutes.".formatted(abandoned));
        }
    }

    private ByteBuffer expect(byte type) {
        ByteBuffer response;
        try {
            response = data.next();
        } catch (SqlError e) {
            // A redo log that was encrypted once keeps its key, and nothing but the copy itself shows that.
            throw e.errorCode() == ErrorCode.CLONE_KEY_NEEDS_TLS
                    ? CloneRequirements.encrypted("The redo log or a tablespace")
                            .because(e)
                    : e;
        }
        if (response == null || response.get(0) != type) {
            throw unexpected(
                    response == null ? "no more before the last stage" : "a response of type " + response.get(0));
        }
        return response;
    }

    private static void awaitCompletion(CloneChannel channel) {
        if (channel.next() != null) {
            throw unexpected("more where it should have finished");
        }
    }

    private static ByteBuffer command(byte type, int moreBytes) {
        return ByteBuffer.allocate(1 + moreBytes).order(LITTLE_ENDIAN).put(type);
    }

    /** A descriptor of version 100 and type 1 with all its fields zero, in its envelope. */
    private static byte[] blankLocator() {
        return command(INNODB, 4 + LOCATOR_BYTES)
                .putInt(LOCATOR_BYTES)
                .order(ByteOrder.BIG_ENDIAN)
                .putInt(100)
                .putInt(LOCATOR_BYTES)
                .putInt(1)
                .array();
    }
}
