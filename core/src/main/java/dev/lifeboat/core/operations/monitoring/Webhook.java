package dev.lifeboat.core.operations.monitoring;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Secret;
import dev.lifeboat.core.storage.HttpConnections;
import dev.lifeboat.core.storage.HttpProxy;
import dev.lifeboat.core.storage.Network;
import dev.lifeboat.core.storage.Payload;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.net.ssl.SSLContext;

/** An address that takes a JSON document by POST. Messages name only its host, since the rest often is a token. */
public final class Webhook {
    private static final int ATTEMPTS = 3;
    private static final Duration TIMEOUT = Duration.ofSeconds(10);

    private final URI address;
    private final Map<String, String> environment;

    private Webhook(URI address, Map<String, String> environment) {
        this.address = address;
        this.environment = environment;
    }

    public static Webhook at(Secret url, Map<String, String> environment) {
        try {
            URI address = new URI(url.reveal().strip());
            if (address.getHost() != null
                    && address.getPort() <= 65_535
                    && String.valueOf(address.getScheme()).matches("(?i)https?")) {
                return new Webhook(address, environment);
            }
        } catch (URISyntaxException e) {
            // Refused below, without the cause, which quotes the URL.
        }
        throw Failure.usage("The webhook is not a valid URL.", "Write it like https://HOST/PATH.");
    }

    /** Tries a few times; only once for a job that has been asked to stop. */
    public void post(ObjectNode message, int exitCode, Job job) {
        WebhookService service = WebhookService.at(address);
        ObjectNode dressed = message.deepCopy();
        service.dress(dressed);
        Payload body = Payload.of((dressed.toPrettyString() + "\n").getBytes(UTF_8));
        List<URI> targets = service.addresses(address, exitCode);
        for (int attempt = 1; ; attempt++) {
            String reason;
            boolean worthRetrying = true;
            try {
                int status = send(targets, body);
                if (status / 100 == 2) {
                    return;
                }
                reason = "it answered HTTP " + status;
                worthRetrying = Network.isTransient(status);
            } catch (IOException e) {
                reason = e instanceof UnknownHostException ? "unknown host" : String.valueOf(e.getMessage());
            }
            if (!worthRetrying || attempt == ATTEMPTS || job.isCancelled()) {
                throw Failure.unreachable(
                        Subject.OTHER,
                        "Could not call the webhook at %s: %s.".formatted(address.getHost(), reason),
                        "Check its URL.");
            }
            job.sleep(Duration.ofMillis(500L * attempt));
        }
    }

    private int send(List<URI> targets, Payload body) throws IOException {
        Map<String, List<String>> headers = new HashMap<>();
        headers.put("Content-Type", List.of("application/json"));
        headers.put("User-Agent", List.of("lifeboat"));
        if (address.getUserInfo() != null) {
            String login =
                    Base64.getEncoder().encodeToString(address.getUserInfo().getBytes(UTF_8));
            headers.put("Authorization", List.of("Basic " + login));
        }
        Optional<SSLContext> tls = address.getScheme().equalsIgnoreCase("https")
                ? Optional.of(Network.tls(null, false))
                : Optional.empty();
        // These follow no redirect, which would turn the POST into a GET, whose 200 would pass for a delivery.
        try (HttpConnections http = new HttpConnections(TIMEOUT, TIMEOUT, proxy(), tls, false)) {
            int status = 0;
            for (URI target : targets) {
                status = http.prepare("POST", withoutLogin(target), headers, body)
                        .send()
                        .status();
                // A gateway answers a path that it does not know with 403 or 405 as often as with 404.
                if (status / 100 != 4 || Network.isTransient(status)) {
                    break;
                }
            }
            return status;
        }
    }

    /** The one that Java's own options name, or else the environment's. */
    private Optional<HttpProxy> proxy() {
        return ProxySelector.getDefault().select(address).stream()
                .filter(proxy -> proxy.type() == Proxy.Type.HTTP)
                .map(proxy -> (InetSocketAddress) proxy.address())
                .map(via -> new HttpProxy(via.getHostString(), via.getPort(), "", new Secret("")))
                .findFirst()
                .or(() -> HttpProxy.choose(address, environment));
    }

    private static URI withoutLogin(URI url) {
        return URI.create(url.toASCIIString().replaceFirst("^(\\w+://)[^/?#]*@", "$1"));
    }
}
