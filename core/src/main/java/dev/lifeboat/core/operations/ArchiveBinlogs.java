package dev.lifeboat.core.operations;

import dev.lifeboat.core.binlog.archive.Archiver;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.ServerSettings;
import dev.lifeboat.core.server.SqlError;
import java.time.Duration;

/** Ships a server's binary logs to a repository, once or for as long as the job lasts. */
public final class ArchiveBinlogs {
    public static final Duration DEFAULT_INTERVAL = Duration.ofSeconds(20);

    /** An idle server is recorded as up to date at every so many looks, rather than at each. */
    private static final int LOOKS_PER_RECORD = 3;

    /** How long a single run waits for another archiver. Under cron's five minutes, so that runs do not pile up. */
    private static final Duration PATIENCE = Duration.ofMinutes(3);

    /**
     * What to archive, and where to.
     *
     * @param interval the pause between two looks at the log, when following it
     */
    public record Options(ServerSettings server, RepositorySettings repository, boolean follow, Duration interval) {
        public Options {
            if (interval.compareTo(Duration.ofMillis(100)) < 0 || interval.compareTo(Duration.ofDays(1)) > 0) {
                throw Failure.usage(
                        "Cannot look at the log every %s.".formatted(Units.duration(interval)),
                        "Give an %s from 100ms to 1d.".formatted(Option.INTERVAL));
            }
        }
    }

    private final Options options;
    private final Repository repository;
    private final Runnable upToDate;
    private final Job job;
    private boolean hasShipped;

    private ArchiveBinlogs(Options options, Repository repository, Runnable upToDate, Job job) {
        this.upToDate = upToDate;
        this.options = options;
        this.repository = repository;
        this.job = job;
    }

    /** When following, it ends only by cancellation or by a failure that waiting cannot cure. */
    public static Archiver.Shipped run(Options options, Job job) {
        return run(options, () -> {}, job);
    }

    /** When following, {@code upToDate} runs after the first look at the log, and after each that is recorded. */
    public static Archiver.Shipped run(Options options, Runnable upToDate, Job job) {
        try (Repository repository = Repository.open(options.repository(), job)) {
            repository.requireEncryptionAsBefore();
            job.phase("Archiving binary logs", 0);
            return new ArchiveBinlogs(options, repository, upToDate, job).outlastOutages();
        }
    }

    private Archiver.Shipped outlastOutages() {
        while (true) {
            try {
                return archive();
            } catch (Failure | SqlError e) {
                Failure failure = Failure.of(e);
                // After a broken connection, the lock that refuses us may be that connection's own.
                boolean passing = failure.kind() == Failure.Kind.UNREACHABLE || failure.kind() == Failure.Kind.REFUSED;
                if (!hasShipped || !passing) {
                    throw failure;
                }
                job.warn("Archiving is held up, and goes on in %s: %s"
                        .formatted(Units.duration(options.interval()), failure.problem()));
                job.sleep(options.interval());
            }
        }
    }

    private Archiver.Shipped archive() {
        // After a failover the address leads to another server, whose log is archived under its own identity.
        try (Server server = Server.connect(options.server().pinnedAnew(), job)) {
            if (!options.follow()) {
                return Archiver.catchUp(server, repository, PATIENCE, job);
            }
            Archiver archiver = new Archiver(server, repository, options.interval(), job);
            archiver.ship(true);
            hasShipped = true;
            for (long look = 1; ; look++) {
                if (look % LOOKS_PER_RECORD == 1) {
                    upToDate.run();
                }
                job.sleep(options.interval());
                archiver.ship(look % LOOKS_PER_RECORD == 0);
            }
        }
    }
}
