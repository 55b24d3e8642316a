package dev.lifeboat.core.storage.s3;

import dev.lifeboat.core.storage.Network;
import dev.lifeboat.core.storage.StorageException;
import dev.lifeboat.core.storage.StorageException.Kind;
import java.io.InterruptedIOException;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.util.List;
import java.util.function.Supplier;
import org.apache.hc.core5.http.ConnectionClosedException;
import org.apache.hc.core5.http.NoHttpResponseException;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.ContainerCredentialsProvider;
import software.amazon.awssdk.auth.credentials.EnvironmentVariableCredentialsProvider;
import software.amazon.awssdk.auth.credentials.InstanceProfileCredentialsProvider;
import software.amazon.awssdk.auth.credentials.ProfileCredentialsProvider;
import software.amazon.awssdk.auth.credentials.SystemPropertyCredentialsProvider;
import software.amazon.awssdk.auth.credentials.WebIdentityTokenFileCredentialsProvider;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.SdkServiceException;
import software.amazon.awssdk.utils.SdkAutoCloseable;

/**
 * The SDK's sources of credentials, in the SDK's order. Its own chain takes a token service that is down for one that
 * was never set up, and goes on to another identity or to none.
 */
final class CredentialChain implements AwsCredentialsProvider, AutoCloseable {
    /** Carries a verdict through the SDK, which lets no checked exception pass. */
    static final class Unavailable extends RuntimeException {
        Unavailable(StorageException verdict) {
            super(verdict);
        }
    }

    private static final List<Supplier<AwsCredentialsProvider>> SOURCES = List.of(
            SystemPropertyCredentialsProvider::create,
            EnvironmentVariableCredentialsProvider::create,
            WebIdentityTokenFileCredentialsProvider::create,
            ProfileCredentialsProvider::create,
            ContainerCredentialsProvider::create,
            InstanceProfileCredentialsProvider::create);

    /** The one that has given credentials. A job never changes its identity. */
    private volatile @Nullable AwsCredentialsProvider chosen;

    @Override
    public synchronized AwsCredentials resolveCredentials() {
        if (chosen == null) {
            return choose();
        }
        try {
            return chosen.resolveCredentials();
        } catch (RuntimeException e) {
            throw new Unavailable(StorageException.retryable("the credentials could not be renewed", e));
        }
    }

    @Override
    public void close() {
        release(chosen);
    }

    private AwsCredentials choose() {
        String reason = "no AWS credentials were found";
        RuntimeException errors = new IllegalStateException("Every source of credentials failed");
        for (Supplier<AwsCredentialsProvider> factory : SOURCES) {
            AwsCredentialsProvider source = factory.get();
            try {
                AwsCredentials credentials = source.resolveCredentials();
                chosen = source;
                return credentials;
            } catch (RuntimeException e) {
                release(source);
                if (passes(e, source)) {
                    throw new Unavailable(StorageException.retryable(
                            "AWS's token service gave no credentials (%s)".formatted(words(e)), e));
                }
                if (wasSetUp(e, source)) {
                    reason = "no AWS credentials were found (%s)".formatted(words(e));
                }
                errors.addSuppressed(e);
            }
        }
        throw new Unavailable(new StorageException(
                Kind.DENIED,
                reason,
                "Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY or AWS_PROFILE, sign in again, or give this machine a role.",
                errors));
    }

    private static boolean passes(RuntimeException error, AwsCredentialsProvider source) {
        return Network.cause(error, SdkServiceException.class)
                .map(answer -> Network.isTransient(answer.statusCode())
                        || answer.isThrottlingException()
                        // STS could not reach the issuer of a web identity.
                        || (answer instanceof AwsServiceException aws
                                && aws.awsErrorDetails() != null
                                && "IDPCommunicationError"
                                        .equals(aws.awsErrorDetails().errorCode())))
                // An instance's service that does not answer only shows that this is no EC2 instance.
                .orElseGet(() -> !(source instanceof InstanceProfileCredentialsProvider) && isNetworkFault(error));
    }

    /** Whether the network, rather than a file or an answer, is behind an error of a token request. */
    private static boolean isNetworkFault(Throwable error) {
        return Network.causes(error)
                .anyMatch(link -> link instanceof SocketException
                        || link instanceof InterruptedIOException
                        || link instanceof UnknownHostException
                        || link instanceof NoHttpResponseException
                        || link instanceof ConnectionClosedException);
    }

    /** Whether the user meant this source to work, and so wants to hear why it did not. */
    private static boolean wasSetUp(RuntimeException error, AwsCredentialsProvider source) {
        return error instanceof AwsServiceException
                || (source instanceof ProfileCredentialsProvider
                        && !words(error).contains("contained no credentials"));
    }

    private static void release(@Nullable AwsCredentialsProvider source) {
        if (source instanceof SdkAutoCloseable open) {
            open.close();
        }
    }

    private static String words(RuntimeException error) {
        return String.valueOf(error.getMessage()).lines().findFirst().orElse("").replaceFirst("\\.$", "");
    }
}
