package dev.lifeboat.core.operations;

import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.logical.LogicalBackup;
import dev.lifeboat.core.physical.ChunkedStream;
import dev.lifeboat.core.physical.StoredStream;
import dev.lifeboat.core.physical.XbcloudBackups;
import dev.lifeboat.core.repository.BackupReader;
import dev.lifeboat.core.repository.EventLog;
import dev.lifeboat.core.repository.Lineage;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.Presence;
import dev.lifeboat.core.repository.Proofs;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.core.transfer.Download;
import dev.lifeboat.core.transfer.Fetched;
import dev.lifeboat.core.xbstream.StreamFile;
import dev.lifeboat.core.xbstream.xbcloud.XbcloudBackup;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Reads every object of a backup and reports all the damage. Without a key it checks the stored bytes alone. */
public final class Verify {
    public record Options(RepositorySettings repository, String name, Optional<String> series) {}

    /**
     * What was checked and found.
     *
     * @param decoded whether the objects were also decrypted and expanded, and an xbstream's frames checked
     * @param damage one sentence for each fault, which names the object
     */
    public record Result(String name, long objects, long storedBytes, boolean decoded, List<String> damage) {
        /** The failure that the damage amounts to. */
        public Optional<Failure> verdict() {
            return damage.stream()
                    .findFirst()
                    .map(first -> Failure.damaged(
                            Subject.STORAGE,
                            "Backup %s is damaged (%s). %s".formatted(name, Units.count(damage.size(), "fault"), first),
                            "Use another backup, or a copy in another repository."));
        }
    }

    private final Job job;
    private final Set<String> damage = new LinkedHashSet<>();

    private Verify(Job job) {
        this.job = job;
    }

    public static Result run(Options options, Job job) {
        try (Repository repository = Repository.open(options.repository(), job)) {
            Optional<XbcloudBackup> foreign =
                    new XbcloudBackups(repository, job).resolve(options.name(), options.series());
            if (foreign.isPresent()) {
                return xbcloud(foreign.get(), job);
            }
            return new Verify(job)
                    .backup(
                            repository,
                            repository.resolve(options.name(), options.series().orElse(null)));
        }
    }

    private static Result xbcloud(XbcloudBackup backup, Job job) {
        long size = backup.storedBytes(List.of());
        job.phase("Verifying " + backup.name(), size);
        List<String> damage = backup.verify(object -> job.advance(object.size())).stream()
                .map(XbcloudBackup.Fault::problem)
                .toList();
        XbcloudBackups.nameIfWithoutSidecar(backup, job);
        return new Result(backup.name(), backup.objects().size(), size, true, damage);
    }

    private Result backup(Repository repository, Manifest backup) {
        boolean decode =
                !backup.encrypted() || !repository.settings().identities().isEmpty();
        repository.hold(backup);
        BackupReader reader = decode ? repository.read(backup) : repository.readStored(backup);
        if (decode && backup.stream() != null) {
            job.phase("Verifying " + backup.name(), backup.rawBytes());
            attempt(() -> stream(new ChunkedStream(reader, job)));
        }
        // A stream stops at its first fault, so the objects are gone through one by one to find the rest.
        if (!decode || backup.stream() == null || !damage.isEmpty()) {
            job.phase("Verifying the objects of " + backup.name(), backup.wholeBytes());
            objects(reader, decode);
        }
        for (int piece = 1; piece <= reader.indexPieces(); piece++) {
            int number = piece;
            attempt(() -> reader.checkIndexPiece(number));
        }
        if (decode && backup.kind() == Manifest.Kind.LOGICAL && damage.isEmpty()) {
            attempt(() -> {
                LogicalBackup logical = LogicalBackup.open(repository, backup);
                logical.require(logical.select(Selection.all()));
            });
        }
        Lineage lineage = new Lineage(backup.isIncrement() ? repository.list() : List.of());
        if (backup.isIncrement()) {
            // The ancestors of a physical one are not read, but it is of no use if they are not all there.
            Presence.damage(repository, lineage, backup)
                    .filter(fault -> backup.reuse() == null || damage.isEmpty())
                    .ifPresent(fault -> damage.add(fault.problem()));
        }
        if (!damage.isEmpty()) {
            record(
                    repository,
                    backup,
                    EventLog.DAMAGED,
                    "The damage could not be recorded in the repository, so make the next backup a full one.");
        } else if (Proofs.objectionOfVerify(repository.events(), lineage.chain(backup))
                .isPresent()) {
            record(
                    repository,
                    backup,
                    EventLog.SOUND,
                    "This could not be recorded in the repository, where the backup still counts as damaged.");
        }
        return new Result(backup.name(), backup.objects(), backup.wholeBytes(), decode, List.copyOf(damage));
    }

    /** For {@code check}, {@code prune} and the next increment, which read no data themselves. */
    private void record(Repository repository, Manifest backup, String type, String ifRefused) {
        try {
            repository.events().append(backup, type, Map.of());
        } catch (Failure failure) {
            if (failure.kind() != Failure.Kind.FAILED) {
                throw failure;
            }
            job.note(ifRefused);
        }
    }

    private static void stream(StoredStream stream) {
        if (stream.isXbstream()) {
            Set<String> found = stream.readFrames(Set.of(), frame -> {}).files().stream()
                    .map(StreamFile::path)
                    .collect(Collectors.toSet());
            if (!found.equals(stream.files().keySet())) {
                throw Failure.damaged(Subject.STORAGE, "The index does not list the files that the stream holds.", "");
            }
            return;
        }
        try {
            stream.read(Set.of(), OutputStream.nullOutputStream());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void objects(BackupReader reader, boolean decode) {
        try (Download<String> download =
                decode ? reader.tryDecoding(reader.paths()) : reader.downloadStored(reader.paths())) {
            for (Fetched<String> next = download.next(); next != null; next = download.next()) {
                try (Fetched<String> object = next) {
                    object.damage().ifPresent(fault -> damage.add(fault.problem()));
                    job.advance(reader.storedSize(object.item()));
                }
            }
        }
    }

    private void attempt(Runnable check) {
        try {
            check.run();
        } catch (Failure failure) {
            if (failure.kind() != Failure.Kind.DAMAGED) {
                throw failure;
            }
            damage.add(failure.problem());
        }
    }
}
