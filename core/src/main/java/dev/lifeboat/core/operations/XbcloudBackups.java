package dev.lifeboat.core.operations;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.physical.Descriptions;
import dev.lifeboat.core.physical.StoredStream;
import dev.lifeboat.core.physical.XbcloudStream;
import dev.lifeboat.core.repository.BackupEntry;
import dev.lifeboat.core.repository.Layout;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.storage.Keys;
import dev.lifeboat.core.transfer.Transfer;
import dev.lifeboat.core.xbcloud.XbcloudBackup;
import dev.lifeboat.core.xbstream.BackupInfo;
import dev.lifeboat.core.xbstream.StreamContents;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The backups in a repository that xbcloud wrote. They have no manifest, and make up a series of their own. */
record XbcloudBackups(Repository repository, Job job) {
    static final String SERIES = "xbcloud";

    private static final Pattern FRAME = Pattern.compile("(?s).*\\.\\d{20}");

    /** Those directly under the repository's location, oldest first. */
    List<XbcloudBackup> list(List<BackupEntry> ours) {
        Set<String> taken = ours.stream().map(BackupEntry::name).collect(Collectors.toSet());
        Transfer transfer = repository.transfer();
        return transfer.listShallow("").folders().stream()
                .map(folder -> folder.substring(0, folder.length() - 1))
                .filter(name -> !name.startsWith("_") && !taken.contains(name))
                .flatMap(name -> named(name).stream())
                .sorted(Comparator.comparing(XbcloudBackup::finished))
                .toList();
    }

    /** Empty where the name means one of our own backups, or nothing. {@code latest} prefers our own. */
    Optional<XbcloudBackup> resolve(String name, Optional<String> series) {
        if (!name.equals(Layout.LATEST)) {
            boolean ours = Layout.isName(name) && repository.find(name).isPresent();
            return ours || !Keys.isValid(name) ? Optional.empty() : named(name);
        }
        if (series.isPresent() && !series.get().equals(SERIES)) {
            return Optional.empty();
        }
        List<BackupEntry> ours = repository.list();
        if (series.isEmpty() && !ours.isEmpty()) {
            return Optional.empty();
        }
        return list(ours).stream().filter(XbcloudBackups::isWholeBackup).reduce((older, newer) -> newer);
    }

    /** Nothing but the LSNs says what an increment builds on, so its parent is the newest that ends where it starts. */
    List<StoredStream> chain(XbcloudBackup last) {
        Deque<StoredStream> chain = new ArrayDeque<>(List.of(new XbcloudStream(last, job)));
        chain.getFirst().requireWhole();
        long from = Descriptions.lsns(chain.getFirst().info()).from();
        Deque<XbcloudBackup> candidates = new ArrayDeque<>(from == 0 ? List.of() : list(repository.list()));
        while (from > 0) {
            XbcloudBackup candidate = candidates.pollLast();
            if (candidate == null) {
                throw Failure.damaged(
                        "Increment %s starts at LSN %d, where no complete backup beside it ends."
                                .formatted(chain.getFirst().name(), from),
                        "Give --repo the prefix that holds the whole chain.");
            }
            if (isWholeBackup(candidate) && !candidate.name().equals(last.name())) {
                StoredStream stream = new XbcloudStream(candidate, job);
                BackupInfo.Lsns lsns = Descriptions.lsns(stream.info());
                if (lsns.to() == from) {
                    chain.addFirst(stream);
                    from = lsns.from();
                }
            }
        }
        return List.copyOf(chain);
    }

    static boolean isPhysical(XbcloudBackup backup) {
        return backup.paths().stream().anyMatch(path -> path.matches("(xtrabackup|mariadb_backup)_checkpoints"))
                || !StreamContents.missingClosingFiles(backup.paths()).isEmpty();
    }

    private static boolean isWholeBackup(XbcloudBackup backup) {
        return backup.isComplete() && isPhysical(backup);
    }

    /** A shallow look comes first, so that somebody else's large folder is not listed in full. */
    private Optional<XbcloudBackup> named(String name) {
        boolean hasFrames = repository.transfer().listShallow(name + "/").objects().stream()
                .anyMatch(object -> FRAME.matcher(object.key()).matches());
        return hasFrames ? XbcloudBackup.find(repository.transfer(), name) : Optional.empty();
    }
}
