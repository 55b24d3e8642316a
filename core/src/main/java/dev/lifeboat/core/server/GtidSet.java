package dev.lifeboat.core.server;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import com.google.common.base.Ascii;
import com.google.common.collect.DiscreteDomain;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A set of transactions of either vendor. Only {@link #add} and {@link #addAll} change it.
 *
 * <p>MariaDB names just the last transaction of each server, or of each domain, so there a GTID stands for itself and
 * all that the same server committed before it in that domain.
 */
public final class GtidSet {
    private static final Pattern RANGE = Pattern.compile("(\\d{1,18})(?:-(\\d{1,18}))?");

    /** By {@link Gtid#source()}. No value is empty, and every range is closed below and open above. */
    private final Map<String, RangeSet<Long>> numbers = new TreeMap<>();

    /** Reads what a server prints: MySQL's set, or MariaDB's position or state. */
    @JsonCreator
    public static GtidSet parse(String text) {
        return tryParse(text)
                .orElseThrow(() -> Failure.damaged(
                        Subject.SERVER, "'%s' is not a set of GTIDs.".formatted(text), "Check its source."));
    }

    public static Optional<GtidSet> tryParse(String text) {
        GtidSet set = new GtidSet();
        for (String part : text.replaceAll("\\s", "").split(",", -1)) {
            if (part.contains(":")) {
                if (!set.addMysql(part.split(":", -1))) {
                    return Optional.empty();
                }
            } else if (!part.isEmpty()) {
                Optional<Gtid> gtid = Gtid.parse(part);
                if (gtid.isEmpty()) {
                    return Optional.empty();
                }
                set.add(gtid.get());
            }
        }
        return Optional.of(set);
    }

    public static GtidSet of(Collection<Gtid> gtids) {
        GtidSet set = new GtidSet();
        gtids.forEach(set::add);
        return set;
    }

    public void add(Gtid gtid) {
        add(gtid.source(), gtid.mariaDb() ? 1 : gtid.number(), gtid.number());
    }

    public void add(String source, long first, long last) {
        if (first <= last) {
            numbers.computeIfAbsent(source, unused -> TreeRangeSet.create())
                    .add(Range.closed(first, last).canonical(DiscreteDomain.longs()));
        }
    }

    public void addAll(GtidSet other) {
        other.numbers.forEach((source, ranges) ->
                numbers.computeIfAbsent(source, unused -> TreeRangeSet.create()).addAll(ranges));
    }

    public GtidSet copy() {
        return plus(this);
    }

    public GtidSet plus(GtidSet other) {
        GtidSet sum = new GtidSet();
        sum.addAll(this);
        sum.addAll(other);
        return sum;
    }

    public GtidSet minus(GtidSet other) {
        GtidSet rest = copy();
        other.numbers.forEach((source, ranges) -> rest.numbers.computeIfPresent(source, (unused, own) -> {
            own.removeAll(ranges);
            return own.isEmpty() ? null : own;
        }));
        return rest;
    }

    public GtidSet common(GtidSet other) {
        return minus(minus(other));
    }

    /** The transactions that a server first committed; see {@link Gtid#origin()}. */
    public GtidSet from(String origin) {
        GtidSet own = copy();
        own.numbers.keySet().removeIf(source -> !gtid(source, 1).origin().equals(origin));
        return own;
    }

    public boolean isEmpty() {
        return numbers.isEmpty();
    }

    /** Whether its source is named here, with its number. */
    public boolean lists(Gtid gtid) {
        RangeSet<Long> ranges = numbers.get(gtid.source());
        return ranges != null && ranges.contains(gtid.number());
    }

    /** As {@link #lists}, but a MariaDB position also holds what servers that it does not name committed earlier. */
    public boolean contains(Gtid gtid) {
        return (gtid.mariaDb() && !numbers.containsKey(gtid.source()))
                ? lastOfSequence(gtid)
                        .filter(last -> last.number() >= gtid.number())
                        .isPresent()
                : lists(gtid);
    }

    /** Those that {@code holder} does not {@linkplain #contains contain}. */
    public GtidSet lackingIn(GtidSet holder) {
        return minus(holder)
                .minus(of(lasts().stream()
                        .filter(last -> last.mariaDb() && holder.contains(last))
                        .toList()));
    }

    public boolean containsAll(GtidSet other) {
        return other.lackingIn(this).isEmpty();
    }

    /** The first of each source. */
    public List<Gtid> firsts() {
        return numbers.entrySet().stream()
                .map(source -> gtid(source.getKey(), source.getValue().span().lowerEndpoint()))
                .toList();
    }

    /** The last of each source. */
    public List<Gtid> lasts() {
        return numbers.entrySet().stream()
                .map(source -> gtid(source.getKey(), source.getValue().span().upperEndpoint() - 1))
                .toList();
    }

    /** The one with the highest number in that GTID's {@linkplain Gtid#sequence() sequence}. */
    public Optional<Gtid> lastOfSequence(Gtid gtid) {
        return lasts().stream()
                .filter(last -> last.sequence().equals(gtid.sequence()))
                .max(Comparator.comparingLong(Gtid::number));
    }

    /** What a replica starts from: MySQL's whole set, or the last of each of MariaDB's domains. */
    public String position() {
        return minus(of(lasts().stream()
                        .filter(last -> last.mariaDb()
                                && !lastOfSequence(last).orElseThrow().equals(last))
                        .toList()))
                .toString();
    }

    /** For messages: it also says where MariaDB's ranges begin, and is cut short. */
    public String describe() {
        return Ascii.truncate(spell(true), 300, "...");
    }

    /** As a server takes it. */
    @JsonValue
    @Override
    public String toString() {
        return spell(false);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof GtidSet set && numbers.equals(set.numbers);
    }

    @Override
    public int hashCode() {
        return numbers.hashCode();
    }

    private String spell(boolean withFirsts) {
        List<String> parts = new ArrayList<>();
        numbers.forEach((source, ranges) -> {
            Gtid first = gtid(source, ranges.span().lowerEndpoint());
            Gtid last = gtid(source, ranges.span().upperEndpoint() - 1);
            if (last.mariaDb()) {
                parts.add(withFirsts && !first.equals(last) ? first + " to " + last : last.toString());
            } else {
                parts.add(ranges.asRanges().stream()
                        .map(GtidSet::spell)
                        .collect(Collectors.joining(":", source + ":", "")));
            }
        });
        return String.join(",", parts);
    }

    private static String spell(Range<Long> range) {
        long last = range.upperEndpoint() - 1;
        return range.lowerEndpoint() + (range.lowerEndpoint() == last ? "" : "-" + last);
    }

    /** In {@code uuid:1-5:9:tag:1-3}, a tag applies to the ranges after it. */
    private boolean addMysql(String[] items) {
        String source = items[0];
        for (int i = 1; i < items.length; i++) {
            Matcher range = RANGE.matcher(items[i]);
            boolean isRange = range.matches();
            source = isRange ? source : items[0] + ":" + items[i];
            Optional<Gtid> first = Gtid.parse(source + ":" + (isRange ? range.group(1) : "1"));
            if (first.isEmpty()) {
                return false;
            }
            if (isRange) {
                long last = Long.parseLong(Objects.requireNonNullElse(range.group(2), range.group(1)));
                add(first.get().source(), first.get().number(), last);
            }
        }
        return true;
    }

    /** MariaDB's source is two numbers, and MySQL's has the four dashes of a UUID. */
    private static Gtid gtid(String source, long number) {
        return new Gtid(source, number, source.indexOf('-') == source.lastIndexOf('-'));
    }
}
