package dev.lifeboat.core.physical;

import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.server.ServerVersion;
import dev.lifeboat.core.xbstream.BackupInfo;
import dev.lifeboat.core.xbstream.Extractor;
import dev.lifeboat.core.xbstream.FrameHandler;
import dev.lifeboat.core.xbstream.FrameReader;
import dev.lifeboat.core.xbstream.Members;
import dev.lifeboat.core.xbstream.StreamChecker;
import dev.lifeboat.core.xbstream.StreamContents;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** A stream in storage, in our layout or in xbcloud's. */
public interface StoredStream {
    String name();

    boolean isXbstream();

    /** The files of an xbstream, each with about the disk space that it takes. */
    Map<String, Long> files();

    /** What the backup was known to lack when it was stored. */
    default List<Event.Omission> omissions() {
        return List.of();
    }

    /** For each delta, the size of its whole tablespace. Known only if Lifeboat took the backup. */
    default Map<String, Long> tablespaceBytes() {
        return Map.of();
    }

    /** Fails unless all the objects are there. */
    void requireWhole();

    /** The length of the whole stream. */
    long size();

    /** Writes the whole stream or, if {@code paths} names some files, their frames. Counts what it writes as progress. */
    void read(Set<String> paths, OutputStream sink) throws IOException;

    /** The paths that a user's file names mean. The suffix of a compressed or encrypted member may be left out. */
    default Set<String> select(List<String> names) {
        Map<String, String> paths = new HashMap<>();
        if (!names.isEmpty()) {
            files().keySet().forEach(path -> paths.put(Members.plainName(path), path));
            files().keySet().forEach(path -> paths.put(path, path));
        }
        Set<String> selected = new HashSet<>();
        for (String name : names) {
            String path = paths.get(name);
            if (path == null) {
                throw Failure.usage(
                        "Backup %s holds no file named %s.".formatted(name(), name),
                        "`lifeboat show` lists its files.");
            }
            selected.add(path);
        }
        return selected;
    }

    /** Reads the metadata files alone. */
    default BackupInfo info() {
        Set<String> paths =
                files().keySet().stream().filter(BackupInfo::isSource).collect(Collectors.toSet());
        return paths.isEmpty()
                ? BackupInfo.parse(Map.of())
                : readFrames(paths, frame -> {}).info();
    }

    /** Asked of the files, because the manifest of 1.0.0 takes any backup with {@code .qp} members for MySQL's. */
    default ServerVersion.Flavour flavour() {
        return Descriptions.isMariaDb(info()) ? ServerVersion.Flavour.MARIADB : ServerVersion.Flavour.MYSQL;
    }

    /** Like {@link #read}, through the checks of an xbstream. */
    default StreamContents readFrames(Set<String> paths, FrameHandler handler) {
        StreamChecker checker = new StreamChecker();
        FrameReader frames = new FrameReader(checker.andThen(handler));
        try {
            read(paths, frames.sink());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        frames.finish();
        // Whether the closing files are there is settled when a stream is stored, or by requireWhole.
        return checker.finishPart();
    }

    /** What an extraction wrote, and what the stream showed meanwhile. */
    record Extraction(List<Path> files, StreamContents contents) {}

    /** Extracts all the files, or those that {@code paths} names. */
    default Extraction extract(Set<String> paths, Path folder, Job job) {
        try (Extractor extractor = new Extractor(folder, paths.isEmpty() ? files().keySet() : paths, job)) {
            StreamContents contents = readFrames(paths, extractor);
            return new Extraction(extractor.finish(), contents);
        }
    }
}
