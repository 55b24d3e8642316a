package dev.lifeboat.core.repository;

import com.exceptionfactory.jagged.RecipientStanzaWriter;
import com.exceptionfactory.jagged.x25519.X25519RecipientStanzaWriterFactory;
import dev.lifeboat.core.job.Failure;
import java.security.GeneralSecurityException;

/** An age public key, such as {@code age1...}. */
public record Recipient(String key) {
    public Recipient {
        key = key.strip();
        stanzaWriter(key);
    }

    RecipientStanzaWriter stanzaWriter() {
        return stanzaWriter(key);
    }

    @Override
    public String toString() {
        return key;
    }

    private static RecipientStanzaWriter stanzaWriter(String key) {
        try {
            if (key.matches("age1[a-z0-9]{58}")) {
                return X25519RecipientStanzaWriterFactory.newRecipientStanzaWriter(key);
            }
        } catch (GeneralSecurityException | IllegalArgumentException e) {
            // Refused below.
        }
        // Anything else is not repeated: it may be the private key.
        String which = key.matches("age1[a-z0-9]*") ? "'" + key + "'" : "A recipient";
        throw Failure.usage(
                which + " is not a valid age public key.",
                "Give the 62 characters from age1 on, as `lifeboat keygen` or `age-keygen -y` prints them.");
    }
}
