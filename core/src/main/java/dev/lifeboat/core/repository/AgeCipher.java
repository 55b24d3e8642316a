package dev.lifeboat.core.repository;

import java.security.AlgorithmParameters;
import java.security.GeneralSecurityException;
import java.security.InvalidAlgorithmParameterException;
import java.security.InvalidKeyException;
import java.security.Key;
import java.security.NoSuchAlgorithmException;
import java.security.Provider;
import java.security.SecureRandom;
import java.security.spec.AlgorithmParameterSpec;
import javax.crypto.BadPaddingException;
import javax.crypto.Cipher;
import javax.crypto.CipherSpi;
import javax.crypto.IllegalBlockSizeException;
import javax.crypto.ShortBufferException;
import org.conscrypt.Conscrypt;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * age's ChaCha20-Poly1305 from BoringSSL, which is several times faster than Java 17's own. This class only passes
 * calls on. It is there to hide Conscrypt's method for byte buffers, which allocates native memory for each block and
 * leaves it to the collector: a gigabyte, in practice.
 */
final class AgeCipher extends CipherSpi {
    private static final Logger LOG = LoggerFactory.getLogger(AgeCipher.class);
    private static final String ALGORITHM = "ChaCha20-Poly1305";

    /** It is not registered, so TLS and everything else keep the runtime's providers. */
    static final Provider PROVIDER = choose();

    private static final class Native extends Provider {
        Native(Provider boringSsl) {
            super("LifeboatAge", "1", "Conscrypt's " + ALGORITHM + " over arrays");
            putService(new Service(this, "Cipher", ALGORITHM, AgeCipher.class.getName(), null, null) {
                @Override
                public Object newInstance(@Nullable Object unused) throws NoSuchAlgorithmException {
                    try {
                        return new AgeCipher(Cipher.getInstance(ALGORITHM, boringSsl));
                    } catch (GeneralSecurityException e) {
                        throw new NoSuchAlgorithmException(e);
                    }
                }
            });
        }
    }

    private final Cipher cipher;

    private AgeCipher(Cipher cipher) {
        this.cipher = cipher;
    }

    private static Provider choose() {
        try {
            return Cipher.getInstance(ALGORITHM, new Native(Conscrypt.newProvider()))
                    .getProvider();
        } catch (GeneralSecurityException | RuntimeException | LinkageError e) {
            LOG.debug("The native cipher does not load here, so the runtime's is used", e);
        }
        try {
            return Cipher.getInstance(ALGORITHM).getProvider();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Every Java runtime has " + ALGORITHM, e);
        }
    }

    @Override
    protected void engineInit(int mode, Key key, AlgorithmParameterSpec nonce, SecureRandom random)
            throws InvalidKeyException, InvalidAlgorithmParameterException {
        cipher.init(mode, key, nonce, random);
    }

    @Override
    protected void engineInit(int mode, Key key, AlgorithmParameters nonce, SecureRandom random)
            throws InvalidKeyException, InvalidAlgorithmParameterException {
        cipher.init(mode, key, nonce, random);
    }

    @Override
    protected void engineInit(int mode, Key key, SecureRandom random) throws InvalidKeyException {
        cipher.init(mode, key, random);
    }

    @Override
    protected byte[] engineUpdate(byte[] input, int start, int length) {
        return cipher.update(input, start, length);
    }

    @Override
    protected int engineUpdate(byte[] input, int start, int length, byte[] output, int at) throws ShortBufferException {
        return cipher.update(input, start, length, output, at);
    }

    @Override
    protected byte[] engineDoFinal(byte[] input, int start, int length)
            throws IllegalBlockSizeException, BadPaddingException {
        return cipher.doFinal(input, start, length);
    }

    @Override
    protected int engineDoFinal(byte[] input, int start, int length, byte[] output, int at)
            throws ShortBufferException, IllegalBlockSizeException, BadPaddingException {
        return cipher.doFinal(input, start, length, output, at);
    }

    @Override
    protected int engineGetOutputSize(int inputLength) {
        return cipher.getOutputSize(inputLength);
    }

    @Override
    protected int engineGetBlockSize() {
        return cipher.getBlockSize();
    }

    @Override
    protected byte[] engineGetIV() {
        return cipher.getIV();
    }

    @Override
    protected AlgorithmParameters engineGetParameters() {
        return cipher.getParameters();
    }

    @Override
    protected void engineSetMode(String mode) {
        throw new UnsupportedOperationException(ALGORITHM + " has no modes");
    }

    @Override
    protected void engineSetPadding(String padding) {
        throw new UnsupportedOperationException(ALGORITHM + " has no padding");
    }
}
