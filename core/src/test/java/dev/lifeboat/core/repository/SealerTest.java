package dev.lifeboat.core.repository;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.exceptionfactory.jagged.framework.stream.StandardDecryptingChannelFactory;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SealerTest {
    private final Identity identity = Identity.generate();
    private final Sealer sealer = new Sealer(Compression.NONE, List.of(identity.recipient()));
    private final Unsealer unsealer = new Unsealer(List.of(identity));

    /** age works in blocks of 64 KiB, and marks the last. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 65_535, 65_536, 65_537, 131_072})
    void theRuntimesCipherReadsWhatTheNativeOneWrote(int size) throws Exception {
        byte[] plain = new byte[size];
        new Random(size).nextBytes(plain);
        InputStream stored = new ByteArrayInputStream(sealer.seal(plain));
        try (InputStream decrypted = Channels.newInputStream(new StandardDecryptingChannelFactory()
                .newDecryptingChannel(Channels.newChannel(stored), List.of(identity.stanzaReader())))) {
            assertThat(decrypted.readAllBytes()).isEqualTo(plain);
        }
    }

    @Test
    void anAlteredOrCutObjectDoesNotDecrypt() {
        byte[] stored = sealer.seal(new byte[2 * 65_536 + 10]);
        byte[] altered = stored.clone();
        altered[70_000] ^= 1;
        int lastBlock = 10 + 16;
        int header = stored.length - lastBlock - 2 * (65_536 + 16);
        for (byte[] bad : List.of(
                altered,
                Arrays.copyOf(stored, stored.length - 1),
                Arrays.copyOf(stored, stored.length - 20),
                Arrays.copyOf(stored, stored.length - lastBlock),
                Arrays.copyOf(stored, header))) {
            assertThatThrownBy(() -> unsealer.unseal("x.age", bad, Long.MAX_VALUE), "%d bytes", bad.length)
                    .hasMessageContaining("x.age cannot be decoded");
        }
    }
}
