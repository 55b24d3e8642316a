package dev.lifeboat.core.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.Signature;
import java.security.spec.EdECPrivateKeySpec;
import java.security.spec.NamedParameterSpec;
import java.util.Random;
import org.junit.jupiter.api.Test;

class Ed25519Test {
    @Test
    void signsAsTheJdkDoesWhereTheSecretHas32Bytes() throws GeneralSecurityException {
        Random random = new Random(8032);
        for (int round = 0; round < 50; round++) {
            byte[] secret = new byte[32];
            byte[] message = new byte[32];
            random.nextBytes(secret);
            random.nextBytes(message);
            Signature jdk = Signature.getInstance("Ed25519");
            jdk.initSign(KeyFactory.getInstance("Ed25519")
                    .generatePrivate(new EdECPrivateKeySpec(NamedParameterSpec.ED25519, secret)));
            jdk.update(message);

            assertThat(Ed25519.sign(secret, message)).isEqualTo(jdk.sign());
        }
    }
}
