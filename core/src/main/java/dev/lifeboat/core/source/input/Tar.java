package dev.lifeboat.core.source.input;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.archivers.tar.TarFile;
import org.apache.commons.io.input.BoundedInputStream;
import org.jspecify.annotations.Nullable;

/**
 * The files of a tar archive. They are read in place if the archive allows random access or holds only one. Otherwise
 * they go to temporary files, since a dump folder is not read in the order in which it was packed.
 */
final class Tar {
    private static final int RECORD_BYTES = 512;
    /** The first file of a pipe waits in memory up to this size, until it shows whether others follow. */
    private static final int HELD_BYTES = 16 * Units.MIB;
    /** The names that mydumper, MySQL Shell and {@code mysqldump --tab} give their large files. */
    private static final Pattern PART_OF_FOLDER = Pattern.compile(".*(@.*|\\.\\d{5,}\\.(sql|dat)|\\.txt)(\\.\\w+)?");

    private final DumpFile archive;
    private final Spool spool;
    private final Job job;

    Tar(DumpFile archive, Spool spool, Job job) {
        this.archive = archive;
        this.spool = spool;
        this.job = job;
    }

    List<DumpFile> members() throws IOException {
        Optional<DumpFile.Seeker> seeker = archive.seeker();
        if (seeker.isPresent()) {
            return inPlace(seeker.get());
        }
        return archive.isRepeatable() ? fromFile() : fromPipe();
    }

    private List<DumpFile> inPlace(DumpFile.Seeker seeker) throws IOException {
        List<DumpFile> members = new ArrayList<>();
        try (SeekableByteChannel channel = seeker.open();
                TarFile tar = new TarFile(channel, RECORD_BYTES, RECORD_BYTES, "UTF-8", false)) {
            long end = 0;
            for (TarArchiveEntry entry : tar.getEntries()) {
                end = entry.getDataOffset() + entry.getSize();
                if (entry.isSparse()) {
                    return fromFile();
                }
                if (isWanted(entry)) {
                    members.add(DumpFile.repeatable(
                            entry.getName(), entry.getSize(), version(entry), () -> slice(seeker, entry)));
                    Archives.checkCount(archive.name(), members.size());
                }
            }
            requireEndMark(channel.size() - end);
        }
        return members;
    }

    private static InputStream slice(DumpFile.Seeker seeker, TarArchiveEntry entry) throws IOException {
        return BoundedInputStream.builder()
                .setInputStream(Channels.newInputStream(seeker.open().position(entry.getDataOffset())))
                .setMaxCount(entry.getSize())
                .get();
    }

    private List<DumpFile> fromFile() throws IOException {
        try (Reader reader = new Reader()) {
            TarArchiveEntry first = reader.next();
            if (first == null) {
                return List.of();
            }
            if (reader.next() == null) {
                return List.of(DumpFile.repeatable(first.getName(), first.getSize(), version(first), () -> {
                    Reader again = new Reader();
                    again.next();
                    return again.onlyFile();
                }));
            }
        }
        try (Reader reader = new Reader()) {
            return unpack(reader, reader.next(), new ArrayList<>());
        }
    }

    private List<DumpFile> fromPipe() throws IOException {
        Reader reader = new Reader();
        TarArchiveEntry first = reader.next();
        if (first == null || PART_OF_FOLDER.matcher(first.getName()).matches()) {
            return unpack(reader, first, new ArrayList<>());
        }
        if (first.getSize() > HELD_BYTES) {
            return List.of(DumpFile.once(first.getName(), first.getSize(), reader::onlyFile));
        }
        byte[] held = reader.tar.readAllBytes();
        List<DumpFile> members = new ArrayList<>();
        members.add(DumpFile.repeatable(
                first.getName(), held.length, version(first), () -> new ByteArrayInputStream(held)));
        return unpack(reader, reader.next(), members);
    }

    private List<DumpFile> unpack(Reader reader, @Nullable TarArchiveEntry first, List<DumpFile> members)
            throws IOException {
        for (TarArchiveEntry entry = first; entry != null; entry = reader.next()) {
            members.add(DumpFile.seekable(
                    entry.getName(),
                    entry.getRealSize(),
                    version(entry),
                    spool.keep(GuardedStream.ofDecoder(archive.name(), "tar", reader.tar))));
            Archives.checkCount(archive.name(), members.size());
        }
        return members;
    }

    private static boolean isWanted(TarArchiveEntry entry) {
        return entry.isFile()
                && !entry.isSymbolicLink()
                && !entry.isLink()
                && !entry.isFIFO()
                && !entry.isCharacterDevice()
                && !entry.isBlockDevice()
                && !Archives.isClutter(entry.getName());
    }

    private static String version(TarArchiveEntry entry) {
        return Objects.toString(entry.getLastModifiedTime());
    }

    /** Without this, an archive cut between two files would pass for whole. */
    private static void requireEndMark(long bytesAfterLastFile) throws EOFException {
        if (bytesAfterLastFile < 2L * RECORD_BYTES) {
            throw new EOFException();
        }
    }

    /** One pass over the archive. */
    private final class Reader implements AutoCloseable {
        private final BoundedInputStream counted;
        private final TarArchiveInputStream tar;
        private long endOfLastFile;

        Reader() throws IOException {
            counted = BoundedInputStream.builder()
                    .setInputStream(archive.open(storedBytes -> job.checkCancelled()))
                    .get();
            tar = new TarArchiveInputStream(counted, "UTF-8");
        }

        /** At the end, reads what is left, so that the compressor checks its own sums. */
        @Nullable
        TarArchiveEntry next() throws IOException {
            for (TarArchiveEntry entry = tar.getNextEntry(); entry != null; entry = tar.getNextEntry()) {
                endOfLastFile = counted.getCount() + entry.getSize();
                if (isWanted(entry)) {
                    return entry;
                }
            }
            counted.transferTo(OutputStream.nullOutputStream());
            requireEndMark(counted.getCount() - endOfLastFile);
            return null;
        }

        /** The current file, which does not end before the archive is known to be whole and to hold no other. */
        InputStream onlyFile() {
            return GuardedStream.ofDecoder(archive.name(), "tar", new FilterInputStream(tar) {
                private boolean ended;

                @Override
                public int read(byte[] bytes, int start, int length) throws IOException {
                    int count = ended ? -1 : tar.read(bytes, start, length);
                    if (count < 0 && !ended) {
                        ended = true;
                        if (next() != null) {
                            throw Failure.failed(
                                    Subject.INPUT,
                                    "The tar archive in the pipe has further files after a large one.",
                                    "Save the archive, and import it by its name.");
                        }
                    }
                    return count;
                }
            });
        }

        @Override
        public void close() throws IOException {
            tar.close();
        }
    }
}
