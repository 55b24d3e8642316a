package dev.lifeboat.core.physical;

import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.repository.BackupReader;
import dev.lifeboat.core.repository.BackupWriter;
import dev.lifeboat.core.xbstream.StreamFile;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * The index of an xbstream, or one piece of it.
 *
 * @param omissions what the backup was known to lack when it was stored
 * @param tablespaceBytes for a delta, the size of its whole tablespace, if that is known
 */
record FileIndex(List<StreamFile> files, List<Event.Omission> omissions, Map<String, Long> tablespaceBytes) {
    private static final int FILES_IN_A_PIECE = 10_000;

    FileIndex {
        files = List.copyOf(files);
        omissions = omissions == null ? List.of() : List.copyOf(omissions);
        tablespaceBytes = tablespaceBytes == null ? Map.of() : Map.copyOf(tablespaceBytes);
    }

    void write(BackupWriter backup) {
        for (int start = 0; start < files.size(); start += FILES_IN_A_PIECE) {
            List<StreamFile> piece = files.subList(start, Math.min(files.size(), start + FILES_IN_A_PIECE));
            Map<String, Long> sizes = piece.stream()
                    .map(StreamFile::path)
                    .filter(tablespaceBytes::containsKey)
                    .collect(Collectors.toMap(path -> path, tablespaceBytes::get));
            backup.writeIndexPiece(new FileIndex(piece, start == 0 ? omissions : List.of(), sizes));
        }
    }

    static FileIndex read(BackupReader backup) {
        List<StreamFile> files = new ArrayList<>();
        List<Event.Omission> omissions = new ArrayList<>();
        Map<String, Long> sizes = new HashMap<>();
        for (int number = 1; number <= backup.indexPieces(); number++) {
            FileIndex piece = backup.readIndexPiece(number, FileIndex.class);
            files.addAll(piece.files());
            omissions.addAll(piece.omissions());
            sizes.putAll(piece.tablespaceBytes());
        }
        return new FileIndex(files, omissions, sizes);
    }
}
