package dev.lifeboat.core.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Just enough of the protocol to let a client in, and to answer one kind of statement by asking for a file. */
final class FileAskingServer implements AutoCloseable {
    /** The trigger that makes it ask, at the login, for the password as plain text. It offers no TLS. */
    static final String LOGIN = "the login";

    /** Long passwords and flags, local files, protocol 4.1, transactions, secure connection, results, plugins. */
    private static final int CAPABILITIES = 0x1 | 0x4 | 0x80 | 0x200 | 0x2000 | 0x8000 | 0x20000 | 0x80000;

    private static final byte[] OK = {0, 0, 0, 2, 0, 0, 0};
    private static final byte[] END = {(byte) 0xFE, 0, 0, 2, 0};

    private final ServerSocket listener = new ServerSocket(0, 5, InetAddress.getByAddress(new byte[] {127, 0, 0, 1}));
    private final StringBuilder uploads = new StringBuilder();
    private final String trigger;
    private final Path file;
    private final CompletableFuture<Void> serving;
    private final List<String> uuids;
    private int sequence;
    private int logins;

    FileAskingServer(String trigger, Path file) throws IOException {
        this(trigger, file, List.of("mock"));
    }

    /** It answers as each of these servers in turn, which all have one host name. */
    FileAskingServer(String trigger, Path file, List<String> uuids) throws IOException {
        this.uuids = uuids;
        this.trigger = trigger;
        this.file = file;
        this.serving = CompletableFuture.runAsync(this::serve, task -> new Thread(task).start());
    }

    int port() {
        return listener.getLocalPort();
    }

    /** Each request as "asked;", then the packets that answered it, and "end" if the client said that they were all. */
    String uploadsOnceIdle() throws IOException {
        close();
        serving.join();
        return uploads.toString();
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }

    private void serve() {
        while (!listener.isClosed()) {
            try (Socket client = listener.accept()) {
                client.setSoTimeout(30_000);
                converse(new DataInputStream(client.getInputStream()), client.getOutputStream());
            } catch (IOException hungUp) {
                // The next client, if any, starts afresh.
            }
        }
    }

    private void converse(DataInputStream in, OutputStream out) throws IOException {
        sequence = 0;
        ByteBuffer hello = ByteBuffer.allocate(100).order(ByteOrder.LITTLE_ENDIAN);
        hello.put((byte) 10).put("8.4.0\0".getBytes(UTF_8)).putInt(1).put("12345678\0".getBytes(UTF_8));
        hello.putShort((short) CAPABILITIES).put((byte) 45).putShort((short) 2).putShort((short) (CAPABILITIES >> 16));
        hello.put((byte) 21).put(new byte[10]).put("123456789012\0mysql_native_password\0".getBytes(UTF_8));
        write(out, Arrays.copyOf(hello.array(), hello.position()));
        read(in);
        if (trigger.equals(LOGIN)) {
            write(out, "\u00femysql_clear_password\0".getBytes(ISO_8859_1));
            uploads.append("asked;");
            uploads.append(read(in));
        }
        write(out, OK);
        for (String sql = read(in); sql.charAt(0) != 1; sql = read(in)) {
            if (sql.contains(trigger)) {
                uploads.append("asked;");
                write(out, ("\u00fb" + file).getBytes(ISO_8859_1));
                for (String part = read(in); !part.isEmpty(); part = read(in)) {
                    uploads.append(part).append(';');
                }
                uploads.append("end");
                write(out, OK);
            } else if (sql.contains("auto_increment_increment")) {
                row(
                        out,
                        "max_allowed_packet",
                        "1048576",
                        "character_set_server",
                        "utf8mb4",
                        "auto_increment_increment",
                        "1");
            } else if (sql.contains("CONNECTION_ID")) {
                row(out, "id", "1", "version", "8.4.0");
            } else if (sql.contains("@@hostname")) {
                row(out, "label", "41", "place", "41", "uuid", uuids.get(logins++ % uuids.size()), "now", "0");
            } else if (sql.contains("Uptime")) {
                row(out, "name", "Uptime", "value", "0");
            } else {
                write(out, OK);
            }
        }
    }

    private void row(OutputStream out, String... namesAndValues) throws IOException {
        write(out, new byte[] {(byte) (namesAndValues.length / 2)});
        StringBuilder values = new StringBuilder();
        for (int i = 0; i < namesAndValues.length; i += 2) {
            String name = (char) namesAndValues[i].length() + namesAndValues[i];
            write(out, ("\3def\0\0\0" + name + name + "\f-\0\377\0\0\0\375\0\0\0\0\0").getBytes(ISO_8859_1));
            values.append((char) namesAndValues[i + 1].length()).append(namesAndValues[i + 1]);
        }
        write(out, END);
        write(out, values.toString().getBytes(ISO_8859_1));
        write(out, END);
    }

    private String read(DataInputStream in) throws IOException {
        int header = Integer.reverseBytes(in.readInt());
        sequence = (header >>> 24) + 1;
        return new String(in.readNBytes(header & 0xFF_FFFF), ISO_8859_1);
    }

    private void write(OutputStream out, byte[] payload) throws IOException {
        out.write(ByteBuffer.allocate(4 + payload.length)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(payload.length | sequence++ << 24)
                .put(payload)
                .array());
    }
}
