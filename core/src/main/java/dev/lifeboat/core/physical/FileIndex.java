package dev.lifeboat.core.physical;

import dev.lifeboat.core.repository.BackupReader;
import dev.lifeboat.core.repository.BackupWriter;
import dev.lifeboat.core.xbstream.StreamFile;
import java.util.ArrayList;
import java.util.List;

/** One piece of the index of an xbstream. */
record FileIndex(List<StreamFile> files) {
    private static final int FILES_IN_A_PIECE = 10_000;

    FileIndex {
        files = List.copyOf(files);
    }

    static void write(List<StreamFile> files, BackupWriter backup) {
        for (int start = 0; start < files.size(); start += FILES_IN_A_PIECE) {
            backup.writeIndexPiece(
                    new FileIndex(files.subList(start, Math.min(files.size(), start + FILES_IN_A_PIECE))));
        }
    }

    static List<StreamFile> read(BackupReader backup) {
        List<StreamFile> files = new ArrayList<>();
        for (int piece = 1; piece <= backup.indexPieces(); piece++) {
            files.addAll(backup.readIndexPiece(piece, FileIndex.class).files());
        }
        return files;
    }
}
