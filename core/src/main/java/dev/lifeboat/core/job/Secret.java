package dev.lifeboat.core.job;

import java.security.SecureRandom;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/** A password or key. It prints as asterisks, so a record that holds one is safe to log. */
public final class Secret {
    private final String value;

    public Secret(String value) {
        this.value = value;
    }

    /** With every class of character, for a server that validates passwords, and none that needs escaping. */
    public static Secret randomPassword() {
        byte[] random = new byte[18];
        new SecureRandom().nextBytes(random);
        return new Secret("Aa1-" + Base64.getUrlEncoder().encodeToString(random));
    }

    public String reveal() {
        return value;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Secret secret && value.equals(secret.value);
    }

    @Override
    public int hashCode() {
        return value.hashCode();
    }

    @Override
    public String toString() {
        return "****";
    }
}
