package dev.lifeboat.core.server.environment;

import com.google.common.collect.Iterables;
import com.google.common.collect.Iterators;
import dev.lifeboat.core.server.Row;
import dev.lifeboat.core.server.RowStream;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.sql.Sql;
import java.time.Instant;
import java.time.ZoneId;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The {@code mysql.time_zone} tables. The zones keep their IDs, which a binary log may refer to. Most have the rules of
 * another, and those are stored once.
 *
 * @param names each with its zone's ID
 * @param leapSeconds pairs of a moment and a correction
 */
public record NamedZones(Map<String, Long> names, List<Group> groups, List<Long> leapSeconds) {
    private static final int ROWS_PER_INSERT = 10_000;

    private static final Pattern CONVERSION = Pattern.compile("(?i)\\bconvert_tz\\s*\\(");
    private static final Pattern BETWEEN_OFFSETS =
            Pattern.compile("(?i)(?:,\\s*(?:_\\w+\\s*)?'(?:[+-]\\d+:\\d+|SYSTEM)'\\s*){2}\\)");

    /** The zones that have the same rules. */
    public record Group(List<Long> ids, Rules rules) {}

    /** {@code transitions} are pairs of a moment and the ID of the type that holds from then on. */
    public record Rules(boolean leapSeconds, List<Type> types, List<Long> transitions) {}

    public record Type(long id, long offset, boolean summer, String abbreviation) {}

    static NamedZones read(Session session) {
        Map<String, Long> names = new TreeMap<>();
        session.query("SELECT Name, Time_zone_id FROM mysql.time_zone_name")
                .forEach(row -> names.put(row.text(0), row.number(1)));
        Map<Long, Rules> zones = new TreeMap<>();
        session.query("SELECT Time_zone_id, Use_leap_seconds = 'Y' FROM mysql.time_zone")
                .forEach(row ->
                        zones.put(row.number(0), new Rules(row.number(1) == 1, new ArrayList<>(), new ArrayList<>())));
        each(
                session,
                "Transition_type_id, `Offset`, Is_DST, Abbreviation FROM mysql.time_zone_transition_type",
                zones,
                (rules, row) ->
                        rules.types().add(new Type(row.number(1), row.number(2), row.number(3) == 1, row.text(4))));
        each(
                session,
                "Transition_time, Transition_type_id FROM mysql.time_zone_transition",
                zones,
                (rules, row) -> Collections.addAll(rules.transitions(), Long.valueOf(row.text(1)), row.number(2)));
        Map<Rules, List<Long>> ids = new LinkedHashMap<>();
        zones.forEach((id, rules) ->
                ids.computeIfAbsent(rules, unused -> new ArrayList<>()).add(id));
        return new NamedZones(
                names,
                ids.entrySet().stream()
                        .map(group -> new Group(group.getValue(), group.getKey()))
                        .toList(),
                session.query("SELECT Transition_time, Correction FROM mysql.time_zone_leap_second ORDER BY 1").stream()
                        .flatMap(row -> Stream.of(row.number(0), row.number(1)))
                        .toList());
    }

    /** From Java's own database, for a backup that holds none. A name that Java does not know is left out. */
    public static NamedZones ofJava(Set<String> wanted) {
        Map<String, Long> names = new TreeMap<>();
        List<Group> groups = new ArrayList<>();
        for (String id : new TreeSet<>(ZoneId.getAvailableZoneIds())) {
            if (wanted.stream().anyMatch(id::equalsIgnoreCase)) {
                names.put(id, groups.size() + 1L);
                groups.add(new Group(
                        List.of(groups.size() + 1L), rulesOf(ZoneId.of(id).getRules())));
            }
        }
        return new NamedZones(names, groups, List.of());
    }

    /** Whether it has a CONVERT_TZ that may be given the name of a zone, which gives NULL where the name is unknown. */
    public static boolean mayBeUsedBy(String sql) {
        long conversions = CONVERSION.matcher(sql).results().count();
        return conversions > 0
                && conversions > BETWEEN_OFFSETS.matcher(sql).results().count();
    }

    /** As {@link #read}, for any account. Empty if the server has zones and the account may not read them. */
    static Optional<NamedZones> readIfAllowed(Session session) {
        return EnvironmentReader.attempt(() -> read(session))
                .or(() -> areOn(session) ? Optional.empty() : Optional.of(ofJava(Set.of())));
    }

    /** Whether the server knows any of the usual names. Any account may ask. */
    public static boolean areOn(Session session) {
        // The server keeps each zone that it is asked for, so one that nearly all have goes first.
        return Stream.of(Set.of("UTC"), ZoneId.getAvailableZoneIds())
                .anyMatch(some -> missingOn(session, some).size() < some.size());
    }

    /** Those of the names that the server does not know. Any account may ask. */
    public static List<String> missingOn(Session session, Collection<String> wanted) {
        List<String> missing = new ArrayList<>();
        for (List<String> some : Iterables.partition(wanted, 100)) {
            Row answers = session.row(some.stream()
                    .map(name -> "CONVERT_TZ('2001-01-01', '+00:00', %s)".formatted(Sql.quoted(name)))
                    .collect(Collectors.joining(", ", "SELECT ", "")));
            IntStream.range(0, some.size()).filter(answers::isNull).forEach(i -> missing.add(some.get(i)));
        }
        return missing;
    }

    /** Those that a server lacks, by its table of names. Asking for each would make it load them all, for good. */
    public List<String> missingOn(Session session) {
        Set<String> present = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        return EnvironmentReader.attempt(() -> present.addAll(session.column("SELECT Name FROM mysql.time_zone_name")))
                .map(read -> names.keySet().stream()
                        .filter(name -> !present.contains(name))
                        .toList())
                .orElseGet(() ->
                        missingOn(session, names.keySet().stream().limit(1).toList())
                                        .isEmpty()
                                ? List.of()
                                : List.copyOf(names.keySet()));
    }

    /** For a server that has no named zones. The names go last, so that an interrupted attempt counts for nothing. */
    public void install(Session session) {
        Stream.of("time_zone", "time_zone_transition_type", "time_zone_transition", "time_zone_leap_second")
                .forEach(table -> session.execute("DELETE FROM mysql." + table));
        insert(session, "time_zone", rows((id, rules) -> Stream.of(id + (rules.leapSeconds() ? ",'Y'" : ",'N'"))));
        insert(
                session,
                "time_zone_transition_type",
                rows((id, rules) -> rules.types().stream()
                        .map(type -> id + "," + type.id() + "," + type.offset() + "," + type.summer() + ","
                                + Sql.quoted(type.abbreviation()))));
        insert(
                session,
                "time_zone_transition",
                rows((id, rules) -> pairs(rules.transitions()).map(pair -> id + "," + pair)));
        insert(session, "time_zone_leap_second", pairs(leapSeconds));
        insert(
                session,
                "time_zone_name",
                names.entrySet().stream().map(name -> Sql.quoted(name.getKey()) + "," + name.getValue()));
    }

    private Stream<String> rows(BiFunction<Long, Rules, Stream<String>> ofZone) {
        Map<Long, Rules> zones = new TreeMap<>();
        groups.forEach(group -> group.ids().forEach(id -> zones.put(id, group.rules())));
        return zones.entrySet().stream().flatMap(zone -> ofZone.apply(zone.getKey(), zone.getValue()));
    }

    private static Stream<String> pairs(List<Long> numbers) {
        return IntStream.range(0, numbers.size() / 2).mapToObj(i -> numbers.get(2 * i) + "," + numbers.get(2 * i + 1));
    }

    private static void insert(Session session, String table, Stream<String> rows) {
        Iterators.partition(rows.iterator(), ROWS_PER_INSERT)
                .forEachRemaining(some ->
                        session.execute("INSERT INTO mysql.%s VALUES (%s)".formatted(table, String.join("),(", some))));
    }

    private static void each(Session session, String columns, Map<Long, Rules> zones, BiConsumer<Rules, Row> add) {
        try (RowStream rows = session.stream("SELECT Time_zone_id, " + columns + " ORDER BY 1, 2")) {
            while (rows.next()) {
                Row row = rows.row();
                Optional.ofNullable(zones.get(row.number(0))).ifPresent(rules -> add.accept(rules, row));
            }
        }
    }

    private static Rules rulesOf(ZoneRules zone) {
        List<Integer> offsets =
                new ArrayList<>(List.of(zone.getOffset(Instant.EPOCH).getTotalSeconds()));
        List<Long> transitions = new ArrayList<>();
        for (ZoneOffsetTransition change = zone.nextTransition(Instant.EPOCH);
                change != null && change.toEpochSecond() <= Integer.MAX_VALUE;
                change = zone.nextTransition(change.getInstant())) {
            Integer offset = change.getOffsetAfter().getTotalSeconds();
            if (!offsets.contains(offset)) {
                offsets.add(offset);
            }
            Collections.addAll(transitions, change.toEpochSecond(), (long) offsets.indexOf(offset));
        }
        return new Rules(
                false,
                IntStream.range(0, offsets.size())
                        .mapToObj(id -> new Type(id, offsets.get(id), false, ""))
                        .toList(),
                transitions);
    }
}
