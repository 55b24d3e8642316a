package dev.lifeboat.core.operations.monitoring;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Secret;
import java.io.IOException;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Base64;

/** An address that takes a JSON document by POST. Messages name only its host, since the rest often is a token. */
public final class Webhook {
    private static final int ATTEMPTS = 3;
    private static final int TIMEOUT_MILLIS = 10_000;
    private static final int TOO_MANY_REQUESTS = 429;

    private final URI address;

    private Webhook(URI address) {
        this.address = address;
    }

    public static Webhook at(Secret url) {
        try {
            URI address = new URI(url.reveal().strip());
            if (address.getHost() != null
                    && address.getPort() <= 65_535
                    && String.valueOf(address.getScheme()).matches("(?i)https?")) {
                return new Webhook(address);
            }
        } catch (URISyntaxException e) {
            // Refused below, without the cause, which quotes the URL.
        }
        throw Failure.usage("The webhook is not a valid URL.", "Write it like https://HOST/PATH.");
    }

    /** Tries a few times; only once for a job that has been asked to stop. */
    public void post(String json, Job job) {
        for (int attempt = 1; ; attempt++) {
            String reason;
            boolean worthRetrying = true;
            try {
                int status = send(json.getBytes(UTF_8));
                if (status / 100 == 2) {
                    return;
                }
                reason = "it answered HTTP " + status;
                worthRetrying = status >= 500 || status == TOO_MANY_REQUESTS;
            } catch (IOException e) {
                reason = e instanceof UnknownHostException
                        ? "unknown host"
                        : String.valueOf(e.getMessage()).replace(address.toString(), "its URL");
            }
            if (!worthRetrying || attempt == ATTEMPTS || job.isCancelled()) {
                throw Failure.unreachable(
                        "Could not call the webhook at %s: %s.".formatted(address.getHost(), reason), "Check its URL.");
            }
            job.sleep(Duration.ofMillis(500L * attempt));
        }
    }

    private int send(byte[] body) throws IOException {
        HttpURLConnection connection = (HttpURLConnection) address.toURL().openConnection();
        try {
            connection.setRequestMethod("POST");
            connection.setRequestProperty("Content-Type", "application/json");
            connection.setRequestProperty("User-Agent", "lifeboat");
            if (address.getUserInfo() != null) {
                String login =
                        Base64.getEncoder().encodeToString(address.getUserInfo().getBytes(UTF_8));
                connection.setRequestProperty("Authorization", "Basic " + login);
            }
            connection.setConnectTimeout(TIMEOUT_MILLIS);
            connection.setReadTimeout(TIMEOUT_MILLIS);
            // A redirect turns the POST into a GET, whose 200 would pass for a delivery.
            connection.setInstanceFollowRedirects(false);
            connection.setDoOutput(true);
            try (OutputStream out = connection.getOutputStream()) {
                out.write(body);
            }
            return connection.getResponseCode();
        } finally {
            connection.disconnect();
        }
    }
}
