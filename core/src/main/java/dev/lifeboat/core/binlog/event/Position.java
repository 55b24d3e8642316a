package dev.lifeboat.core.binlog.event;

import dev.lifeboat.core.repository.Manifest;
import java.util.Comparator;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A place in a server's binary logs: the number that ends a file's name, and an offset in that file. */
public record Position(long file, long offset) implements Comparable<Position> {
    private static final Pattern NUMBER = Pattern.compile(".*\\.(\\d{1,10})", Pattern.DOTALL);
    private static final Pattern SPELLING = Pattern.compile("([^:]*):(\\d{1,18})");
    private static final Comparator<Position> ORDER =
            Comparator.comparingLong(Position::file).thenComparingLong(Position::offset);

    public static Optional<Position> of(String fileName, long offset) {
        Matcher name = NUMBER.matcher(fileName);
        return name.matches() ? Optional.of(new Position(Long.parseLong(name.group(1)), offset)) : Optional.empty();
    }

    /** Reads {@code FILE:POSITION}. */
    public static Optional<Position> parse(String text) {
        Matcher parts = SPELLING.matcher(text);
        return parts.matches() ? of(parts.group(1), Long.parseLong(parts.group(2))) : Optional.empty();
    }

    /** Where the log stood at a backup's snapshot, if that is known. */
    public static Optional<Position> of(Manifest backup) {
        return Optional.ofNullable(backup.source())
                .map(Manifest.Source::binlog)
                .flatMap(binlog -> of(binlog.file(), binlog.position()));
    }

    @Override
    public int compareTo(Position other) {
        return ORDER.compare(this, other);
    }

    @Override
    public String toString() {
        return "position " + offset + " of binary log " + file;
    }
}
