package dev.lifeboat.core.repository;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;

/** The one way to say that a stored object is not what it should be. */
final class Damage {
    private Damage() {}

    static Failure of(String object, String fault) {
        return Failure.damaged(
                Subject.STORAGE,
                "Object %s %s.".formatted(object, fault),
                "Use another backup, or a copy in another repository. `lifeboat verify` lists all damage.");
    }
}
