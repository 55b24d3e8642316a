package dev.lifeboat.core.compare.undo;

import com.google.common.primitives.ImmutableIntArray;
import java.util.Arrays;

/** Orders a table's updates so that each unique value is given up before another row takes it. */
final class UpdateOrder {
    /** The turn of an update that waits, in the end, for itself. */
    static final int NEVER = Integer.MAX_VALUE;

    private final ImmutableIntArray.Builder givers = ImmutableIntArray.builder();
    private final ImmutableIntArray.Builder takers = ImmutableIntArray.builder();

    /** Both are numbers of edits. */
    void add(int giver, int taker) {
        givers.add(giver);
        takers.add(taker);
    }

    /** For each of so many edits, how many others must go one after another before it. */
    int[] turns(int edits) {
        ImmutableIntArray from = givers.build();
        ImmutableIntArray to = takers.build();
        int[] awaited = new int[edits];
        // The pairs of each giver, as a linked list.
        int[] firstPair = new int[edits];
        int[] nextPair = new int[from.length()];
        Arrays.fill(firstPair, -1);
        for (int pair = 0; pair < from.length(); pair++) {
            awaited[to.get(pair)]++;
            nextPair[pair] = firstPair[from.get(pair)];
            firstPair[from.get(pair)] = pair;
        }
        int[] turns = new int[edits];
        int[] ready = new int[edits];
        int count = 0;
        for (int edit = 0; edit < edits; edit++) {
            if (awaited[edit] == 0) {
                ready[count++] = edit;
            }
        }
        while (count > 0) {
            int giver = ready[--count];
            for (int pair = firstPair[giver]; pair >= 0; pair = nextPair[pair]) {
                int taker = to.get(pair);
                turns[taker] = Math.max(turns[taker], turns[giver] + 1);
                if (--awaited[taker] == 0) {
                    ready[count++] = taker;
                }
            }
        }
        Arrays.setAll(turns, edit -> awaited[edit] > 0 ? NEVER : turns[edit]);
        return turns;
    }
}
