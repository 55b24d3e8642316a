package dev.lifeboat.core.repository;

import dev.lifeboat.core.storage.ObjectInfo;
import dev.lifeboat.core.transfer.Transfer;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Append-only records about backups. Type, time and backup id are in each key, so a listing answers most questions.
 * Records are not encrypted, and must name no schema or table.
 */
public final class EventLog {
    /** A drill restored the backup and found it right. */
    public static final String PROVEN = "proven";

    /** {@code verify} found a fault in it. */
    public static final String DAMAGED = "damaged";

    /** {@code verify} found none, after it had found one in the backup or an ancestor. */
    public static final String SOUND = "sound";

    static final String CLAIMING = "claiming";
    static final String HEARTBEAT = "heartbeat";
    static final String ABANDONED = "abandoned";
    static final String COPYING = "copying";
    public static final String DELETING = "deleting";

    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmss.SSS'Z'", Locale.ROOT).withZone(ZoneOffset.UTC);

    private static final Pattern FILE = Pattern.compile("([^_/]+)_([^/]*)_([^_/]+)\\.json");

    /** {@code time} is by the writer's clock, and {@code stored} by the storage's. */
    public record Entry(String key, String type, String id, Instant time, Instant stored) {}

    private final Transfer transfer;
    private final Clock clock;

    private final Function<String, Collection<ObjectInfo>> listing;

    EventLog(Transfer transfer, Clock clock) {
        this(transfer, clock, transfer::list);
    }

    private EventLog(Transfer transfer, Clock clock, Function<String, Collection<ObjectInfo>> listing) {
        this.transfer = transfer;
        this.clock = clock;
        this.listing = listing;
    }

    /** The records of all backups as they are now, from one listing. For a question that is asked of every backup. */
    public EventLog snapshot() {
        NavigableMap<String, ObjectInfo> all = new TreeMap<>();
        transfer.list(Layout.EVENTS).forEach(object -> all.put(object.key(), object));
        return new EventLog(
                transfer,
                clock,
                prefix -> all.subMap(prefix, prefix + Character.MAX_VALUE).values());
    }

    /** Gives the target those of the backup's records whose type starts so, and that it lacks. */
    void copyTo(EventLog target, Manifest backup, String type) {
        List<Entry> records = startingWith(backup.name(), type).stream()
                .filter(entry -> entry.id().equals(backup.id()))
                .toList();
        Set<String> there = records.isEmpty()
                ? Set.of()
                : target.startingWith(backup.name(), type).stream()
                        .map(Entry::key)
                        .collect(Collectors.toSet());
        for (Entry entry : records) {
            if (!there.contains(entry.key())) {
                target.transfer.putIfAbsent(entry.key(), transfer.get(entry.key()));
            }
        }
    }

    /** Stores {@code record} as JSON. {@code type} is a word in lower case. */
    public void append(Manifest backup, String type, Object record) {
        append(backup.name(), backup.id(), type, record);
    }

    /** Oldest first. */
    public List<Entry> list(Manifest backup, String type) {
        return list(backup.name(), backup.id(), type);
    }

    public Optional<Entry> last(Manifest backup, String type) {
        return list(backup, type).stream().reduce((earlier, later) -> later);
    }

    public <T> T read(Entry entry, Class<T> type) {
        return StoredJson.read(
                transfer.get(entry.key()), type, transfer.location().describe(entry.key()));
    }

    /** Returns the record's key. */
    public String append(String name, String id, String type, Object record) {
        String key = prefix(name, id, type) + TIME.format(clock.instant()) + ".json";
        // False means that the same event is already there for this very millisecond.
        transfer.putIfAbsent(key, StoredJson.write(record));
        return key;
    }

    public List<Entry> list(String name, String id, String type) {
        return parse(name, prefix(name, id, type));
    }

    /** The records under a name whose type starts so, whichever backup of that name they are about. */
    List<Entry> startingWith(String name, String type) {
        return parse(name, Layout.events(name) + type);
    }

    private List<Entry> parse(String name, String prefix) {
        List<Entry> entries = new ArrayList<>();
        for (ObjectInfo object : listing.apply(prefix)) {
            Matcher parts =
                    FILE.matcher(object.key().substring(Layout.events(name).length()));
            try {
                if (parts.matches()) {
                    Instant time = TIME.parse(parts.group(3), Instant::from);
                    entries.add(new Entry(object.key(), parts.group(1), parts.group(2), time, object.modified()));
                }
            } catch (DateTimeParseException notOurs) {
                // Such as an editor's copy of a record.
            }
        }
        return entries;
    }

    private static String prefix(String name, String id, String type) {
        return Layout.events(name) + type + "_" + id + "_";
    }
}
