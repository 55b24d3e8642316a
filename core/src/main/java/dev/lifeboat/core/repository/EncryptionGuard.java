package dev.lifeboat.core.repository;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.transfer.Transfer;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;

/** Keeps a forgotten recipient from putting rows in the clear beside encrypted ones. */
final class EncryptionGuard {
    private EncryptionGuard() {}

    /** It never suggests the recipients that it finds: whoever can write to the repository could have added theirs. */
    static void check(RepositorySettings settings, Supplier<List<BackupEntry>> listing, Transfer transfer) {
        if (!settings.recipients().isEmpty() || settings.consents().contains(RepositorySettings.Consent.NO_ENCRYPT)) {
            return;
        }
        boolean backups = BackupEntry.manifests(listing.get()).stream().anyMatch(Manifest::encrypted);
        if (backups || archivesEncryptedLogs(transfer)) {
            throw Failure.refused(
                    Subject.INPUT,
                    "%s holds encrypted %s, and no recipient was given, so the rows would be stored in the clear."
                            .formatted(transfer.location(), backups ? "backups" : "binary logs"),
                    "Give %s your public key, or %s if that is what you want."
                            .formatted(Option.RECIPIENT, Option.NO_ENCRYPT));
        }
    }

    /** By each server's newest file, since an archive can have a great many objects. */
    private static boolean archivesEncryptedLogs(Transfer transfer) {
        return transfer.listShallow(Layout.BINLOGS).folders().stream()
                .flatMap(history ->
                        transfer.listShallow(history).folders().stream().max(Comparator.naturalOrder()).stream())
                .flatMap(file -> transfer.list(file).stream())
                .anyMatch(segment -> segment.key().endsWith(Sealer.AGE));
    }
}
