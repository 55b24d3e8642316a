package dev.lifeboat.core.physical.tool;

import dev.lifeboat.core.io.ChildProcess;
import dev.lifeboat.core.io.PrivateFolder;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.job.Workers;
import dev.lifeboat.core.physical.Descriptions;
import dev.lifeboat.core.physical.Intake;
import dev.lifeboat.core.physical.PhysicalMethod;
import dev.lifeboat.core.physical.SourceServer;
import dev.lifeboat.core.physical.SourceWatch;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.vendor.ClientOptionFile;
import dev.lifeboat.core.xbstream.BackupInfo;
import dev.lifeboat.core.xbstream.StreamContents;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One run of the backup program, with its stream going into a backup. */
final class ToolCapture implements PhysicalMethod.Capture {
    private final BackupTool tool;
    private final SourceServer source;
    private final PhysicalMethod.Request request;
    private final SourceTables tables;
    private final Job job;

    ToolCapture(BackupTool tool, SourceServer source, PhysicalMethod.Request request, Job job) {
        if (request.programOptions().stream().anyMatch(option -> option.matches("(?s)--(loose[-_])?encrypt(=.*)?"))) {
            throw Failure.usage(
                    "A backup that the backup program has encrypted can be neither checked nor restored by Lifeboat.",
                    "Leave out %s=--encrypt, and encrypt with %s.".formatted(Option.BACKUP_OPTION, Option.RECIPIENT));
        }
        Set<String> servers = Server.allAt(request.settings(), job).keySet();
        if (servers.size() > 1) {
            throw Failure.refused(
                    Subject.SERVER,
                    "%s leads to several servers (%s), so the backup program could lock one and copy the files of another."
                            .formatted(request.settings().address(), String.join(", ", servers)),
                    "Connect to the server on this machine directly, as with %s.".formatted(Option.SOCKET));
        }
        request.lockWait()
                .ifPresent(unused -> job.warn("%s has no effect on %s, which takes its own locks."
                        .formatted(Option.LOCK_WAIT, tool.program().getFileName())));
        this.tool = tool;
        this.source = source;
        this.request = request;
        this.tables = new SourceTables(source, request.settings(), job);
        this.job = job;
    }

    @Override
    public Optional<String> obstacleToIncrement(Manifest parent) {
        return tables.obstacleToIncrement(parent);
    }

    @Override
    public Manifest.@Nullable Marks marks() {
        return tables.marks();
    }

    @Override
    public BackupInfo run(OptionalLong fromLsn, Intake intake) {
        SourceWatch watch = new SourceWatch(request.settings(), request.maxDuration());
        try (PrivateFolder scratch = PrivateFolder.create();
                Workers workers = new Workers("capture", job)) {
            workers.start(() -> watch.watch(tables::follow, job));
            workers.start(() -> {
                try (ChildProcess program = start(scratch.path(), fromLsn, workers)) {
                    intake.copy(
                            watch.observe(program.output()),
                            () -> BackupTool.awaitCompletion(program, "Put right what it reports."));
                }
                watch.stop();
            });
            workers.join();
        }
        BackupInfo info =
                intake.finish(Optional.of(tables)).map(StreamContents::info).orElse(BackupInfo.parse(Map.of()));
        long from = Descriptions.lsns(info).from();
        if (from != fromLsn.orElse(0)) {
            throw Failure.damaged(
                    Subject.SERVER,
                    "The backup starts at LSN %d instead of %d.".formatted(from, fromLsn.orElse(0)),
                    "Pass no --incremental option of your own to the backup program.");
        }
        source.requireSourceOf(info, request.settings(), job);
        return info;
    }

    /** Once the program writes, it has read the password, which then need not lie on disk for hours. */
    private ChildProcess start(Path scratch, OptionalLong fromLsn, Workers workers) {
        try (ClientOptionFile login =
                ClientOptionFile.write(request.settings(), tool.version().flavour())) {
            ChildProcess program = ChildProcess.producing(
                    tool.backup(login.argument(), scratch, request.threads(), fromLsn, request.programOptions(), job),
                    job);
            workers.onAbort(program::kill);
            try {
                InputStream output = program.output();
                output.mark(1);
                output.read();
                output.reset();
            } catch (IOException e) {
                program.close();
                job.checkCancelled();
                throw program.failure("could not be read from", "Try again.").because(e);
            }
            return program;
        }
    }
}
