package dev.lifeboat.core.storage;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Secret;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The HTTP proxy that requests go through. {@code user} is empty if it needs no password. */
public record HttpProxy(String host, int port, String user, Secret password) {
    private static final Pattern LOOPBACK = Pattern.compile("localhost|127(\\.\\d+){3}|\\[::1]");

    /** The proxy of the settings, or else the environment's. */
    public static Optional<HttpProxy> choose(StorageSettings settings, URI target, Map<String, String> environment) {
        return settings.proxy() != null ? Optional.of(parse(settings.proxy().reveal())) : choose(target, environment);
    }

    /** The proxy that {@code https_proxy} and its relatives name for this target. */
    public static Optional<HttpProxy> choose(URI target, Map<String, String> environment) {
        String host = target.getHost().toLowerCase(Locale.ROOT);
        String exceptions =
                Network.variable(environment, "no_proxy", "NO_PROXY").orElse("");
        if (LOOPBACK.matcher(host).matches()
                || Stream.of(exceptions.split(",")).anyMatch(entry -> covers(entry, host))) {
            return Optional.empty();
        }
        String name = target.getScheme().toLowerCase(Locale.ROOT) + "_proxy";
        return Network.variable(environment, name, name.toUpperCase(Locale.ROOT))
                .map(HttpProxy::parse);
    }

    private static boolean covers(String entry, String host) {
        String domain = entry.strip().toLowerCase(Locale.ROOT).replaceFirst("^\\*?\\.", "");
        return domain.equals("*") || host.equals(domain) || host.endsWith("." + domain);
    }

    private static HttpProxy parse(String text) {
        try {
            URI url = new URI(text.contains("://") ? text : "http://" + text);
            if ("http".equals(url.getScheme()) && url.getHost() != null && url.getPort() <= 65_535) {
                String[] login =
                        Objects.requireNonNullElse(url.getUserInfo(), "").split(":", 2);
                Secret password = new Secret(login.length == 2 ? login[1] : "");
                return new HttpProxy(url.getHost(), url.getPort() < 0 ? 80 : url.getPort(), login[0], password);
            }
        } catch (URISyntaxException e) {
            // Refused below, without the text, which may hold a password.
        }
        throw Failure.usage(
                "The proxy is not a valid http:// URL.",
                "Write it like http://HOST:PORT or http://USER:PASSWORD@HOST:PORT.");
    }
}
