package dev.lifeboat.core.repository;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.exceptionfactory.jagged.RecipientStanzaReader;
import com.exceptionfactory.jagged.x25519.X25519KeyFactory;
import com.exceptionfactory.jagged.x25519.X25519KeyPairGenerator;
import com.exceptionfactory.jagged.x25519.X25519RecipientStanzaReaderFactory;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.job.Secret;
import dev.lifeboat.core.job.Units;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.NoSuchAlgorithmException;
import java.util.List;
import javax.crypto.spec.SecretKeySpec;

/** An age private key, and the public key that goes with it. */
public record Identity(Secret key, Recipient recipient) {
    private static final int FILE_LIMIT = Units.MIB;

    public static Identity generate() {
        try {
            KeyPair pair = new X25519KeyPairGenerator().generateKeyPair();
            return new Identity(
                    new Secret(new String(pair.getPrivate().getEncoded(), US_ASCII)),
                    new Recipient(pair.getPublic().toString()));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every Java runtime has X25519", e);
        }
    }

    /** Reads a file as {@code age-keygen} writes it: a key on each line that is not blank or a comment. */
    public static List<Identity> read(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            return parse(new Secret(new String(in.readNBytes(FILE_LIMIT), UTF_8)), file.toString());
        } catch (IOException e) {
            // People give the key itself by mistake.
            String name = file.toString().contains("AGE-SECRET-KEY") ? "given" : file.toString();
            throw Failure.refused(
                    Subject.INPUT,
                    "Cannot read the identity file %s.".formatted(name),
                    "Give %s the path of a readable file that holds the private key.".formatted(Option.IDENTITY));
        }
    }

    /** Reads the text of such a file; {@code origin} says in a message where it came from. */
    public static List<Identity> parse(Secret text, String origin) {
        List<Identity> identities = text.reveal()
                .replace("\uFEFF", "")
                .lines()
                .map(String::strip)
                .filter(line -> !line.isEmpty() && !line.startsWith("#"))
                .map(line -> of(line, origin))
                .toList();
        if (identities.isEmpty()) {
            throw notAnIdentity(origin);
        }
        return identities;
    }

    RecipientStanzaReader stanzaReader() throws GeneralSecurityException {
        return X25519RecipientStanzaReaderFactory.newRecipientStanzaReader(key.reveal());
    }

    private static Identity of(String line, String origin) {
        try {
            if (line.matches("AGE-SECRET-KEY-1[A-Z0-9]{58}")) {
                SecretKeySpec key = new SecretKeySpec(line.getBytes(US_ASCII), "X25519");
                return new Identity(
                        new Secret(line),
                        new Recipient(new X25519KeyFactory().translateKey(key).toString()));
            }
        } catch (GeneralSecurityException | IllegalArgumentException e) {
            // Refused below, without the cause, which may quote the key.
        }
        throw notAnIdentity(origin);
    }

    private static Failure notAnIdentity(String origin) {
        return Failure.refused(
                Subject.INPUT,
                origin + " does not hold valid age private keys.",
                "Give a file from `lifeboat keygen` or `age-keygen`, with keys that start AGE-SECRET-KEY-1.");
    }
}
