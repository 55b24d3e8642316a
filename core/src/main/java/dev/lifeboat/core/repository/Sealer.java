package dev.lifeboat.core.repository;

import com.exceptionfactory.jagged.framework.stream.StandardEncryptingChannelFactory;
import com.github.luben.zstd.RecyclingBufferPool;
import com.github.luben.zstd.ZstdOutputStreamNoFinalizer;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.transfer.Buffer;
import dev.lifeboat.core.transfer.Codec;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.security.DigestOutputStream;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.List;

/** Compresses an object and then encrypts it. The suffixes of its name say which of the two happened. */
public record Sealer(Compression compression, List<Recipient> recipients) implements Codec {
    static final String ZSTD = ".zst";
    static final String AGE = ".age";

    public String suffix() {
        return (compression.enabled() ? ZSTD : "") + (recipients.isEmpty() ? "" : AGE);
    }

    /** Closing the result completes the object and closes {@code stored}. */
    public OutputStream wrap(OutputStream stored) throws IOException {
        return compressing(encrypting(stored));
    }

    /** The same, and {@code hash} sees the bytes between the two steps. Unlike encryption, compression gives the same twice. */
    OutputStream wrap(OutputStream stored, MessageDigest hash) throws IOException {
        return compressing(new DigestOutputStream(encrypting(stored), hash));
    }

    private OutputStream compressing(OutputStream sink) throws IOException {
        if (!compression.enabled()) {
            return sink;
        }
        return new ZstdOutputStreamNoFinalizer(sink, RecyclingBufferPool.INSTANCE, compression.level())
                .setChecksum(true);
    }

    public byte[] seal(byte[] plain) {
        ByteArrayOutputStream stored = new ByteArrayOutputStream();
        try (OutputStream sink = wrap(stored)) {
            sink.write(plain);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return stored.toByteArray();
    }

    @Override
    public Buffer apply(Buffer plain) throws IOException {
        if (suffix().isEmpty()) {
            return plain;
        }
        Buffer stored = plain.sibling();
        OutputStream sink = encrypting(stored);
        if (compression.level() == ZstdFrames.LEVEL) {
            try (sink) {
                ZstdFrames.compress(plain.open(), sink);
            }
        } else {
            try (OutputStream compressor = compressing(sink)) {
                plain.writeTo(compressor);
            }
        }

        return stored;
    }

    private OutputStream encrypting(OutputStream stored) throws IOException {
        if (recipients.isEmpty()) {
            return stored;
        }

        try {
            return Channels.newOutputStream(new StandardEncryptingChannelFactory(AgeCipher.PROVIDER)
                    .newEncryptingChannel(
                            Channels.newChannel(stored),
                            recipients.stream().map(Recipient::stanzaWriter).toList()));
        } catch (GeneralSecurityException e) {
            throw Failure.failed(
                            Subject.INPUT,
                            "Cannot encrypt: %s.".formatted(e.getMessage()),
                            "Check each %s.".formatted(Option.RECIPIENT))
                    .because(e);
        }
    }
}
