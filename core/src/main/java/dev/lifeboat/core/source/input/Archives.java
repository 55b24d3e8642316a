package dev.lifeboat.core.source.input;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.SeekableByteChannel;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipArchiveInputStream;
import org.apache.commons.compress.archivers.zip.ZipFile;

/** Lists the files in a tar or zip archive. Their names are only labels: none is ever used as a path. */
final class Archives {
    static final int MAX_FILES = 1_000_000;

    private final Spool spool;
    private final Consumer<Closeable> closeLater;
    private final Job job;

    Archives(Spool spool, Consumer<Closeable> closeLater, Job job) {
        this.spool = spool;
        this.closeLater = closeLater;
        this.job = job;
    }

    /** Empty if the file is not an archive. */
    Optional<List<DumpFile>> members(DumpFile file) {
        byte[] head = file.head();
        boolean zip = ZipArchiveInputStream.matches(head, head.length);
        if (!zip && !TarArchiveInputStream.matches(head, head.length)) {
            return Optional.empty();
        }
        try {
            return Optional.of(zip ? zipMembers(file) : new Tar(file, spool, job).members());
        } catch (IOException | RuntimeException e) {
            throw GuardedStream.damaged(file.name(), zip ? "zip" : "tar", e);
        }
    }

    /** What a file manager leaves beside the real files. */
    static boolean isClutter(String name) {
        String last = name.substring(name.lastIndexOf('/') + 1);
        return name.startsWith("__MACOSX/")
                || last.startsWith("._")
                || last.equals(".DS_Store")
                || last.equals("Thumbs.db");
    }

    static void checkCount(String place, int files) {
        if (files > MAX_FILES) {
            throw Failure.refused(
                    Subject.INPUT, "%s holds more than %,d files.".formatted(place, MAX_FILES), "Import it in parts.");
        }
    }

    /** A zip's index is at its end, so one that arrives as a stream is kept on disk, still packed. */
    private List<DumpFile> zipMembers(DumpFile file) throws IOException {
        Optional<DumpFile.Seeker> direct = file.seeker();
        DumpFile.Seeker seeker;
        if (direct.isPresent()) {
            seeker = direct.get();
        } else {
            try (InputStream content = file.open()) {
                seeker = spool.keep(content);
            }
        }
        SeekableByteChannel channel = seeker.open();
        closeLater.accept(channel);
        ZipFile zip = ZipFile.builder().setSeekableByteChannel(channel).get();
        closeLater.accept(zip);
        List<DumpFile> members = new ArrayList<>();
        for (ZipArchiveEntry entry : Collections.list(zip.getEntriesInPhysicalOrder())) {
            if (entry.isDirectory() || entry.isUnixSymlink() || isClutter(entry.getName())) {
                continue;
            }
            if (!zip.canReadEntryData(entry)) {
                throw Failure.refused(
                        Subject.INPUT,
                        "%s in %s is encrypted, or packed in a way that cannot be read here."
                                .formatted(entry.getName(), file.name()),
                        "Unpack it with the program that made it, and import what comes out.");
            }
            members.add(DumpFile.repeatable(
                    entry.getName(),
                    entry.getSize(),
                    Long.toHexString(entry.getCrc()),
                    () -> GuardedStream.ofDecoder(entry.getName(), "zip", checked(zip.getInputStream(entry), entry))));
            checkCount(file.name(), members.size());
        }
        return members;
    }

    /** Commons Compress leaves the CRC to its caller. */
    private static InputStream checked(InputStream content, ZipArchiveEntry entry) {
        return new CheckedInputStream(content, new CRC32()) {
            @Override
            public int read(byte[] bytes, int start, int length) throws IOException {
                int count = super.read(bytes, start, length);
                if (count < 0 && getChecksum().getValue() != entry.getCrc()) {
                    throw new IOException("wrong CRC");
                }
                return count;
            }
        };
    }
}
