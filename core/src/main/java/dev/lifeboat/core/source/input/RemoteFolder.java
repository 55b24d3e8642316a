package dev.lifeboat.core.source.input;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.storage.Keys;
import dev.lifeboat.core.storage.ObjectInfo;
import dev.lifeboat.core.transfer.Transfer;
import java.nio.ByteBuffer;
import java.nio.channels.NonWritableChannelException;
import java.nio.channels.SeekableByteChannel;
import java.util.List;
import java.util.Optional;

/** The objects under a prefix of a bucket. {@code prefix} is empty or ends with a slash. */
record RemoteFolder(Transfer transfer, String prefix) implements Folder {
    private static final int FIRST_RANGE = 256 * Units.KIB;
    private static final int LARGEST_RANGE = 8 * Units.MIB;

    @Override
    public List<DumpFile> files() {
        return transfer.listShallow(prefix).objects().stream()
                .filter(object -> object.key().length() > prefix.length() && !Archives.isClutter(object.key()))
                .map(this::file)
                .toList();
    }

    @Override
    public List<String> folders() {
        return transfer.listShallow(prefix).folders().stream()
                .map(key -> key.substring(prefix.length(), key.length() - 1))
                .toList();
    }

    @Override
    public Optional<DumpFile> find(String path) {
        return Keys.isValid(prefix + path) ? transfer.find(prefix + path).map(this::file) : Optional.empty();
    }

    private DumpFile file(ObjectInfo object) {
        return DumpFile.seekable(
                object.key().substring(prefix.length()),
                object.size(),
                object.modified().toString(),
                () -> new Ranges(transfer, object));
    }

    /** Asks for larger ranges the longer it is read in order, so that a look at a file's head stays cheap. */
    private static final class Ranges implements SeekableByteChannel {
        private final Transfer transfer;
        private final ObjectInfo object;
        private byte[] range = new byte[0];
        private long rangeStart;
        private long position;
        private boolean open = true;

        Ranges(Transfer transfer, ObjectInfo object) {
            this.transfer = transfer;
            this.object = object;
        }

        @Override
        public int read(ByteBuffer into) {
            if (position >= size()) {
                return -1;
            }
            if (position < rangeStart || position >= rangeStart + range.length) {
                fetch();
            }
            int offset = (int) (position - rangeStart);
            int count = Math.min(into.remaining(), range.length - offset);
            into.put(range, offset, count);
            position += count;
            return count;
        }

        private void fetch() {
            int wanted = position == rangeStart + range.length
                    ? Math.max(FIRST_RANGE, Math.min(2 * range.length, LARGEST_RANGE))
                    : FIRST_RANGE;
            range = transfer.getRange(object, position, (int) Math.min(wanted, size() - position));
            rangeStart = position;
            boolean lastOfSeveral = position > 0 && position + range.length == size();
            if (lastOfSeveral && !transfer.find(object.key()).equals(Optional.of(object))) {
                throw Failure.damaged(
                        Subject.INPUT,
                        "%s was replaced while it was being read."
                                .formatted(transfer.location().describe(object.key())),
                        "Import it again once it is complete.");
            }
        }

        @Override
        public long position() {
            return position;
        }

        @Override
        public SeekableByteChannel position(long to) {
            position = to;
            return this;
        }

        @Override
        public long size() {
            return object.size();
        }

        @Override
        public int write(ByteBuffer from) {
            throw new NonWritableChannelException();
        }

        @Override
        public SeekableByteChannel truncate(long size) {
            throw new NonWritableChannelException();
        }

        @Override
        public boolean isOpen() {
            return open;
        }

        @Override
        public void close() {
            open = false;
        }
    }
}
