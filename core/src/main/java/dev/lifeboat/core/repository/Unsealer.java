package dev.lifeboat.core.repository;

import com.exceptionfactory.jagged.RecipientStanzaReader;
import com.exceptionfactory.jagged.UnsupportedRecipientStanzaException;
import com.exceptionfactory.jagged.framework.stream.StandardDecryptingChannelFactory;
import com.github.luben.zstd.RecyclingBufferPool;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.transfer.Buffer;
import dev.lifeboat.core.transfer.Codec;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.input.ProxyInputStream;

/** Undoes what a {@link Sealer} did, going by the suffixes of the object's name. */
public record Unsealer(List<Identity> identities) {
    /** Refuses unless one of the identities can read what was encrypted for {@code recipients}. */
    public void requireKey(String what, List<String> recipients) {
        if (!canRead(recipients)) {
            throw noKey(
                    what,
                    "Give %s with the private key for ".formatted(Option.IDENTITY) + String.join(" or ", recipients)
                            + ".");
        }
    }

    public boolean canRead(List<String> recipients) {
        return recipients.isEmpty()
                || identities.stream()
                        .anyMatch(identity ->
                                recipients.contains(identity.recipient().key()));
    }

    /** Reading fails once more than {@code limit} bytes have come out. */
    public InputStream wrap(String object, InputStream stored, long limit) throws IOException {
        boolean encrypted = object.endsWith(Sealer.AGE);
        InputStream source = encrypted ? decrypting(object, stored) : stored;
        return object.endsWith(encrypted ? Sealer.ZSTD + Sealer.AGE : Sealer.ZSTD)
                ? new LimitedInput(new ZstdInputStreamNoFinalizer(source, RecyclingBufferPool.INSTANCE), limit)
                : source;
    }

    public byte[] unseal(String object, byte[] stored, long limit) {
        try (InputStream plain = wrap(object, new ByteArrayInputStream(stored), limit)) {
            return plain.readAllBytes();
        } catch (IOException e) {
            throw Damage.of(object, "cannot be decoded: " + e.getMessage()).because(e);
        }
    }

    public Codec codec(String object, long limit) {
        if (!object.endsWith(Sealer.AGE) && !object.endsWith(Sealer.ZSTD)) {
            return Codec.NONE;
        }
        return stored -> {
            Buffer plain = stored.sibling();
            try (InputStream source = wrap(object, stored.open(), limit)) {
                plain.readFrom(source, Long.MAX_VALUE);
            }
            return plain;
        };
    }

    private InputStream decrypting(String object, InputStream stored) throws IOException {
        String remedy = "Give %s with the private key of one of its recipients.".formatted(Option.IDENTITY);
        if (identities.isEmpty()) {
            throw noKey("Object " + object, remedy);
        }
        try {
            List<RecipientStanzaReader> readers = new ArrayList<>();
            for (Identity identity : identities) {
                readers.add(identity.stanzaReader());
            }
            return Channels.newInputStream(new StandardDecryptingChannelFactory(AgeCipher.PROVIDER)
                    .newDecryptingChannel(Channels.newChannel(stored), readers));
        } catch (UnsupportedRecipientStanzaException e) {
            throw noKey("Object " + object, remedy).because(e);
        } catch (GeneralSecurityException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    private Failure noKey(String what, String remedy) {
        String reason =
                identities.isEmpty() ? "no identity was given" : "the identity given is not one of its recipients";
        return Failure.refused(Subject.INPUT, "%s is encrypted, and %s.".formatted(what, reason), remedy);
    }

    private static final class LimitedInput extends ProxyInputStream {
        private final long limit;
        private long count;

        LimitedInput(InputStream source, long limit) {
            super(source);
            this.limit = limit;
        }

        @Override
        protected void afterRead(int bytes) throws IOException {
            count += Math.max(0, bytes);
            if (count > limit) {
                throw new IOException("it expands to more than the %d bytes that it can hold".formatted(limit));
            }
        }
    }
}
