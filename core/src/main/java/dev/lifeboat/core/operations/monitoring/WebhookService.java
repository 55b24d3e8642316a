package dev.lifeboat.core.operations.monitoring;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.net.URI;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** The services that need more than a JSON document with a {@code text}, each known by the path of its URLs. */
enum WebhookService {
    /** Takes any request to a check's own URL for a success. Hosted by anyone, usually under {@code /ping}. */
    HEALTHCHECKS,
    DISCORD,
    /** Teams' Workflows, which post the Adaptive Cards that a message has attached. */
    TEAMS,
    /** Refuses a message with any field that it does not know. */
    GOOGLE_CHAT,
    OTHER;

    private static final String UUID = "\\p{XDigit}{8}(?:-\\p{XDigit}{4}){3}-\\p{XDigit}{12}";
    private static final Pattern CHECK = Pattern.compile("(?:.*/ping)?/" + UUID + "/?|.*/ping/[\\w-]{22}/[\\w-]+/?");
    private static final Pattern HOSTED_CHECK = Pattern.compile("/(?!" + UUID + ")[\\w-]+/[\\w-]+/?");
    private static final Pattern HEALTHCHECKS_HOST = Pattern.compile("(?i)hc-ping\\.com|hchk\\.io");
    private static final int DISCORD_LIMIT = 2000;

    static WebhookService at(URI address) {
        String path = address.getRawPath();
        if (CHECK.matcher(path).matches()
                || (isHosted(address) && HOSTED_CHECK.matcher(path).matches())) {
            return HEALTHCHECKS;
        }
        if (path.matches("/api(/v\\d+)?/webhooks/\\d+/[^/]+/?")) {
            return DISCORD;
        }
        if (path.matches("/v1/spaces/[^/]+/messages")) {
            return GOOGLE_CHAT;
        }
        return path.matches(".*/workflows/[^/]+/triggers/[^/]+/paths/invoke/?") ? TEAMS : OTHER;
    }

    /** Where to report. A later address is for when the one before is refused. */
    List<URI> addresses(URI address, int exitCode) {
        if (this != HEALTHCHECKS || exitCode == 0) {
            return List.of(address);
        }
        URI failed = URI.create(address.toString().replaceFirst("/?([?#].*)?$", "/" + exitCode + "$1"));
        // A bare UUID on another host is as likely to be somebody's own receiver.
        return isHosted(address) || address.getRawPath().contains("/ping/")
                ? List.of(failed)
                : List.of(failed, address);
    }

    /** Gives the message the fields with which this service shows its {@code text}. */
    void dress(ObjectNode message) {
        String text = message.path("text").asText();
        if (this == DISCORD) {
            message.put("content", StringUtils.abbreviate(text, DISCORD_LIMIT));
            // A table's name must not notify @everyone.
            message.putObject("allowed_mentions").putArray("parse");
        } else if (this == GOOGLE_CHAT) {
            message.retain("text");
        } else if (this == TEAMS) {
            message.put("type", "message")
                    .putArray("attachments")
                    .addObject()
                    .put("contentType", "application/vnd.microsoft.card.adaptive")
                    .putObject("content")
                    .put("type", "AdaptiveCard")
                    .put("version", "1.2")
                    .putArray("body")
                    .addObject()
                    .put("type", "TextBlock")
                    .put("wrap", true)
                    .put("text", text);
        }
    }

    private static boolean isHosted(URI address) {
        return HEALTHCHECKS_HOST.matcher(address.getHost()).matches();
    }
}
