package dev.lifeboat.core.physical.clone;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.server.Capability;
import dev.lifeboat.core.server.ServerVersion;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The files that a donor has announced: where each belongs in the new data directory, and how much of it has come. */
final class ClonedFiles {
    /** One file of the copy. */
    static final class Entry {
        final Descriptor.File announced;
        final String path;
        /** Where the last write to it ended. */
        long position;
        /** Where the furthest write to it ended. */
        long length;

        long grownSize;

        private Entry(Descriptor.File announced, String path) {
            this.announced = announced;
            this.path = path;
            this.grownSize = announced.size();
        }

        /** The server does not start if a file is shorter than this. */
        long finalSize() {
            return length < grownSize ? grownSize : announced.roundedUp(length);
        }
    }

    private final boolean redoInFolder;
    private final Map<Integer, Entry> dataFiles = new TreeMap<>();
    private final Map<Integer, Entry> redoFiles = new TreeMap<>();
    private final Map<String, String> namesByPath = new HashMap<>();

    ClonedFiles(ServerVersion version) {
        this.redoInFolder = version.has(Capability.REDO_LOG_FOLDER);
    }

    /** {@code stage} is the one in progress. A file may be announced more than once. */
    void announce(Descriptor.File file, int stage) {
        boolean redo = file.name().isEmpty();
        if (file.isEncrypted()) {
            throw CloneRequirements.encrypted(redo ? "The redo log" : file.name());
        }
        if (file.wasChangedByDdl()
                || file.stage() != stage
                || stage != (redo ? Descriptor.REDO_COPY : Descriptor.FILE_COPY)) {
            throw Donor.unexpected(
                    "a change to %s in spite of the backup lock".formatted(redo ? "the redo log" : file.name()));
        }
        (redo ? redoFiles : dataFiles)
                .computeIfAbsent(file.index(), index -> new Entry(file, redo ? redoPath(index) : claimPath(file)));
    }

    Entry target(Descriptor.Data data) {
        Entry file = (data.stage() == Descriptor.REDO_COPY ? redoFiles : dataFiles).get(data.fileIndex());
        if (file == null || (data.stage() == Descriptor.FILE_COPY && data.offset() != file.position)) {
            throw Donor.unexpected("data that has no place in the files that it announced");
        }
        if (data.stage() == Descriptor.PAGE_COPY) {
            file.grownSize = Math.max(file.grownSize, data.fileSize());
        }
        return file;
    }

    /** Call it when the stage that copies the files has ended. */
    void requireCopied() {
        for (Entry file : dataFiles.values()) {
            if (file.length < file.announced.size()) {
                throw Donor.unexpected(
                        "only %d of the %d bytes of %s".formatted(file.length, file.announced.size(), file.path));
            }
        }
    }

    List<Entry> all() {
        Entry firstRedo = redoFiles.get(0);
        if (firstRedo == null) {
            throw Donor.unexpected("no redo log");
        }
        if (!redoInFolder) {
            // Such a server does not start with one log file alone.
            redoFiles.putIfAbsent(1, new Entry(firstRedo.announced, redoPath(1)));
        }
        return Stream.concat(dataFiles.values().stream(), redoFiles.values().stream())
                .toList();
    }

    Set<Integer> spaceIds() {
        return dataFiles.values().stream().map(file -> file.announced.spaceId()).collect(Collectors.toSet());
    }

    private String redoPath(int index) {
        return (redoInFolder ? "#innodb_redo/#ib_redo" : "ib_logfile") + index;
    }

    /** Every file goes inside the data directory, wherever the source keeps it. The server finds it there by its ID. */
    private String claimPath(Descriptor.File file) {
        List<String> parts = Stream.of(file.name().split("[/\\\\]", -1))
                .filter(part -> !part.isEmpty() && !part.equals("."))
                .toList();
        boolean inSchema = file.name().endsWith(".ibd") && !file.isGeneralTablespace();
        List<String> kept = parts.subList(Math.max(0, parts.size() - (inSchema ? 2 : 1)), parts.size());
        if (kept.isEmpty() || kept.contains("..")) {
            throw Donor.unexpected("the file name '%s'".formatted(file.name()));
        }
        String path = String.join("/", kept);
        String rival = namesByPath.put(path, file.name());
        if (rival != null) {
            throw Failure.refused(
                    Subject.SERVER,
                    "%s and %s would both be restored as %s.".formatted(rival, file.name(), path),
                    "Move the tables of one into a tablespace with another file name, or take a logical backup.");
        }
        return path;
    }
}
