package dev.lifeboat.core.physical;

import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.repository.BackupReader;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.ObjectRef;
import dev.lifeboat.core.repository.StreamWriter;
import dev.lifeboat.core.transfer.Download;
import dev.lifeboat.core.transfer.Fetched;
import dev.lifeboat.core.xbstream.StreamFile.Span;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A stream in our own layout: cut by bytes, with an index that says where each file's frames lie. */
public final class ChunkedStream implements StoredStream {
    private final BackupReader backup;
    private final Manifest.Chunks layout;
    private final List<ObjectRef> chunks;
    private final Job job;
    private @Nullable FileIndex index;

    public ChunkedStream(BackupReader backup, Job job) {
        Manifest.Chunks stream = backup.manifest().stream();
        if (stream == null) {
            throw Failure.usage(
                    "Backup %s is a logical backup, not a stream."
                            .formatted(backup.manifest().name()),
                    "Use `lifeboat restore` or `lifeboat export`.");
        }
        this.backup = backup;
        this.layout = stream;
        this.chunks = StreamWriter.chunksOf(backup);
        this.job = job;
    }

    @Override
    public String name() {
        return backup.manifest().name();
    }

    @Override
    public boolean isXbstream() {
        return layout.check() == Manifest.Check.XBSTREAM;
    }

    @Override
    public Map<String, Long> files() {
        Map<String, Long> sizes = new TreeMap<>();
        index().files().forEach(file -> sizes.put(file.path(), file.dataBytes()));
        return sizes;
    }

    @Override
    public List<Event.Omission> omissions() {
        return index().omissions();
    }

    @Override
    public Map<String, Long> tablespaceBytes() {
        return index().tablespaceBytes();
    }

    @Override
    public void requireWhole() {
        backup.requireAll();
    }

    @Override
    public long size() {
        return backup.manifest().rawBytes();
    }

    @Override
    public void read(Set<String> paths, OutputStream sink) throws IOException {
        List<Span> spans = paths.isEmpty() ? List.of(new Span(0, size())) : spansOf(paths);
        List<Integer> needed = spans.stream()
                .flatMap(span -> IntStream.rangeClosed(chunkAt(span.start()), chunkAt(span.end() - 1))
                        .boxed())
                .distinct()
                .toList();
        backup.require(needed.stream().map(chunks::get).toList());
        SpanFilter filter = new SpanFilter(spans, sink);
        try (Download<Integer> download = backup.download(needed, chunks::get)) {
            for (Fetched<Integer> next = download.next(); next != null; next = download.next()) {
                try (Fetched<Integer> chunk = next) {
                    filter.position = (long) chunk.item() * layout.chunkSize();
                    chunk.bytes().writeTo(filter);
                    job.advance(chunk.bytes().size());
                }
            }
        }
    }

    private FileIndex index() {
        if (index == null) {
            index = FileIndex.read(backup);
        }
        return index;
    }

    private List<Span> spansOf(Set<String> paths) {
        return index().files().stream()
                .filter(file -> paths.contains(file.path()))
                .flatMap(file -> file.spans().stream())
                .sorted(Comparator.comparingLong(Span::start))
                .toList();
    }

    private int chunkAt(long position) {
        if (position < 0 || position >= size()) {
            throw backup.damage("contents", "points past the end of the stream");
        }
        return (int) (position / layout.chunkSize());
    }

    /** Lets through the bytes that lie in the spans. */
    private static final class SpanFilter extends OutputStream {
        private final Deque<Span> spans;
        private final OutputStream sink;
        long position;

        SpanFilter(List<Span> spans, OutputStream sink) {
            this.spans = new ArrayDeque<>(spans);
            this.sink = sink;
        }

        @Override
        public void write(int value) throws IOException {
            write(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int start, int length) throws IOException {
            long end = position + length;
            for (Span span = spans.peek(); span != null && span.start() < end; span = spans.peek()) {
                long from = Math.max(span.start(), position);
                sink.write(bytes, start + (int) (from - position), (int) (Math.min(span.end(), end) - from));
                if (span.end() > end) {
                    break;
                }
                spans.remove();
            }
            position = end;
        }
    }
}
