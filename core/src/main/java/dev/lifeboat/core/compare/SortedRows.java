package dev.lifeboat.core.compare;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Iterators;
import dev.lifeboat.core.io.ScratchFile;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Entries in the order of their keys' bytes. What does not fit in memory goes to sorted files, which are merged. */
public final class SortedRows implements Iterable<SortedRows.Entry>, AutoCloseable {
    private static final int MOST_BYTES = 24 * Units.MIB;
    private static final int KEPT_WHEN_READ = 64 * Units.KIB;
    private static final int OVERHEAD = 64;
    private static final int MERGED_AT_ONCE = 16;
    private static final Comparator<Entry> ORDER = (one, other) -> Arrays.compareUnsigned(one.key, other.key);

    /** Neither array is copied. */
    public static final class Entry {
        public final byte[] key;
        public final byte[] value;

        private Entry(byte[] key, byte[] value) {
            this.key = key;
            this.value = value;
        }
    }

    /** {@code level} counts the merges that made it. */
    private record Run(ScratchFile file, long entries, int level) {}

    private final Path folder;
    private final Job job;
    private final int mostBytes;
    private final List<Run> runs = new ArrayList<>();
    private final Set<InputStream> reading = new HashSet<>();
    private List<Entry> pending = new ArrayList<>();
    private long pendingBytes;
    private long size;

    public SortedRows(Path folder, Job job) {
        this(folder, job, MOST_BYTES);
    }

    SortedRows(Path folder, Job job, int mostBytes) {
        this.folder = folder;
        this.job = job;
        this.mostBytes = mostBytes;
    }

    public void add(byte[] key, byte[] value) {
        pending.add(new Entry(key, value));
        pendingBytes += (long) key.length + value.length + OVERHEAD;
        size++;
        if (pendingBytes >= mostBytes) {
            spill();
        }
    }

    public boolean isEmpty() {
        return size == 0;
    }

    /** Gives its memory back, once nothing more is to be added. */
    public SortedRows seal() {
        if (pendingBytes > KEPT_WHEN_READ) {
            spill();
        }
        pending.sort(ORDER);
        return this;
    }

    @Override
    public Iterator<Entry> iterator() {
        seal();
        return Iterators.mergeSorted(List.of(merge(runs), pending.iterator()), ORDER);
    }

    @Override
    public void close() {
        try {
            for (InputStream in : reading) {
                in.close();
            }
            for (Run run : runs) {
                run.file().delete();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        reading.clear();
        runs.clear();
        pending = new ArrayList<>();
    }

    private void spill() {
        pending.sort(ORDER);
        runs.add(write(pending.iterator(), 0));
        pending = new ArrayList<>();
        pendingBytes = 0;
        while (runs.size() >= MERGED_AT_ONCE
                && runs.get(runs.size() - MERGED_AT_ONCE).level()
                        == runs.get(runs.size() - 1).level()) {
            List<Run> peers = runs.subList(runs.size() - MERGED_AT_ONCE, runs.size());
            Run merged = write(merge(peers), peers.get(0).level() + 1);
            for (Run run : peers) {
                try {
                    run.file().delete();
                } catch (IOException e) {
                    throw run.file().failure(e);
                }
            }
            peers.clear();
            runs.add(merged);
        }
    }

    private Run write(Iterator<Entry> entries, int level) {
        ScratchFile file = new ScratchFile(folder);
        long count = 0;
        try (DataOutputStream out = new DataOutputStream(file.write())) {
            for (; entries.hasNext(); count++) {
                Entry entry = entries.next();
                out.writeLong((long) entry.key.length << 32 | entry.value.length);
                out.write(entry.key);
                out.write(entry.value);
            }
        } catch (IOException e) {
            throw file.failure(e);
        }
        return new Run(file, count, level);
    }

    private Iterator<Entry> merge(List<Run> some) {
        return Iterators.mergeSorted(some.stream().map(this::read).toList(), ORDER);
    }

    private Iterator<Entry> read(Run run) {
        DataInputStream in = new DataInputStream(run.file().read());
        reading.add(in);
        return new AbstractIterator<>() {
            private long left = run.entries();

            @Override
            protected @Nullable Entry computeNext() {
                job.checkCancelled();
                try {
                    if (left-- == 0) {
                        reading.remove(in);
                        in.close();
                        return endOfData();
                    }
                    long lengths = in.readLong();
                    Entry entry = new Entry(new byte[(int) (lengths >>> 32)], new byte[(int) lengths]);
                    in.readFully(entry.key);
                    in.readFully(entry.value);
                    return entry;
                } catch (IOException e) {
                    throw run.file().failure(e);
                }
            }
        };
    }
}
