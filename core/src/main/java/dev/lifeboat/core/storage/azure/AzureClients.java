package dev.lifeboat.core.storage.azure;

import com.azure.core.credential.AzureSasCredential;
import com.azure.core.credential.TokenCredential;
import com.azure.core.http.policy.FixedDelayOptions;
import com.azure.core.http.policy.RetryOptions;
import com.azure.identity.DefaultAzureCredentialBuilder;
import com.azure.storage.blob.BlobContainerClient;
import com.azure.storage.blob.BlobContainerClientBuilder;
import com.azure.storage.blob.BlobServiceVersion;
import com.azure.storage.common.StorageSharedKeyCredential;
import com.azure.storage.common.policy.RequestRetryOptions;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.storage.HttpConnections;
import dev.lifeboat.core.storage.Network;
import dev.lifeboat.core.storage.StorageSettings;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import reactor.core.publisher.Mono;

/**
 * Turns settings and the environment into a client. The variables are those of Azure's own command line, and serve only
 * a repository that has no secret of its own and names no other account than theirs.
 */
final class AzureClients {
    /** Has every access tier, and is old enough for the sovereign clouds and for Azurite. */
    private static final BlobServiceVersion VERSION = BlobServiceVersion.V2021_12_02;

    private final StorageSettings settings;
    private final Map<String, String> environment;
    private final BlobContainerClientBuilder builder = new BlobContainerClientBuilder()
            .serviceVersion(VERSION)
            .retryOptions(new RequestRetryOptions(null, 1, (Duration) null, null, null, null));
    private final TokenServiceWatch tokenService = new TokenServiceWatch();
    private final AzureHttpClient http;

    AzureClients(StorageSettings settings, Map<String, String> environment) {
        this.settings = settings;
        this.environment = environment;
        boolean needsToken = false;
        Optional<String> connectionString = connectionString();
        if (connectionString.isPresent()) {
            useConnectionString(connectionString.get());
        } else {
            needsToken = !useAccount();
        }
        // Only a client can say where a connection string leads. This one sends nothing.
        URI service = URI.create(
                builder.httpClient(request -> Mono.empty()).buildClient().getAccountUrl());
        if (needsToken && !service.getScheme().equals("https")) {
            throw Failure.usage(
                    "There is no Azure key, and a sign-in's token is never sent over plain HTTP.",
                    "Set AZURE_STORAGE_KEY or AZURE_STORAGE_SAS_TOKEN, or use an https:// endpoint.");
        }
        http = new AzureHttpClient(HttpConnections.to(service, settings, settings.caFile(), environment));
        builder.httpClient(http);
        if (needsToken) {
            builder.credential(defaultCredential());
        }
    }

    AzureHttpClient http() {
        return http;
    }

    TokenServiceWatch tokenService() {
        return tokenService;
    }

    BlobContainerClient client(String container) {
        return builder.containerName(container)
                .encryptionScope(settings.kmsKey())
                .buildClient();
    }

    private Optional<String> connectionString() {
        if (secrets().count() > 1) {
            throw Failure.usage(
                    "The repository has more than one kind of Azure credential.",
                    "Keep one of the account key, the SAS token and the connection string.");
        }
        return settings.option(AzureProvider.CONNECTION_STRING)
                .or(() -> variable("AZURE_STORAGE_CONNECTION_STRING")
                        .filter(text -> secrets().findAny().isEmpty())
                        .filter(this::isForThisAccount));
    }

    /** A connection string with a SAS token has no account's name, only its endpoint. */
    private boolean isForThisAccount(String connectionString) {
        List<String> parts = Stream.of(connectionString.split(";", -1))
                .map(part -> part.strip().replaceFirst("/+$", ""))
                .toList();
        URI endpoint = settings.endpoint();
        if (endpoint != null && parts.contains("BlobEndpoint=" + endpoint)) {
            return true;
        }
        return settings.option(AzureProvider.ACCOUNT)
                .map(account -> parts.stream()
                        .anyMatch(part -> part.equals("AccountName=" + account)
                                || part.startsWith("BlobEndpoint=https://%s.blob.".formatted(account))))
                .orElse(endpoint == null);
    }

    private void useConnectionString(String text) {
        try {
            builder.connectionString(text.strip());
        } catch (IllegalArgumentException e) {
            // The cause may quote the key.
            throw Failure.usage(
                    "The Azure connection string is not valid.",
                    "Copy it whole from the account's access keys, and quote it: it holds semicolons.");
        }
        Optional.ofNullable(settings.endpoint()).ifPresent(this::useEndpoint);
    }

    /** False if there is neither a key nor a SAS token. */
    private boolean useAccount() {
        Optional<String> usual = variable("AZURE_STORAGE_ACCOUNT");
        Optional<String> account = settings.option(AzureProvider.ACCOUNT).or(() -> usual);
        if (account.filter(name -> !name.matches("[a-z0-9]{3,24}")).isPresent()) {
            throw Failure.usage(
                    "The name of the Azure storage account is not valid.",
                    "It is 3 to 24 lower-case letters and digits. A URL goes in %s.".formatted(Option.AZURE_ENDPOINT));
        }
        useEndpoint(Optional.ofNullable(settings.endpoint())
                .or(() -> account.map(name -> URI.create("https://%s.blob.core.windows.net".formatted(name))))
                .orElseThrow(AzureClients::noAccount));

        boolean usesVariables = secrets().findAny().isEmpty() && (usual.isEmpty() || usual.equals(account));
        Optional<String> token = settings.option(AzureProvider.SAS_TOKEN)
                .or(() -> variable("AZURE_STORAGE_SAS_TOKEN").filter(text -> usesVariables));
        Optional<String> key = settings.option(AzureProvider.KEY)
                .or(() -> variable("AZURE_STORAGE_KEY").filter(text -> usesVariables));
        if (token.isPresent()) {
            builder.credential(new AzureSasCredential(checkToken(token.get().strip())));
        } else if (key.isPresent()) {
            builder.credential(new StorageSharedKeyCredential(
                    account.orElseThrow(AzureClients::noAccount), key.get().strip()));
        }
        return token.isPresent() || key.isPresent();
    }

    private void useEndpoint(URI endpoint) {
        // The SDK would take the path for a container, and then drop it.
        if (endpoint.getPort() < 0 && !endpoint.getPath().isEmpty()) {
            throw Failure.usage(
                    "The Azure endpoint has a path.",
                    "Leave the container out: it goes in az://CONTAINER. An emulator's is http://HOST:PORT/ACCOUNT.");
        }
        builder.endpoint(endpoint.toString());
    }

    private TokenCredential defaultCredential() {
        return new DefaultAzureCredentialBuilder()
                .httpClient(http)
                .addPolicy(tokenService)
                .retryOptions(new RetryOptions(new FixedDelayOptions(0, Duration.ZERO)))
                .build();
    }

    private Stream<String> secrets() {
        return Stream.of(AzureProvider.KEY, AzureProvider.SAS_TOKEN, AzureProvider.CONNECTION_STRING)
                .flatMap(option -> settings.option(option).stream());
    }

    private Optional<String> variable(String name) {
        return Network.variable(environment, name);
    }

    private static String checkToken(String token) {
        if (!token.matches("\\??[\\w%=&+/:.,~-]*") || token.contains("://") || !token.contains("sig=")) {
            throw Failure.usage(
                    "The Azure SAS token is not valid.",
                    "Give the part of the SAS URL after its '?', and quote it: it holds ampersands.");
        }
        return token;
    }

    private static Failure noAccount() {
        return Failure.usage(
                "No Azure storage account was given.",
                "Set AZURE_STORAGE_CONNECTION_STRING or AZURE_STORAGE_ACCOUNT, or give %s."
                        .formatted(Option.AZURE_ACCOUNT));
    }
}
