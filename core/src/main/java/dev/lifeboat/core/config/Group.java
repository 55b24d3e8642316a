package dev.lifeboat.core.config;

import java.util.Locale;

/** The three kinds of entry in the file. */
public enum Group {
    SERVERS("server"),
    REPOSITORIES("repository"),
    PROFILES("profile");

    private final String noun;

    Group(String noun) {
        this.noun = noun;
    }

    String key() {
        return name().toLowerCase(Locale.ROOT);
    }

    String noun() {
        return noun;
    }
}
