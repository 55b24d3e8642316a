package dev.lifeboat.core.xbstream;

import java.util.List;

/**
 * A file that extracting a stream would leave.
 *
 * @param size its length, holes included
 * @param dataBytes the payload written to it, which is about the disk space that it needs
 * @param spans the parts of the stream that hold its frames; on their own they extract to this file
 */
public record StreamFile(String path, long size, long dataBytes, List<Span> spans) {
    /** Bytes of the stream from {@code start} up to but not including {@code end}. */
    public record Span(long start, long end) {}
}
