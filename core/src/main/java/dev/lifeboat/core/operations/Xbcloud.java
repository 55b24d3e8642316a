package dev.lifeboat.core.operations;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.repository.Layout;
import dev.lifeboat.core.storage.Keys;
import dev.lifeboat.core.storage.ObjectInfo;
import dev.lifeboat.core.storage.StorageException;
import dev.lifeboat.core.storage.StorageSettings;
import dev.lifeboat.core.transfer.Stored;
import dev.lifeboat.core.transfer.Transfer;
import dev.lifeboat.core.transfer.TransferSettings;
import dev.lifeboat.core.xbstream.xbcloud.XbcloudBackup;
import dev.lifeboat.core.xbstream.xbcloud.XbcloudWriter;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.Consumer;

/** The verbs of Percona's xbcloud. Notes and problems are worded as its log lines are, since scripts look for them. */
public final class Xbcloud {
    /**
     * What a verb works on.
     *
     * @param name the backup, which may hold slashes
     * @param files for get and delete, exact paths in the stream; none means all
     */
    public record Options(StorageSettings storage, TransferSettings transfer, String name, List<String> files) {
        public Options {
            files = List.copyOf(files);
            if (!Keys.isValid(name)) {
                throw Failure.usage(
                        "'%s' is not a backup name.".formatted(name),
                        "Leave no empty, '.' or '..' part between its slashes.");
            }
        }
    }

    /** Under a minute: nothing is lost yet, and a mistyped endpoint should not take a quarter of an hour to show. */
    private static final int PROBE_RETRIES = 8;

    private Xbcloud() {}

    /** Cancelling closes the stream, to end a read that is waiting. */
    public static void put(Options options, InputStream stream, Job job) {
        Job.Subscription unblock = job.onCancel(() -> close(stream));
        try (unblock;
                Transfer transfer = Transfer.open(options.storage(), options.transfer(), job)) {
            if (!probe(transfer, options.name(), true, job).isEmpty()) {
                throw XbcloudWriter.nameIsTaken(options.name());
            }
            Consumer<Stored> log =
                    object -> job.note("[0] successfully uploaded chunk: " + object.key() + ", size: " + object.size());
            new XbcloudWriter(transfer, options.name(), log, job).write(stream);
        }
    }

    public static void get(Options options, OutputStream stream, Job job) {
        try (Transfer transfer = Transfer.open(options.storage(), options.transfer(), job)) {
            XbcloudBackup.of(transfer, options.name(), probe(transfer, options.name(), false, job))
                    .orElseThrow(() -> notFound("Download failed. Cannot list %s.", "get", transfer, options.name()))
                    .read(
                            options.files(),
                            stream,
                            object -> job.note("[0] Download successfull " + object.key() + ", size " + object.size()));
        } catch (IOException e) {
            throw Get.cannotWrite(e);
        }
    }

    public static void delete(Options options, Job job) {
        try (Transfer transfer = Transfer.open(options.storage(), options.transfer(), job)) {
            String name = options.name();
            int deleted = XbcloudBackup.delete(transfer, name, probe(transfer, name, false, job), options.files(), job);
            if (deleted == 0) {
                throw notFound("error: backup named %s doesn't exists!", "delete", transfer, name);
            }
            job.note("Deleted %s.".formatted(Units.count(deleted, "object")));
        }
    }

    private static Failure notFound(String problem, String verb, Transfer transfer, String name) {
        boolean ours = transfer.find(Layout.manifest(name)).isPresent();
        int slash = name.lastIndexOf('/');
        return Failure.failed(
                Subject.STORAGE,
                problem.formatted(name),
                ours
                        ? "It is in Lifeboat's own format. Use `lifeboat %s -r %s %s`."
                                .formatted(
                                        verb,
                                        transfer.location().describe(name.substring(0, slash + 1)),
                                        name.substring(slash + 1))
                        : "Check the bucket and the backup's name.");
    }

    /** Lists the backup, which also shows whether endpoint and credentials are right. */
    private static List<ObjectInfo> probe(Transfer transfer, String name, boolean createBucket, Job job) {
        List<ObjectInfo> objects = List.of();
        try {
            objects = transfer.withRetriesAtMost(PROBE_RETRIES).list(name + "/");
        } catch (Failure failure) {
            if (createBucket && StorageException.caused(failure, StorageException.Kind.NO_BUCKET)) {
                transfer.createContainer();
            } else {
                job.checkCancelled();
                job.note("Probe failed. Please check your credentials and endpoint settings.");
                throw failure;
            }
        }
        job.note("Successfully connected.");
        return objects;
    }

    private static void close(InputStream stream) {
        try {
            stream.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
