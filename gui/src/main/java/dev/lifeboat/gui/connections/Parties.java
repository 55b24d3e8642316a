package dev.lifeboat.gui.connections;

import java.util.Optional;

/** The connections that a piece of work uses, by name. */
public record Parties(Optional<String> repository, Optional<String> server) {
    public static Parties of(String repository, String server) {
        return new Parties(Optional.of(repository), Optional.of(server));
    }

    public static Parties ofRepository(String name) {
        return new Parties(Optional.of(name), Optional.empty());
    }

    public static Parties ofServer(String name) {
        return new Parties(Optional.empty(), Optional.of(name));
    }
}
