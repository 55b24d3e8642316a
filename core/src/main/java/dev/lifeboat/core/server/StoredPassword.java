package dev.lifeboat.core.server;

import dev.lifeboat.core.job.Secret;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A password that was written down somewhere, with the account that it was written down for.
 *
 * @param source where it stands, for messages
 * @param owners it goes only to a login that all of these admit
 */
record StoredPassword(String source, Supplier<Secret> secret, List<Owner> owners) {
    /** A null user or server stands for any. */
    record Owner(@Nullable String user, @Nullable ServerAddress server) {}

    /** Says why it must not be sent for this login, if it must not. */
    Optional<String> objection(String user, ServerAddress server) {
        for (Owner owner : owners) {
            if (owner.user() != null && !owner.user().equals(user)) {
                return Optional.of("The password of %s is for the user %s, so it is not sent for %s."
                        .formatted(source, owner.user(), user));
            }
            if (owner.server() != null && !owner.server().isReachedAt(server)) {
                return Optional.of("The password of %s is for the server at %s, so it is not sent to %s."
                        .formatted(source, owner.server(), server));
            }
        }
        return Optional.empty();
    }
}
