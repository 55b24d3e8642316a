package dev.lifeboat.gui.timeline;

import dev.lifeboat.core.binlog.search.LoggedTransaction;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;

/** Keeps the newest of a search's matches, and apart from those the newest destructive ones, in memory that does not grow. */
final class Shortlist implements Consumer<LoggedTransaction> {
    static final int KEPT = 5000;
    private static final int MOST_TABLES = 20_000;

    private final Deque<LoggedTransaction> ordinary = new ArrayDeque<>();
    private final Deque<LoggedTransaction> destructive = new ArrayDeque<>();
    private final Map<LoggedTransaction, Long> places = new HashMap<>();
    private final Set<String> tables = new TreeSet<>();
    private long count;

    @Override
    public void accept(LoggedTransaction transaction) {
        Deque<LoggedTransaction> kind = transaction.marks().isEmpty() ? ordinary : destructive;
        kind.add(transaction);
        places.put(transaction, count++);
        if (kind.size() > KEPT) {
            places.remove(kind.removeFirst());
        }
        if (tables.size() < MOST_TABLES) {
            tables.addAll(transaction.tables());
        }
    }

    /** In the reverse order of the log. */
    List<LoggedTransaction> newestFirst() {
        return places.entrySet().stream()
                .sorted(Map.Entry.<LoggedTransaction, Long>comparingByValue().reversed())
                .map(Map.Entry::getKey)
                .toList();
    }

    long count() {
        return count;
    }

    List<String> tables() {
        return List.copyOf(tables);
    }
}
