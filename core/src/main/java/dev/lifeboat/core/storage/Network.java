package dev.lifeboat.core.storage;

import dev.lifeboat.core.io.IoErrors;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.storage.StorageException.Kind;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedTrustManager;
import org.jspecify.annotations.Nullable;

/** What the cloud stores share: whom to trust, and what a failed request means. */
public final class Network {
    /** More than any transfer uses, so that no request waits for a connection. */
    public static final int MAX_CONNECTIONS = 1024;

    private Network() {}

    /** Trusts anything if {@code insecure}, else the certificates in {@code caFile}, else the runtime's. */
    public static SSLContext tls(@Nullable Path caFile, boolean insecure) {
        try {
            if (caFile == null && !insecure) {
                return SSLContext.getDefault();
            }
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(
                    null, caFile == null || insecure ? new TrustManager[] {new TrustAnyone()} : trust(caFile), null);
            return context;
        } catch (GeneralSecurityException | IOException e) {
            throw Failure.usage(
                            "Cannot read certificates from %s: %s.".formatted(caFile, IoErrors.reason(e)),
                            "Give a readable file of PEM certificates.")
                    .because(e);
        }
    }

    /** Judges a request that got no answer. Only a mistake in setting up TLS is beyond retrying. */
    public static StorageException unanswered(Throwable error) {
        Throwable reason = error;
        for (Throwable link = error; link != null; link = link.getCause()) {
            if (link instanceof CertificateException || link instanceof SSLPeerUnverifiedException) {
                return new StorageException(
                        Kind.REJECTED,
                        "the server's certificate is not trusted (%s)".formatted(link.getMessage()),
                        "Check the endpoint's host name, or give the certificate of a private CA with %s."
                                .formatted(Option.STORAGE_CA),
                        error);
            }
            if (link instanceof SSLException
                    && String.valueOf(link.getMessage()).contains("unrecognized SSL message")) {
                return new StorageException(
                        Kind.REJECTED,
                        "the endpoint does not speak TLS",
                        "Check its port. For plain HTTP, write it as http://HOST:PORT.",
                        error);
            }
            if (link instanceof IOException) {
                reason = link;
            }
        }
        String text = Objects.requireNonNullElse(
                reason.getMessage(), reason.getClass().getSimpleName());
        return StorageException.retryable(
                reason instanceof UnknownHostException ? "unknown host " + text : text, error);
    }

    /** Judges an answer by its status, where the provider's own error code has said nothing more. */
    public static StorageException answered(int status, String reason, String whenDenied, Throwable error) {
        return switch (status) {
            case 401, 403 -> new StorageException(Kind.DENIED, reason, whenDenied, error);
            case 407 ->
                new StorageException(
                        Kind.DENIED,
                        "the proxy wants a valid password",
                        "Give it as %s http://USER:PASSWORD@HOST:PORT.".formatted(Option.PROXY),
                        error);
            case 412 -> StorageException.exists(error);
            case 429, 503 -> StorageException.throttled(reason, error);
            default ->
                isTransient(status)
                        ? StorageException.retryable(reason, error)
                        : new StorageException(
                                Kind.REJECTED,
                                reason,
                                "Check the endpoint, the storage options and the bucket's settings.",
                                error);
        };
    }

    /** Whether another attempt may get a better answer than this status. */
    public static boolean isTransient(int status) {
        return status == 408 || status == 429 || (status >= 500 && status != 501 && status != 507);
    }

    public static StorageException noBucket(Location.Bucket bucket, Throwable error) {
        String noun = bucket.provider().bucketNoun();
        return new StorageException(
                Kind.NO_BUCKET,
                "the %s %s does not exist".formatted(noun, bucket.name()),
                "Create the %s, or correct its name or the endpoint.".formatted(noun),
                error);
    }

    public static StorageException archived(Location.Bucket bucket, Throwable error) {
        return new StorageException(
                Kind.ARCHIVED, "it is in an archive tier", bucket.provider().archiveRemedy(), error);
    }

    /** The error and all that lies behind it. */
    public static Stream<Throwable> causes(Throwable error) {
        return Stream.iterate(error, Objects::nonNull, Throwable::getCause);
    }

    /** The first error of a type among the {@link #causes}. */
    public static <T> Optional<T> cause(Throwable error, Class<T> type) {
        return causes(error).filter(type::isInstance).map(type::cast).findFirst();
    }

    /** The first of the variables that is set and not empty. */
    public static Optional<String> variable(Map<String, String> environment, String... names) {
        return Stream.of(names)
                .map(name -> environment.getOrDefault(name, ""))
                .filter(value -> !value.isBlank())
                .findFirst();
    }

    private static TrustManager[] trust(Path caFile) throws GeneralSecurityException, IOException {
        KeyStore roots = KeyStore.getInstance(KeyStore.getDefaultType());
        roots.load(null, null);
        try (InputStream pem = Files.newInputStream(caFile)) {
            for (Certificate root : CertificateFactory.getInstance("X.509").generateCertificates(pem)) {
                roots.setCertificateEntry("root-" + roots.size(), root);
            }
        }
        if (roots.size() == 0) {
            throw new CertificateException("it holds none");
        }
        TrustManagerFactory factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        factory.init(roots);
        return factory.getTrustManagers();
    }

    /** For xbcloud's {@code --insecure}. The extended kind, or the runtime would still check the host name. */
    private static final class TrustAnyone extends X509ExtendedTrustManager {
        @Override
        public void checkServerTrusted(X509Certificate[] chain, String type) {}

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String type, Socket socket) {}

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String type, SSLEngine engine) {}

        @Override
        public void checkClientTrusted(X509Certificate[] chain, String type) {}

        @Override
        public void checkClientTrusted(X509Certificate[] chain, String type, Socket socket) {}

        @Override
        public void checkClientTrusted(X509Certificate[] chain, String type, SSLEngine engine) {}

        @Override
        public X509Certificate[] getAcceptedIssuers() {
            return new X509Certificate[0];
        }
    }
}
