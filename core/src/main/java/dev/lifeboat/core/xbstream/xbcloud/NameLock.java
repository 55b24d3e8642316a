package dev.lifeboat.core.xbstream.xbcloud;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.storage.ObjectInfo;
import dev.lifeboat.core.transfer.Transfer;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An empty object that reserves a backup's name for one upload. Each upload writes its own and then lists, and only one
 * that finds itself alone goes on. That needs neither conditional writes nor the right to read.
 */
final class NameLock {
    private static final String PREFIX = "/_lifeboat-upload-";
    private static final Pattern KEY = Pattern.compile("(?s)(.+)" + PREFIX + "\\p{XDigit}{32}");
    private static final Duration PAUSE = Duration.ofMillis(250);
    private static final int MOST_PAUSES = 20;

    private final String key;

    private NameLock(String key) {
        this.key = key;
    }

    /** Fails if the name holds anything, or another upload gets it. */
    static NameLock acquire(Transfer transfer, String name, Job job) {
        NameLock lock =
                new NameLock(name + PREFIX + UUID.randomUUID().toString().replace("-", ""));
        try {
            transfer.put(lock.key, new byte[0]);
            for (int pauses = 0; pauses < MOST_PAUSES; pauses++) {
                List<String> others = transfer.list(name + "/").stream()
                        .map(ObjectInfo::key)
                        .filter(key -> !key.equals(lock.key))
                        .toList();
                if (others.isEmpty()) {
                    return lock;
                }
                // Of uploads that start together, the one with the lowest key waits for the rest to withdraw.
                if (others.stream().anyMatch(key -> nameLockedBy(key).isEmpty() || key.compareTo(lock.key) < 0)) {
                    break;
                }
                job.sleep(PAUSE);
            }
            throw XbcloudWriter.nameIsTaken(name);
        } catch (Failure failure) {
            lock.release(transfer, job);
            throw failure;
        }
    }

    /** Empty unless the key is a lock's. */
    static Optional<String> nameLockedBy(String key) {
        Matcher lock = KEY.matcher(key);
        return lock.matches() ? Optional.of(lock.group(1)) : Optional.empty();
    }

    /** False once the backup has been deleted, after which the name may be another upload's. */
    boolean isHeld(Transfer transfer) {
        return transfer.find(key).isPresent();
    }

    /** An account that may not delete leaves the object behind, which harms no reader. */
    void release(Transfer transfer, Job job) {
        try {
            transfer.forCleanUp().delete(key);
        } catch (Failure failure) {
            job.note("%s It stays until `xbcloud delete` removes it.".formatted(failure.problem()));
        }
    }
}
