package dev.lifeboat.it.storage;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.Loopback;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/** Gives the answers that the emulators cannot, and then 200. It keeps the requests. */
final class ScriptedService implements AutoCloseable {
    record Request(String method, URI target, Headers headers, String body) {}

    private record Answer(int status, String body, Map<String, String> headers) {}

    private static final int HANG_UP = 0;

    final List<Request> requests = new CopyOnWriteArrayList<>();
    private final Queue<Answer> answers = new ConcurrentLinkedQueue<>();
    private final HttpServer server;

    private ScriptedService(HttpServer server) throws IOException {
        this.server = server;
        server.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", this::answer);
        server.start();
    }

    static ScriptedService plain() throws IOException {
        return new ScriptedService(HttpServer.create());
    }

    /** Writes its self-signed certificate, for 127.0.0.1, to {@code pem}. */
    static ScriptedService secure(Path pem) throws IOException, GeneralSecurityException {
        Path file = pem.resolveSibling("server.p12");
        String password = "password";
        Command.of(
                        Path.of(System.getProperty("java.home"), "bin/keytool"),
                        "-genkeypair",
                        "-keyalg",
                        "EC",
                        "-alias",
                        "server")
                .with("-dname", "CN=test", "-ext", "san=ip:" + Loopback.HOST, "-keystore", file, "-storepass", password)
                .succeed();
        KeyStore keys = KeyStore.getInstance(file.toFile(), password.toCharArray());
        String certificate = Base64.getMimeEncoder()
                .encodeToString(keys.getCertificate("server").getEncoded());
        Files.writeString(pem, "-----BEGIN CERTIFICATE-----\n" + certificate + "\n-----END CERTIFICATE-----\n");
        KeyManagerFactory managers = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        managers.init(keys, password.toCharArray());
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(managers.getKeyManagers(), null, null);
        HttpsServer server = HttpsServer.create();
        server.setHttpsConfigurator(new HttpsConfigurator(context));
        return new ScriptedService(server);
    }

    ScriptedService then(int status, String body) {
        return then(status, body, Map.of());
    }

    ScriptedService then(int status, String body, Map<String, String> headers) {
        answers.add(new Answer(status, body, headers));
        return this;
    }

    /** Takes the whole request, and loses the answer. */
    ScriptedService thenHangUp() {
        return then(HANG_UP, "");
    }

    ScriptedService thenGoogleError(int status, String message) {
        return then(status, "{\"error\": {\"code\": %d, \"message\": \"%s\"}}".formatted(status, message));
    }

    ScriptedService thenAzureError(int status, String code) {
        String body = "<Error><Code>%s</Code><Message>Its words.\nRequestId:1</Message></Error>".formatted(code);
        return then(status, body, Map.of("x-ms-error-code", code));
    }

    /** More of one answer than any command asks for. */
    ScriptedService thenAlways(int status, String body) {
        IntStream.range(0, 50).forEach(unused -> then(status, body));
        return this;
    }

    /** Forgets the requests so far, and the answers that were not asked for. */
    ScriptedService reset() {
        requests.clear();
        answers.clear();
        return this;
    }

    List<String> methods() {
        return requests.stream().map(Request::method).toList();
    }

    /** One header of each request, or null where it lacks it. */
    List<String> header(String name) {
        return requests.stream()
                .map(request -> request.headers().getFirst(name))
                .toList();
    }

    ScriptedService thenS3Error(int status, String code) {
        return then(status, "<Error><Code>" + code + "</Code></Error>");
    }

    int port() {
        return server.getAddress().getPort();
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            String sent = new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8);
            requests.add(new Request(
                    exchange.getRequestMethod(), exchange.getRequestURI(), exchange.getRequestHeaders(), sent));
            Answer answer = Objects.requireNonNullElse(answers.poll(), new Answer(200, "", Map.of()));
            if (answer.status() == HANG_UP) {
                return;
            }
            answer.headers().forEach(exchange.getResponseHeaders()::add);
            byte[] body = answer.body().getBytes(StandardCharsets.UTF_8);
            if (answer.status() == 407) {
                exchange.getResponseHeaders().add("Proxy-Authenticate", "Basic realm=\"test\"");
            }
            exchange.getResponseHeaders()
                    .add("Content-Type", answer.body().startsWith("{") ? "application/json" : "application/xml");
            exchange.sendResponseHeaders(answer.status(), body.length == 0 ? -1 : body.length);
            exchange.getResponseBody().write(body);
        }
    }
}
