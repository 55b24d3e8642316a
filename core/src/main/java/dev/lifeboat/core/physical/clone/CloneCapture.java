package dev.lifeboat.core.physical.clone;

import dev.lifeboat.core.dump.CommitPause;
import dev.lifeboat.core.dump.DumpOptions;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.job.Workers;
import dev.lifeboat.core.physical.Intake;
import dev.lifeboat.core.physical.PhysicalMethod;
import dev.lifeboat.core.physical.SourceWatch;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.xbstream.BackupInfo;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One clone of a server, with its stream going into a backup. */
final class CloneCapture implements PhysicalMethod.Capture {
    private final PhysicalMethod.Request request;
    private final Duration lockWait;
    private final Job job;

    CloneCapture(PhysicalMethod.Request request, Job job) {
        this.request = request;
        this.lockWait = request.lockWait().orElse(DumpOptions.DEFAULT_LOCK_WAIT);
        this.job = job;
    }

    @Override
    public BackupInfo run(OptionalLong fromLsn, Intake intake) {
        SourceWatch watch = new SourceWatch(request.settings(), request.maxDuration());
        try (Server server = Server.connect(request.settings(), job);
                BackupLock lock = new BackupLock(server, lockWait)) {
            DonorTables tables = new DonorTables(lock.session());
            Map<String, String> options = serverOptions(lock.session());
            boolean logsBinary = lock.session().number("SELECT @@log_bin") != 0;
            ClonedFiles files = new ClonedFiles(server.version());
            try (Donor donor = new Donor(server);
                    Workers workers = new Workers("clone", job)) {
                workers.onAbort(lock::abort);
                workers.onAbort(donor::abort);
                donor.start();
                CloneStream stream = new CloneStream(
                        donor,
                        files,
                        server.version(),
                        options,
                        fixMoment -> position(fixMoment, logsBinary, server),
                        job);
                workers.start(() -> watch.watch(lock::renew, job));
                workers.start(() -> {
                    intake.copy(watch.observe(stream), lock::renew);
                    watch.stop();
                });
                workers.join();
            }
            tables.compareWith(files, job);
        }
        return intake.finish().orElseThrow().info();
    }

    private Manifest.@Nullable Binlog position(Runnable fixMoment, boolean logsBinary, Server server) {
        if (!logsBinary) {
            fixMoment.run();
            return null;
        }
        CommitPause.Result pause = CommitPause.around(fixMoment, server, lockWait, job);
        job.note("Commits were paused for %d ms.".formatted(pause.paused().toMillis()));
        if (pause.binlog() == null) {
            job.omit(
                    "binary log position",
                    "the data is whole, but %s cannot start from this backup: %s"
                            .formatted(Option.UNTIL, pause.obstacle()));
        }
        return pause.binlog();
    }

    /** Those without which no server opens the files. */
    private static Map<String, String> serverOptions(Session session) {
        Map<String, String> options = new TreeMap<>();
        for (String name : List.of("innodb_page_size", "innodb_data_file_path", "lower_case_table_names")) {
            // A folder would lead the restored server to the source's own system tablespace.
            options.put(name, session.text("SELECT @@" + name).replaceAll("[^;]*[/\\\\]", ""));
        }
        return options;
    }
}
