package dev.lifeboat.core.physical;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.logical.DataSample;
import dev.lifeboat.core.repository.BackupWriter;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.StreamWriter;
import dev.lifeboat.core.server.environment.ServerEnvironment;
import dev.lifeboat.core.source.script.DumpEnding;
import dev.lifeboat.core.storage.Payload;
import dev.lifeboat.core.xbstream.FrameReader;
import dev.lifeboat.core.xbstream.Members;
import dev.lifeboat.core.xbstream.StreamChecker;
import dev.lifeboat.core.xbstream.StreamContents;
import dev.lifeboat.core.xbstream.StreamFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** Stores a stream in a backup and, if it is an xbstream, checks and indexes it as it passes. */
public final class Intake {
    /** The server that a stream is of, for holding the one against the other. */
    public interface Source {
        /** The tables that the finished stream lacks or may hold wrongly, each with the reason. */
        Map<String, String> unsoundIn(StreamContents stream);

        /** How large the files are now of which an increment holds only pages. */
        Map<String, Long> tablespaceBytes(StreamContents stream);
    }

    /** Every piece of a stream's index is read as a {@link FileIndex}, so this one lists no files. */
    private record EnvironmentPiece(List<StreamFile> files, ServerEnvironment environment) {}

    private static final int SNIFF_BYTES = 600;
    /** gzip, zstd, xz, lz4, bzip2 and age. */
    private static final Pattern PACKED =
            Pattern.compile("1f8b08|28b52ffd|fd377a585a00|04224d18|425a683.314159|6167652d656e6372");

    private final BackupWriter backup;
    private final StreamWriter chunks;
    private final Job job;
    private final StreamChecker checker = new StreamChecker();
    private final FrameReader frames = new FrameReader(checker);
    private long bytes;
    private boolean xbstream;
    private List<StreamFile> files = List.of();

    public Intake(BackupWriter backup, Job job) {
        this.backup = backup;
        this.chunks = new StreamWriter(backup);
        this.job = job;
    }

    /** {@code awaitWriter} throws if what wrote the stream has failed, which says more than that the stream is cut. */
    public void copy(InputStream source, Runnable awaitWriter) {
        try (DumpEnding dump = new DumpEnding(job)) {
            Piping.run(() -> chunks.copy(source, chunk -> see(chunk, dump)), job);
            awaitWriter.run();
            dump.finish();
        } catch (IOException e) {
            throw Failure.failed(
                            Subject.INPUT,
                            "Cannot read the input: %s.".formatted(e.getMessage()),
                            "Check what it comes from.")
                    .because(e);
        }
    }

    /** Fails unless what was read is whole, as far as that can be told. Gives the contents of an xbstream. */
    public Optional<StreamContents> finish() {
        return finish(Optional.empty());
    }

    /** The same, and names the tables of {@code source} that an xbstream does not hold as it should. */
    public Optional<StreamContents> finish(Optional<Source> source) {
        if (bytes == 0) {
            throw Failure.damaged(
                    Subject.INPUT,
                    "The input is empty, so there is nothing to back up.",
                    "Look in the log of the program that should have written it.");
        }
        if (!xbstream) {
            return Optional.empty();
        }
        frames.finish();
        StreamContents contents = checker.finish();
        files = contents.files();
        Map<String, String> unsound = source.filter(tables ->
                        Descriptions.partial(backup.name(), contents.info()).isEmpty())
                .map(tables -> tables.unsoundIn(contents))
                .orElse(Map.of());
        Descriptions.omissions(backup.name(), contents, unsound).forEach(job::emit);
        new FileIndex(
                        contents.files(),
                        job.omissions(),
                        source.map(tables -> tables.tablespaceBytes(contents)).orElse(Map.of()))
                .write(backup);
        return Optional.of(contents);
    }

    /** Stores it as the last piece of the index. */
    public void add(ServerEnvironment environment) {
        backup.writeIndexPiece(new EnvironmentPiece(List.of(), environment));
    }

    /** For a stream that is no backup of a server. */
    public Manifest commit(Manifest.Check check) {
        return chunks.commit(check, null, null, null);
    }

    public Manifest commit(Manifest.Source source, Manifest.Physical physical, DataSample sample) {
        return chunks.commit(
                Manifest.Check.XBSTREAM,
                source,
                Descriptions.coverage(files, physical.incremental(), sample),
                physical);
    }

    private void see(Payload chunk, DumpEnding dump) throws IOException {
        if (bytes == 0) {
            sniff(chunk.open().readNBytes(SNIFF_BYTES));
        }
        chunk.writeTo(xbstream ? frames.sink() : dump);
        bytes += chunk.size();
        job.advance(chunk.size());
    }

    private void sniff(byte[] start) {
        xbstream = FrameReader.recognises(ByteBuffer.wrap(start));
        if (xbstream) {
            new FrameReader(frame -> {
                        if (frame.start() == 0
                                && !Members.plainName(frame.path()).equals(frame.path())) {
                            chunks.skipCompression();
                        }
                    })
                    .feed(ByteBuffer.wrap(start));
        } else if (PACKED.matcher(HexFormat.of().formatHex(start)).lookingAt()) {
            chunks.skipCompression();
        }
    }
}
