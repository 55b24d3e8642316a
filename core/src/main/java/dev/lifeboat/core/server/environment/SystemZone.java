package dev.lifeboat.core.server.environment;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import dev.lifeboat.core.server.Session;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneRules;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TimeZone;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * The time zone that a server calls SYSTEM, over the range of a TIMESTAMP. A server tells only an abbreviation, which
 * many zones share, so the offsets are measured.
 *
 * @param offsets seconds east of UTC, each by the moment from which it holds; the first from 0
 */
public record SystemZone(String abbreviation, NavigableMap<Long, Integer> offsets) {
    private static final long WEEK = Duration.ofDays(7).toSeconds();
    private static final long WEEKS = Integer.MAX_VALUE / WEEK;

    public SystemZone {
        offsets = Collections.unmodifiableNavigableMap(new TreeMap<>(offsets));
        requireNonNull(offsets.get(0L));
    }

    /** Looks at each week, and then halves those in which the offset changes. */
    public static SystemZone read(Session session) {
        String digits = rows(LongStream.range(0, 16).boxed().toList());
        String weeks =
                "SELECT (1 + a.t * 256 + b.t * 16 + c.t) * %d AS t FROM (%2$s) a, (%2$s) b, (%2$s) c HAVING t <= %3$d"
                        .formatted(WEEK, digits, WEEKS * WEEK);
        NavigableMap<Long, Integer> known = offsetsAt(weeks, session);
        for (List<Long> between = midpoints(known); !between.isEmpty(); between = midpoints(known)) {
            known.putAll(offsetsAt(rows(between), session));
        }
        NavigableMap<Long, Integer> changes =
                new TreeMap<>(Map.of(0L, known.firstEntry().getValue()));
        known.forEach((time, offset) -> {
            if (!offset.equals(changes.lastEntry().getValue())) {
                changes.put(time, offset);
            }
        });
        return new SystemZone(session.text("SELECT @@system_time_zone"), changes);
    }

    public boolean agreesWith(SystemZone other) {
        return offsets.equals(other.offsets);
    }

    public boolean agreesWith(ZoneId zone) {
        return disagreements(zone) == 0;
    }

    /** The zone of the IANA database that is closest, as TZ and {@code timedatectl} take it. */
    public String name() {
        if (agreesWith(ZoneOffset.UTC)) {
            return "UTC";
        }
        return ZoneId.getAvailableZoneIds().stream()
                .filter(id -> id.matches("(Africa|America|Asia|Atlantic|Australia|Etc|Europe|Indian|Pacific)/.*"))
                .map(id -> Map.entry(id, 2 * disagreements(ZoneId.of(id)) + (isAbbreviatedSo(id) ? 0 : 1)))
                .min(Map.Entry.<String, Long>comparingByValue().thenComparing(Map.Entry.comparingByKey()))
                .orElseThrow()
                .getKey();
    }

    /** A file in the format TZif, version 1, which TZ can name on a machine that has no zones installed. */
    public byte[] file() {
        List<Integer> types = offsets.values().stream().distinct().limit(256).toList();
        byte[] label = ((abbreviation.matches("[\\w+-]{3,6}") ? abbreviation : "LMT") + "\0").getBytes(US_ASCII);
        ByteBuffer file = ByteBuffer.allocate(44 + 5 * offsets.size() + 6 * types.size() + label.length);
        file.put("TZif".getBytes(US_ASCII)).position(32);
        file.putInt(offsets.size()).putInt(types.size()).putInt(label.length);
        offsets.keySet().forEach(time -> file.putInt(time.intValue()));
        offsets.values().forEach(offset -> file.put((byte) types.indexOf(offset)));
        types.forEach(offset -> file.putInt(offset).putShort((short) 0));
        return file.put(label).array();
    }

    private boolean isAbbreviatedSo(String id) {
        TimeZone zone = TimeZone.getTimeZone(id);
        return Stream.of(false, true)
                .anyMatch(summer ->
                        zone.getDisplayName(summer, TimeZone.SHORT, Locale.US).equals(abbreviation));
    }

    /** Counted on both sides of each change, and twice a year. */
    private long disagreements(ZoneId zone) {
        ZoneRules rules = zone.getRules();
        return LongStream.concat(
                        offsets.keySet().stream().flatMapToLong(time -> LongStream.of(time - 1, time)),
                        LongStream.iterate(WEEK, time -> time < WEEKS * WEEK, time -> time + 26 * WEEK))
                .filter(time -> time >= WEEK)
                .filter(time -> rules.getOffset(Instant.ofEpochSecond(time)).getTotalSeconds()
                        != requireNonNull(offsets.floorEntry(time)).getValue())
                .count();
    }

    private static List<Long> midpoints(NavigableMap<Long, Integer> known) {
        List<Long> midpoints = new ArrayList<>();
        known.forEach((time, offset) -> {
            Map.Entry<Long, Integer> next = known.higherEntry(time);
            if (next != null && !next.getValue().equals(offset) && next.getKey() > time + 1) {
                midpoints.add((time + next.getKey()) / 2);
            }
        });
        return midpoints;
    }

    /** A session is in UTC. */
    private static NavigableMap<Long, Integer> offsetsAt(String times, Session session) {
        NavigableMap<Long, Integer> offsets = new TreeMap<>();
        session.query(
                        "SELECT t, TIMESTAMPDIFF(SECOND, FROM_UNIXTIME(t), CONVERT_TZ(FROM_UNIXTIME(t), '+00:00', 'SYSTEM')) FROM ("
                                + times + ") times")
                .forEach(row -> offsets.put(row.number(0), (int) row.number(1)));
        return offsets;
    }

    private static String rows(List<Long> numbers) {
        return numbers.stream().map(number -> "SELECT " + number + " AS t").collect(Collectors.joining(" UNION ALL "));
    }
}
