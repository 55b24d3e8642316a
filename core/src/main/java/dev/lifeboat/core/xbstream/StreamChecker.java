package dev.lifeboat.core.xbstream;

import dev.lifeboat.core.xbstream.StreamFile.Span;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Follows the files of a stream as an extractor would, and fails where the frames do not add up to whole files. */
public final class StreamChecker implements FrameHandler {
    private static final class FileState {
        boolean open = true;
        long position;
        long size;
        long dataBytes;
        final List<Span> spans = new ArrayList<>(1);

        void include(Frame frame) {
            boolean adjoins = !spans.isEmpty() && spans.get(spans.size() - 1).end() == frame.start();
            long start = adjoins ? spans.remove(spans.size() - 1).start() : frame.start();
            spans.add(new Span(start, frame.start() + frame.size()));
        }
    }

    private final Map<String, FileState> files = new LinkedHashMap<>();
    private final MetadataFiles metadata = new MetadataFiles();
    private final DdlTrace ddl = new DdlTrace();
    private boolean empty = true;

    @Override
    public void begin(Frame frame) {
        empty = false;
        switch (frame.type()) {
            case DATA, SPARSE -> write(open(frame), frame);
            case SEEK -> open(frame).position = frame.offset();
            case END -> open(frame).open = false;
            case RENAME -> rename(frame);
            case DELETE -> {
                // MariaDB also deletes files that it never sent.
                requireNotOpen(frame.path(), "deletes");
                files.remove(frame.path());
            }
            case IGNORABLE -> {}
        }
        metadata.begin(frame);
        ddl.begin(frame);
    }

    @Override
    public void payload(ByteBuffer piece) {
        metadata.payload(piece.duplicate());
        ddl.payload(piece);
    }

    /** Says that the stream has ended. Every file must have ended too, and a backup must have its closing files. */
    public StreamContents finish() {
        StreamContents contents = finishPart();
        List<String> missing = contents.missingClosingFiles();
        if (!missing.isEmpty()) {
            throw FrameReader.fault("The xbstream is cut short: it holds a server's files, but ends without "
                    + String.join(" and ", missing));
        }
        return contents;
    }

    /** Like {@link #finish()}, for chosen files rather than a whole backup. */
    public StreamContents finishPart() {
        if (empty) {
            throw FrameReader.fault("The xbstream is empty");
        }
        List<StreamFile> whole = new ArrayList<>(files.size());
        files.forEach((path, file) -> {
            if (file.open) {
                throw FrameReader.fault("The xbstream is cut short: it ends before the end of " + path);
            }
            whole.add(new StreamFile(path, file.size, file.dataBytes, List.copyOf(file.spans)));
        });
        return new StreamContents(whole, metadata.info(), ddl);
    }

    private FileState open(Frame frame) {
        FileState file = files.get(frame.path());
        if (file != null && !file.open && !frame.rewrite()) {
            throw FrameReader.fault("The xbstream holds " + frame.path() + " twice");
        }
        if (file == null || !file.open) {
            file = new FileState();
            files.put(frame.path(), file);
        }
        file.include(frame);
        return file;
    }

    private static void write(FileState file, Frame frame) {
        if (frame.offset() != file.position) {
            throw FrameReader.fault("The xbstream has lost or reordered frames of %s: one starts at offset %d, not %d"
                    .formatted(frame.path(), frame.offset(), file.position));
        }
        file.position = frame.endOffset();
        file.size = Math.max(file.size, file.position);
        file.dataBytes += frame.length();
    }

    private void rename(Frame frame) {
        requireNotOpen(frame.path(), "renames");
        requireNotOpen(frame.newPath(), "replaces");
        FileState file = files.remove(frame.path());
        // MariaDB also renames files that it has sent under their new names, or not at all.
        if (file != null) {
            file.include(frame);
            files.put(frame.newPath(), file);
        }
    }

    private void requireNotOpen(String path, String verb) {
        FileState file = files.get(path);
        if (file != null && file.open) {
            throw FrameReader.fault("The xbstream %s %s before the end of that file".formatted(verb, path));
        }
    }
}
