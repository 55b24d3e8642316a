package dev.lifeboat.core.operations;

import dev.lifeboat.core.binlog.archive.BinlogArchive;
import dev.lifeboat.core.binlog.archive.LogSpan;
import dev.lifeboat.core.binlog.archive.Segment;
import dev.lifeboat.core.binlog.archive.TimeRange;
import dev.lifeboat.core.export.OutputFolder;
import dev.lifeboat.core.io.IoErrors;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.core.repository.Unsealer;
import dev.lifeboat.core.transfer.Download;
import dev.lifeboat.core.transfer.Fetched;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;

/** Writes archived binary logs as the files that the server had. */
public final class FetchBinlogs {
    public record Options(RepositorySettings repository, TimeRange range, Path output) {}

    /** {@code files} are in order. Where several logs reach into the range, each name starts with its log's. */
    public record Result(Path output, List<String> files, long bytes) {}

    private FetchBinlogs() {}

    public static Result run(Options options, Job job) {
        try (Repository repository = Repository.open(options.repository(), job)) {
            List<LogSpan> spans = BinlogArchive.read(repository).requireHistories().stream()
                    .flatMap(history -> LogSpan.of(history, options.range(), job).stream())
                    .toList();
            if (spans.isEmpty()) {
                throw Failure.refused(
                        Subject.STORAGE,
                        "No archived binary log reaches into that time.",
                        "`lifeboat list` shows how far the archive goes.");
            }
            boolean several = spans.stream().map(LogSpan::history).distinct().count() > 1;
            try (OutputFolder folder = OutputFolder.create(options.output())) {
                job.phase("Fetching binary logs", 0);
                for (LogSpan span : spans) {
                    for (List<Segment> file : span.files(repository)) {
                        String name =
                                span.history().fileName(file.get(0).extent().file());
                        folder.write(
                                several ? span.history().id() + "." + name : name,
                                out -> copy(repository, file, out, job));
                    }
                }
                folder.commit();
                return new Result(options.output(), folder.files(), folder.bytes());
            } catch (IOException e) {
                throw Failure.failed(
                                Subject.DISK,
                                "Could not write to %s: %s.".formatted(options.output(), IoErrors.reason(e)),
                                "Check its free space and permissions.")
                        .because(e);
            }
        }
    }

    private static void copy(Repository repository, List<Segment> file, OutputStream out, Job job) throws IOException {
        Unsealer unsealer = repository.unsealer();
        long written = 0;
        try (Download<Segment> download =
                repository.transfer().download(file, segment -> segment.fetch(repository, unsealer))) {
            for (Fetched<Segment> next = download.next(); next != null; next = download.next()) {
                try (Fetched<Segment> fetched = next;
                        InputStream events = fetched.bytes().open()) {
                    events.skipNBytes(written - fetched.item().extent().start()); // Segments may overlap.
                    long copied = events.transferTo(out);
                    written += copied;
                    job.advance(copied);
                }
            }
        }
    }
}
