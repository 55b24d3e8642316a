package dev.lifeboat.core.config;

import dev.lifeboat.core.job.Failure;
import java.util.Arrays;

/** Which runs call the webhook. */
public enum WebhookOn {
    ALWAYS,
    /** Any that does not exit 0. */
    FAILURE;

    public static WebhookOn parse(String text) {
        return Arrays.stream(values())
                .filter(value -> value.name().equalsIgnoreCase(text))
                .findFirst()
                .orElseThrow(() -> Failure.usage(
                        "'%s' does not say when to call the webhook.".formatted(text), "Use always or failure."));
    }
}
