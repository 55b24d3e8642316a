package dev.lifeboat.core.job;

import java.security.SecureRandom;
import java.util.Base64;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A password or key. It prints as asterisks, so a record that holds one is safe to log. */
public final class Secret {
    private final String value;
    private final @Nullable Supplier<Secret> renewal;

    public Secret(String value) {
        this(value, null);
    }

    private Secret(String value, @Nullable Supplier<Secret> renewal) {
        this.value = value;
        this.renewal = renewal;
    }

    /** One that soon expires, and so is fetched anew each time that it is revealed. */
    public static Secret token(Supplier<Secret> fetch) {
        return new Secret("", fetch);
    }

    public boolean isToken() {
        return renewal != null;
    }

    /** With every class of character, for a server that validates passwords, and none that needs escaping. */
    public static Secret randomPassword() {
        byte[] random = new byte[18];
        new SecureRandom().nextBytes(random);
        return new Secret("Aa1-" + Base64.getUrlEncoder().encodeToString(random));
    }

    public String reveal() {
        return renewal == null ? value : renewal.get().reveal();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Secret secret && value.equals(secret.value) && Objects.equals(renewal, secret.renewal);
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
