package dev.lifeboat.core.physical.clone;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lifeboat.core.job.Units;
import java.nio.ByteBuffer;
import java.util.Optional;

/** What InnoDB says about the copy as it sends it. All numbers are big-endian. */
sealed interface Descriptor {
    int FILE_COPY = 2;
    int PAGE_COPY = 3;
    int REDO_COPY = 4;
    int DONE = 5;

    /** Where the fields begin, after the version, the length and the type. */
    int FIELDS = 12;

    /**
     * The start or the end of a stage.
     *
     * @param expectedBytes in the stage that starts
     * @param acknowledgement what the donor waits for at the end of a stage
     */
    record State(int stage, boolean start, long expectedBytes, ByteBuffer acknowledgement) implements Descriptor {}

    /** A file that will be sent. Redo files have no name, and an index of their own. */
    record File(int stage, long size, int tablespaceFlags, int flags, int spaceId, int index, String name)
            implements Descriptor {
        private static final int ENCRYPTED = 4 | 32;
        private static final int RENAMED_OR_DELETED = 8 | 16;
        private static final int NO_TABLESPACE = -1;
        private static final int GENERAL_TABLESPACE = 1 << 11;
        private static final int ENCRYPTED_TABLESPACE = 1 << 13;

        boolean isEncrypted() {
            return (flags & ENCRYPTED) != 0 || hasFlag(ENCRYPTED_TABLESPACE);
        }

        boolean wasChangedByDdl() {
            return (flags & RENAMED_OR_DELETED) != 0;
        }

        boolean isGeneralTablespace() {
            return hasFlag(GENERAL_TABLESPACE);
        }

        /** Recovery expects a tablespace of more than one extent to end with a whole one. */
        long roundedUp(long length) {
            if (tablespaceFlags == NO_TABLESPACE) {
                return length;
            }
            int pageShift = (tablespaceFlags >> 6) & 15;
            int compressedShift = (tablespaceFlags >> 1) & 15;
            long page = pageShift == 0 ? 16L * Units.KIB : 512L << pageShift;
            long extent = Math.max(64, Units.MIB / page) * (compressedShift == 0 ? page : 512L << compressedShift);
            return length <= extent ? length : (length + extent - 1) / extent * extent;
        }

        private boolean hasFlag(int flag) {
            return tablespaceFlags != NO_TABLESPACE && (tablespaceFlags & flag) != 0;
        }
    }

    /** Where the bytes of the next response belong. {@code fileSize} tells of a file that has grown. */
    record Data(int stage, int fileIndex, int length, long offset, long fileSize) implements Descriptor {}

    /** Empty for a task's progress and for a keep-alive, which a recipient that never resumes has no use for. */
    static Optional<Descriptor> parse(ByteBuffer bytes) {
        int stage = bytes.getInt(FIELDS);
        return switch (bytes.getInt(8)) {
            case 2 -> Optional.empty();
            case 3 -> state(stage, bytes);
            case 4 -> {
                byte[] name = new byte[Math.max(0, bytes.getInt(58) - 1)];
                bytes.get(62, name);
                yield Optional.of(new File(
                        stage,
                        bytes.getLong(16),
                        bytes.getInt(32),
                        bytes.getShort(40),
                        bytes.getInt(42),
                        bytes.getInt(46),
                        new String(name, UTF_8)));
            }
            case 5 ->
                Optional.of(new Data(stage, bytes.getInt(28), bytes.getInt(32), bytes.getLong(36), bytes.getLong(44)));
            default -> throw Donor.unexpected("a descriptor of type " + bytes.getInt(8));
        };
    }

    private static Optional<Descriptor> state(int stage, ByteBuffer bytes) {
        int flagsAt = 44;
        short start = 1;
        short acknowledged = 2;
        short flags = bytes.getShort(flagsAt);
        ByteBuffer answer = ByteBuffer.allocate(bytes.remaining())
                .put(bytes.duplicate())
                .putShort(flagsAt, acknowledged)
                .flip();
        return (flags & acknowledged) != 0
                ? Optional.empty()
                : Optional.of(new State(stage, (flags & start) != 0, bytes.getLong(28), answer));
    }
}
