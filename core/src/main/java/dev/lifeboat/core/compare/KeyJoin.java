package dev.lifeboat.core.compare;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterators;
import com.google.common.collect.PeekingIterator;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Walks two sorted sets of entries side by side. */
public final class KeyJoin {
    /** One of the entries that a side has under a key, and how many it has. {@code value} is null if there are none. */
    public static final class Side {
        public final byte @Nullable [] value;
        public final long copies;

        private Side(byte @Nullable [] value, long copies) {
            this.value = value;
            this.copies = copies;
        }
    }

    /** Is called once for each key that either side has. */
    public interface Visitor {
        void visit(byte[] key, Side left, Side right);
    }

    /** A third set of entries beside a walk. It is asked for keys in their order. */
    public static final class Alongside {
        private final PeekingIterator<SortedRows.Entry> entries;

        public Alongside(SortedRows rows) {
            this.entries = Iterators.peekingIterator(rows.iterator());
        }

        public void forEachUnder(byte[] key, Consumer<byte[]> values) {
            while (entries.hasNext() && Arrays.compareUnsigned(nextKey(entries), key) <= 0) {
                SortedRows.Entry entry = requireNonNull(entries.next());
                if (Arrays.equals(entry.key, key)) {
                    values.accept(entry.value);
                }
            }
        }
    }

    private KeyJoin() {}

    public static void walk(SortedRows left, SortedRows right, Visitor visitor) {
        PeekingIterator<SortedRows.Entry> one = Iterators.peekingIterator(left.iterator());
        PeekingIterator<SortedRows.Entry> other = Iterators.peekingIterator(right.iterator());
        while (one.hasNext() || other.hasNext()) {
            boolean leftFirst =
                    !other.hasNext() || (one.hasNext() && Arrays.compareUnsigned(nextKey(one), nextKey(other)) <= 0);
            byte[] key = nextKey(leftFirst ? one : other);
            visitor.visit(key, take(one, key), take(other, key));
        }
    }

    private static Side take(PeekingIterator<SortedRows.Entry> entries, byte[] key) {
        byte[] value = null;
        long copies = 0;
        for (; entries.hasNext() && Arrays.equals(nextKey(entries), key); copies++) {
            value = requireNonNull(entries.next()).value;
        }
        return new Side(value, copies);
    }

    private static byte[] nextKey(PeekingIterator<SortedRows.Entry> entries) {
        return requireNonNull(entries.peek()).key;
    }
}
