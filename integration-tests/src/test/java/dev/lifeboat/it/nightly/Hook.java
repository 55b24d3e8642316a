package dev.lifeboat.it.nightly;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpServer;
import dev.lifeboat.it.fixture.Loopback;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;

/** Receives webhook calls, and answers with the statuses that it was given, then 200. */
final class Hook implements AutoCloseable {
    final List<JsonNode> calls = new CopyOnWriteArrayList<>();
    final List<URI> targets = new CopyOnWriteArrayList<>();
    final Queue<Integer> statuses = new ConcurrentLinkedQueue<>();

    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);

    Hook() throws IOException {
        server.createContext("/", exchange -> {
            targets.add(exchange.getRequestURI());
            calls.add(new ObjectMapper().readTree(exchange.getRequestBody()));
            exchange.sendResponseHeaders(Objects.requireNonNullElse(statuses.poll(), 200), -1);
            exchange.close();
        });
        server.start();
    }

    String url() {
        return origin() + "/secret-token";
    }

    String origin() {
        return Loopback.url(server.getAddress().getPort());
    }

    JsonNode last() {
        return calls.get(calls.size() - 1);
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
