package dev.lifeboat.gui.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lifeboat.core.repository.StoredJson;

/** What it takes to carry on with a job after a restart. It names connections, and holds none of their settings. */
public record Recipe(Kind kind, String json) {
    public enum Kind {
        RESTORE,
        UNDO
    }

    public static Recipe of(Kind kind, Object description) {
        return new Recipe(kind, new String(StoredJson.write(description), UTF_8));
    }

    public <T> T as(Class<T> type) {
        return StoredJson.read(json.getBytes(UTF_8), type, "the job's description");
    }
}
