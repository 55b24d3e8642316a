package dev.lifeboat.core.storage;

import java.util.List;

/**
 * A setting that only one {@link Provider} has.
 *
 * @param key its name in the configuration file
 * @param label its name in a form
 * @param whenUnset what applies without it, for a form
 * @param overriddenBy environment variables that take precedence over a profile's value
 */
public record ProviderOption(String key, Type type, String label, String whenUnset, List<String> overriddenBy) {
    public enum Type {
        ENDPOINT,
        TEXT,
        SECRET
    }

    public static ProviderOption endpoint(String key, String whenUnset, String... overriddenBy) {
        return new ProviderOption(key, Type.ENDPOINT, "Endpoint", whenUnset, List.of(overriddenBy));
    }

    public static ProviderOption text(String key, String label, String whenUnset, String... overriddenBy) {
        return new ProviderOption(key, Type.TEXT, label, whenUnset, List.of(overriddenBy));
    }

    public static ProviderOption secret(String key, String label, String... overriddenBy) {
        return new ProviderOption(key, Type.SECRET, label, "", List.of(overriddenBy));
    }
}
