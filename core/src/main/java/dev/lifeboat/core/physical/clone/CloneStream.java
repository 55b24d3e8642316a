package dev.lifeboat.core.physical.clone;

import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.server.ServerVersion;
import dev.lifeboat.core.xbstream.FrameSource;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A donor's copy as an xbstream that extracts to a directory on which the server starts. The donor sends every file,
 * then the pages that were flushed meanwhile, then the redo log since. So no file can end before the last has come.
 */
final class CloneStream extends FrameSource {
    /** Gives the place in the binary log of the moment that the donor fixes while {@code fixMoment} runs. */
    interface PositionReader {
        Manifest.@Nullable Binlog around(Runnable fixMoment);
    }

    private final Donor donor;
    private final ClonedFiles files;
    private final ServerVersion version;
    private final Map<String, String> serverOptions;
    private final PositionReader position;
    private final Job job;
    private Manifest.@Nullable Binlog binlog;
    private int stage = 1;

    CloneStream(
            Donor donor,
            ClonedFiles files,
            ServerVersion version,
            Map<String, String> serverOptions,
            PositionReader position,
            Job job) {
        this.donor = donor;
        this.files = files;
        this.version = version;
        this.serverOptions = serverOptions;
        this.position = position;
        this.job = job;
        // An xbstream has no folders, and the server does not start without this one.
        file("mysql/.keep", "");
    }

    @Override
    protected boolean addFrames() {
        if (stage == Descriptor.DONE) {
            return false;
        }
        Descriptor next = donor.next();
        if (next instanceof Descriptor.Data data && data.stage() == stage) {
            write(files.target(data), data.offset(), donor.bytesOf(data));
        } else if (next instanceof Descriptor.File file) {
            files.announce(file, stage);
        } else if (next instanceof Descriptor.State state && !state.start() && state.stage() == stage) {
            endStage(state);
        } else {
            throw Donor.unexpected("%s in stage %d".formatted(next, stage));
        }
        return true;
    }

    private void endStage(Descriptor.State end) {
        if (stage == Descriptor.FILE_COPY) {
            files.requireCopied();
        }
        if (stage == Descriptor.PAGE_COPY) {
            // The copy is of the moment between these two stages. Nothing waits for the storage while commits do.
            binlog = position.around(() -> startNextStage(end));
        } else {
            startNextStage(end);
        }
        if (stage == Descriptor.DONE) {
            donor.finish();
            files.all().forEach(this::close);
            addClosingFiles();
        }
    }

    private void startNextStage(Descriptor.State end) {
        donor.acknowledge(end);
        Descriptor next = donor.next();
        if (!(next instanceof Descriptor.State state && state.start() && state.stage() == stage + 1)) {
            throw Donor.unexpected("%s after stage %d".formatted(next, stage));
        }
        stage++;
        job.addWork(stage == Descriptor.DONE ? 0 : state.expectedBytes());
    }

    private void write(ClonedFiles.Entry file, long offset, ByteBuffer bytes) {
        if (offset != file.position) {
            seek(file.path, offset);
        }
        data(file.path, offset, bytes);
        file.position = offset + bytes.remaining();
        file.length = Math.max(file.length, file.position);
    }

    private void close(ClonedFiles.Entry file) {
        if (file.length < file.finalSize()) {
            write(file, file.finalSize() - 1, ByteBuffer.allocate(1));
        }
        end(file.path);
    }

    /** The vendors' names, because runbooks look for the position there, and a stream is whole only with them. */
    private void addClosingFiles() {
        // These have the first start make the files of log, MyISAM and CSV tables, and the folders of empty schemas.
        file("#clone/#status_fix", "");
        file("#clone/#replace_files", "");
        file(
                "backup-my.cnf",
                "[mysqld]\n"
                        + serverOptions.entrySet().stream()
                                .map(option -> option.getKey() + "=" + option.getValue() + "\n")
                                .collect(Collectors.joining()));
        if (binlog != null) {
            file("xtrabackup_binlog_info", "%s\t%d\t%s\n".formatted(binlog.file(), binlog.position(), binlog.gtids()));
        }
        // No increment starts at LSN 0, so none can take this backup for its parent.
        file("xtrabackup_checkpoints", "backup_type = clone\nfrom_lsn = 0\nto_lsn = 0\n");
        file(
                "xtrabackup_info",
                "tool_name = %1$s\ntool_version = %2$s\nserver_version = %2$s\n"
                        .formatted(Manifest.Physical.CLONE, version.text()));
        file("xtrabackup_tablespaces", "{\"version\":3,\"external_tablespaces\":[]}\n");
    }
}
