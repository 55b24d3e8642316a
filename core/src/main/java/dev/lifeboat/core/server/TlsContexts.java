package dev.lifeboat.core.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.lifeboat.core.io.IoErrors;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Option;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;

/** Makes Java's TLS, which wants key stores, from the PEM files that MySQL's users have. */
final class TlsContexts {
    private static final Pattern BLOCK = Pattern.compile("-----BEGIN ([A-Z0-9 ]+)-----([A-Za-z0-9+/=\\s]+)-----END");
    private static final char[] NO_PASSWORD = new char[0];

    private TlsContexts() {}

    static SSLContext create(Tls tls) {
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(identity(tls), trust(tls), null);
            return context;
        } catch (GeneralSecurityException | IOException | IllegalArgumentException e) {
            throw Failure.usage(
                            "Could not use the TLS files: %s.".formatted(IoErrors.innermost(e)),
                            "Give %s, %s and %s as PEM files, the key without a passphrase."
                                    .formatted(Option.SSL_CA, Option.SSL_CERT, Option.SSL_KEY))
                    .because(e);
        }
    }

    private static TrustManager[] trust(Tls tls) throws GeneralSecurityException, IOException {
        if (!tls.mode().verifies()) {
            return new TrustManager[] {new AnyServer()};
        }
        KeyStore authorities = null; // The system's own.
        if (tls.ca() != null) {
            authorities = emptyStore();
            for (Certificate authority : certificates(tls.ca())) {
                authorities.setCertificateEntry("ca" + authorities.size(), authority);
            }
        }
        TrustManagerFactory factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        factory.init(authorities);
        return factory.getTrustManagers();
    }

    private static KeyManager[] identity(Tls tls) throws GeneralSecurityException, IOException {
        if (tls.certificate() == null) {
            return new KeyManager[0];
        }
        List<Certificate> chain = certificates(tls.certificate());
        PrivateKey key = privateKey(
                tls.key() != null ? tls.key() : tls.certificate(), chain.get(0).getPublicKey());
        KeyStore store = emptyStore();
        store.setKeyEntry("client", key, NO_PASSWORD, chain.toArray(Certificate[]::new));
        KeyManagerFactory factory = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        factory.init(store, NO_PASSWORD);
        return factory.getKeyManagers();
    }

    private static List<Certificate> certificates(Path file) throws GeneralSecurityException {
        List<Certificate> found = new ArrayList<>();
        for (Matcher block = BLOCK.matcher(read(file)); block.find(); ) {
            if (block.group(1).equals("CERTIFICATE")) {
                found.add(CertificateFactory.getInstance("X.509")
                        .generateCertificate(new ByteArrayInputStream(body(block))));
            }
        }
        if (found.isEmpty()) {
            throw new GeneralSecurityException(file + " holds no certificate");
        }
        return found;
    }

    private static PrivateKey privateKey(Path file, PublicKey partner) throws GeneralSecurityException {
        for (Matcher block = BLOCK.matcher(read(file)); block.find(); ) {
            String label = block.group(1);
            if (label.endsWith("PRIVATE KEY") && !label.startsWith("ENCRYPTED")) {
                byte[] pkcs8 = label.equals("PRIVATE KEY") ? body(block) : toPkcs8(body(block), partner);
                return KeyFactory.getInstance(partner.getAlgorithm()).generatePrivate(new PKCS8EncodedKeySpec(pkcs8));
            }
        }
        throw new GeneralSecurityException(file + " holds no unencrypted private key");
    }

    /** MySQL writes bare RSA keys. PKCS #8 is such a key after its algorithm, which the public key starts with. */
    private static byte[] toPkcs8(byte[] bareKey, PublicKey partner) {
        byte[] info = partner.getEncoded();
        int start = 2 + (info[1] < 0 ? info[1] & 0x7F : 0);
        ByteArrayOutputStream fields = new ByteArrayOutputStream();
        fields.writeBytes(new byte[] {2, 1, 0});
        fields.write(info, start, 2 + info[start + 1]);
        fields.writeBytes(der(0x04, bareKey));
        return der(0x30, fields.toByteArray());
    }

    private static byte[] der(int tag, byte[] content) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        out.write(tag);
        if (content.length > 0xFF) {
            out.write(0x82);
            out.write(content.length >> 8);
        } else if (content.length > 0x7F) {
            out.write(0x81);
        }
        out.write(content.length);
        out.writeBytes(content);
        return out.toByteArray();
    }

    private static byte[] body(Matcher block) {
        return Base64.getMimeDecoder().decode(block.group(2));
    }

    private static String read(Path file) {
        try {
            return Files.readString(file, ISO_8859_1);
        } catch (IOException e) {
            throw Failure.usage("Could not read the TLS file %s.".formatted(file), "Check its path and permissions.")
                    .because(e);
        }
    }

    private static KeyStore emptyStore() throws GeneralSecurityException, IOException {
        KeyStore store = KeyStore.getInstance("JKS");
        store.load(null, null);
        return store;
    }

    /** PREFERRED and REQUIRED encrypt without asking who the server is. */
    private static final class AnyServer implements X509TrustManager {
        @Override
        public void checkClientTrusted(X509Certificate[] chain, String authType) {
            throw new UnsupportedOperationException();
        }

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String authType) {}

        @Override
        public X509Certificate[] getAcceptedIssuers() {
            return new X509Certificate[0];
        }
    }
}
