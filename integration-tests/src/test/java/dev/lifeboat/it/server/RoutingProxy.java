package dev.lifeboat.it.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.StatementProxy;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Sends the statements that match a pattern to a second server, and the others to the first. Both take the client's one
 * login, so the account must have no password.
 */
final class RoutingProxy implements AutoCloseable, Command.Target {
    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Database writer;
    private final Database reader;
    private final Pattern rule;

    @SuppressWarnings("FutureReturnValueIgnored") // Each thread ends with an exception, when its socket closes.
    RoutingProxy(Database writer, Database reader, String rule) throws IOException {
        this.writer = writer;
        this.reader = reader;
        this.rule = Pattern.compile(rule, Pattern.DOTALL);
        threads.submit(() -> {
            while (true) {
                Socket client = listener.accept();
                threads.submit(() -> serve(client));
            }
        });
    }

    @Override
    public List<String> arguments() {
        return Stream.concat(writer.via(listener.getLocalPort()).arguments().stream(), Stream.of("--ssl-mode=DISABLED"))
                .toList();
    }

    @Override
    public void close() throws IOException {
        listener.close();
        threads.shutdown();
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private Void serve(Socket client) throws IOException {
        try (client;
                Socket first = new Socket(InetAddress.getLoopbackAddress(), writer.port());
                Socket second = new Socket(InetAddress.getLoopbackAddress(), reader.port())) {
            client.setTcpNoDelay(true);
            threads.submit(() -> first.getInputStream().transferTo(client.getOutputStream()));
            InputStream in = client.getInputStream();
            byte[] login = StatementProxy.read(in);
            StatementProxy.read(second.getInputStream());
            second.getOutputStream().write(login);
            if (StatementProxy.read(second.getInputStream())[4] != 0) {
                throw new IOException("The second server did not take the login");
            }
            threads.submit(() -> second.getInputStream().transferTo(client.getOutputStream()));
            first.getOutputStream().write(login);
            for (byte[] packet = StatementProxy.read(in); packet.length > 0; packet = StatementProxy.read(in)) {
                boolean routed = packet.length > 5
                        && rule.matcher(new String(packet, 5, packet.length - 5, UTF_8))
                                .matches();
                (routed ? second : first).getOutputStream().write(packet);
            }
            return null;
        }
    }
}
