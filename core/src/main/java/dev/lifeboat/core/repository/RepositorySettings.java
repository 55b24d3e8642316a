package dev.lifeboat.core.repository;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.storage.StorageSettings;
import dev.lifeboat.core.transfer.TransferSettings;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Where a repository is, and how to write and read it.
 *
 * @param recipients new backups are encrypted for these; none leaves them in the clear
 * @param identities private keys for reading
 * @param consents what the user has allowed a new backup that is otherwise refused or reported
 */
public record RepositorySettings(
        StorageSettings storage,
        TransferSettings transfer,
        Compression compression,
        List<Recipient> recipients,
        List<Identity> identities,
        Set<Consent> consents) {
    public enum Consent {
        /** It may be stored in the clear beside encrypted backups. */
        NO_ENCRYPT,
        /** It stands in for the earlier backups of its series, however it differs from them. */
        SUPERSEDE
    }

    private static final int MAX_RECIPIENTS = 20;

    public RepositorySettings {
        recipients = recipients.stream().distinct().toList();
        identities = List.copyOf(identities);
        consents = Set.copyOf(consents);
        if (recipients.size() > MAX_RECIPIENTS) {
            throw Failure.usage(
                    "There are %d recipients.".formatted(recipients.size()),
                    "Give at most %d.".formatted(MAX_RECIPIENTS));
        }
    }

    public static RepositorySettings of(String location) {
        return of(StorageSettings.of(location));
    }

    public static RepositorySettings of(StorageSettings storage) {
        return new RepositorySettings(
                storage, TransferSettings.DEFAULTS, Compression.DEFAULT, List.of(), List.of(), Set.of());
    }

    public RepositorySettings withTransfer(TransferSettings value) {
        return new RepositorySettings(storage, value, compression, recipients, identities, consents);
    }

    public RepositorySettings withCompression(Compression value) {
        return new RepositorySettings(storage, transfer, value, recipients, identities, consents);
    }

    public RepositorySettings withRecipients(List<Recipient> value) {
        return new RepositorySettings(storage, transfer, compression, value, identities, consents);
    }

    public RepositorySettings withIdentities(List<Identity> value) {
        return new RepositorySettings(storage, transfer, compression, recipients, value, consents);
    }

    public RepositorySettings with(Consent consent, boolean given) {
        Set<Consent> all = new HashSet<>(consents);
        if (given) {
            all.add(consent);
        }
        return new RepositorySettings(storage, transfer, compression, recipients, identities, all);
    }
}
