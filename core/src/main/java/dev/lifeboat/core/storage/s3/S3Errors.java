package dev.lifeboat.core.storage.s3;

import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.storage.Location;
import dev.lifeboat.core.storage.Network;
import dev.lifeboat.core.storage.StorageException;
import dev.lifeboat.core.storage.StorageException.Kind;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.exception.AwsErrorDetails;
import software.amazon.awssdk.awscore.exception.AwsServiceException;

/** Says what an error of the SDK means for the caller. */
final class S3Errors {
    private static final String WHEN_DENIED =
            "Check the access key, the secret key and the region, and that the bucket's policy, and its KMS key's, allow this.";

    private S3Errors() {}

    static StorageException translate(Exception error, Location.Bucket bucket) {
        Optional<StorageException> noCredentials = Network.cause(error, StorageException.class);
        if (noCredentials.isPresent()) {
            return noCredentials.get();
        }
        if (error instanceof AwsServiceException answer) {
            AwsErrorDetails details = answer.awsErrorDetails();
            return translate(
                    answer.statusCode(),
                    details == null ? null : details.errorCode(),
                    details == null ? null : details.errorMessage(),
                    bucket,
                    error);
        }
        return Network.unanswered(error);
    }

    static StorageException translate(
            int status, @Nullable String code, @Nullable String message, Location.Bucket bucket, Throwable error) {
        String reason = "the service answered " + Objects.requireNonNullElse(code, String.valueOf(status))
                + (message == null ? "" : " (%s)".formatted(message.replaceFirst("\\.$", "")));
        // S3 passes on the errors of KMS with status 400, some with a prefix.
        return switch (Objects.requireNonNullElse(code, "").replaceFirst("^KMS\\.", "")) {
            case "NoSuchKey" -> StorageException.missing(error);
            case "NoSuchBucket" -> Network.noBucket(bucket, error);
            case "InvalidObjectState" -> Network.archived(bucket, error);
            case "SlowDown",
                    "SlowDownRead",
                    "SlowDownWrite",
                    "Throttling",
                    "ThrottlingException",
                    "RequestLimitExceeded" -> StorageException.throttled(reason, error);
            case "RequestTimeout",
                    "BadDigest",
                    "IncompleteBody",
                    "InternalError",
                    "KMSInternalException",
                    "DependencyTimeoutException",
                    "KeyUnavailableException",
                    "ConditionalRequestConflict",
                    "OperationAborted" -> StorageException.retryable(reason, error);
            case "RequestTimeTooSkewed" ->
                new StorageException(Kind.DENIED, reason, "Set this machine's clock right.", error);
            case "ExpiredToken", "InvalidToken", "TokenRefreshRequired" ->
                new StorageException(
                        Kind.DENIED,
                        reason,
                        "Renew the session token, or use a role or profile, which renew themselves.",
                        error);
            case "PermanentRedirect", "AuthorizationHeaderMalformed" ->
                new StorageException(
                        Kind.REJECTED, reason, "Give the bucket's region with %s.".formatted(Option.S3_REGION), error);
            case "InvalidStorageClass" ->
                new StorageException(
                        Kind.REJECTED, reason, "Give a storage class that this service offers, or none.", error);
            default -> Network.answered(status, reason, WHEN_DENIED, error);
        };
    }
}
