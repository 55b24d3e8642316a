package dev.lifeboat.core.xbstream;

import java.nio.ByteBuffer;
import java.util.List;

/**
 * Everything about one frame but its payload.
 *
 * @param rewrite MariaDB's flag that lets a file which has ended start again
 * @param offset the position in the file that a data, sparse or seek frame starts at or moves to
 * @param length the bytes of payload
 * @param extents where the payload of a sparse frame goes
 * @param newPath the target of a rename, else empty
 * @param start the position of the frame in the stream
 * @param header the frame's bytes up to its payload
 */
public record Frame(
        Type type,
        String path,
        boolean rewrite,
        long offset,
        long length,
        List<Extent> extents,
        String newPath,
        long start,
        ByteBuffer header) {

    public enum Type {
        DATA,
        END,
        /** Percona only. */
        SPARSE,
        /** MariaDB only, like the next two. */
        SEEK,
        RENAME,
        DELETE,
        /** A type that we do not know, and that its writer marked as safe to skip. */
        IGNORABLE
    }

    /** A hole of {@code skip} bytes, then {@code length} bytes of payload. */
    public record Extent(long skip, long length) {}

    @Override
    public ByteBuffer header() {
        return header.asReadOnlyBuffer();
    }

    /** The bytes that the frame takes in the stream. */
    public long size() {
        return header.remaining() + length;
    }

    /** The position in the file after this frame, holes included. */
    long endOffset() {
        return offset + length + extents.stream().mapToLong(Extent::skip).sum();
    }
}
