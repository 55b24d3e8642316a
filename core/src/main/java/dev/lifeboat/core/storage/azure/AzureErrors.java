package dev.lifeboat.core.storage.azure;

import com.azure.core.exception.ClientAuthenticationException;
import com.azure.core.exception.HttpResponseException;
import com.azure.core.http.HttpHeaderName;
import com.azure.identity.CredentialUnavailableException;
import com.microsoft.aad.msal4j.MsalServiceException;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.storage.Location;
import dev.lifeboat.core.storage.Network;
import dev.lifeboat.core.storage.StorageException;
import dev.lifeboat.core.storage.StorageException.Kind;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Says what an error of the SDK means for the caller. */
final class AzureErrors {
    private static final HttpHeaderName CODE = HttpHeaderName.fromString("x-ms-error-code");
    private static final Pattern MESSAGE = Pattern.compile("<Message>([^<\\r\\n]*?)\\.?[<\\r\\n]");
    private static final String WHEN_DENIED =
            "Check the account's key, the SAS token's rights and expiry, or that the identity has a Storage Blob Data role.";

    private AzureErrors() {}

    /** The service's name for the error; empty if there is none. */
    static String code(Throwable error) {
        return answer(error)
                .map(answer -> answer.getResponse().getHeaderValue(CODE))
                .orElse("");
    }

    /** @param tokenMayCome whether a lack of a token is likely to pass, as when there has been one before */
    static StorageException translate(RuntimeException error, Location.Bucket bucket, boolean tokenMayCome) {
        if (Network.cause(error, ClientAuthenticationException.class).isPresent()) {
            return tokenMayCome
                    ? StorageException.retryable("Azure's token service gave no token", error)
                    : withoutToken(error);
        }
        Optional<HttpResponseException> answer = answer(error);
        if (answer.isEmpty()) {
            if (error instanceof Failure failure) {
                throw failure;
            }
            if (String.valueOf(error.getMessage()).contains("base64Key")) {
                // The SDK decodes the key only when it signs, and its error may quote it.
                return new StorageException(
                        Kind.DENIED, "the account key is not valid Base64", "Copy the key whole.", null);
            }
            return Network.unanswered(error);
        }
        int status = answer.get().getResponse().getStatusCode();
        String code = code(error);
        Matcher message = MESSAGE.matcher(String.valueOf(answer.get().getMessage()));
        String reason = "the service answered " + (code.isEmpty() ? String.valueOf(status) : code)
                + (message.find() ? " (%s)".formatted(message.group(1)) : "");
        return switch (code) {
            case "BlobNotFound" -> StorageException.missing(error);
            case "ContainerNotFound" -> Network.noBucket(bucket, error);
            case "BlobAlreadyExists" -> StorageException.exists(error);
            case "BlobArchived", "BlobBeingRehydrated" -> Network.archived(bucket, error);
            case "Md5Mismatch" -> StorageException.retryable(reason, error);
            case "BlobImmutableDueToPolicy", "BlobImmutableDueToLegalHold" ->
                new StorageException(
                        Kind.DENIED, reason, "Wait until the container's retention or legal hold has ended.", error);
            case "SnapshotsPresent", "LeaseIdMissing" ->
                new StorageException(
                        Kind.DENIED, reason, "Remove the blob's snapshots or its lease, if it may go.", error);
            default ->
                // Azurite has its own code for a digest that does not match.
                reason.contains("MD5 doesn't match")
                        ? StorageException.retryable(reason, error)
                        : Network.answered(status, reason, WHEN_DENIED, error);
        };
    }

    private static StorageException withoutToken(RuntimeException error) {
        Optional<MsalServiceException> refusal = Network.cause(error, MsalServiceException.class);
        boolean absent =
                Network.cause(error, CredentialUnavailableException.class).isPresent();
        String why = String.valueOf(
                refusal.<Throwable>map(found -> found).orElse(error).getMessage());
        return new StorageException(
                Kind.DENIED,
                absent
                        ? "no Azure credentials were found"
                        : "Azure refused the credentials (%s)"
                                .formatted(why.lines().findFirst().orElse("")),
                "Set AZURE_STORAGE_KEY or AZURE_STORAGE_SAS_TOKEN, run `az login`, or give this machine a managed identity.",
                error);
    }

    private static Optional<HttpResponseException> answer(Throwable error) {
        return Network.cause(error, HttpResponseException.class).filter(answer -> answer.getResponse() != null);
    }
}
