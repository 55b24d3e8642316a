package dev.lifeboat.core.repository;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What makes a backup complete. It is never encrypted, so it names no schema or table.
 *
 * @param features what a reader must understand beyond the format itself
 * @param id tells this backup from any other that had or will have its name
 * @param skipped how many things were left out or are inexact
 * @param recipients the age keys that can read it; none if it is not encrypted
 * @param objects how many the sidecar lists
 * @param rawBytes the data before compression
 * @param storedBytes the objects in its own folder that the sidecar lists
 * @param largestObject the most that any one object holds before compression; 0 if that is unknown
 * @param coverage null for a plain stream, and in a backup of release 1.0.0
 * @param succession null in a backup of release 1.0.0
 * @param reuse null unless it is a logical increment
 */
public record Manifest(
        int format,
        List<String> features,
        String id,
        String name,
        String series,
        Kind kind,
        Instant started,
        Instant finished,
        int skipped,
        String compression,
        List<String> recipients,
        long objects,
        long rawBytes,
        long storedBytes,
        long largestObject,
        @Nullable Source source,
        @Nullable Coverage coverage,
        @Nullable Succession succession,
        @Nullable Physical physical,
        @Nullable Reuse reuse,
        @Nullable Chunks stream,
        String sidecarSha256,
        List<IndexPiece> index) {

    public static final int FORMAT = 1;

    /** How far the clocks of a writer and a reader may differ before one of them counts as wrong. */
    public static final Duration CLOCK_SLACK = Duration.ofMinutes(10);

    static final String FEATURE_AGE = "age";

    static final String FEATURE_INCREMENT = "logical-increment";
    static final String FEATURE_FILTERED = "filtered";
    private static final Set<String> KNOWN_FEATURES =
            Set.of(FEATURE_AGE, FEATURE_INCREMENT, FEATURE_FILTERED, Physical.CLONE);
    /** No stored manifest has it. It marks one that was made in memory, for a backup in xbcloud's layout. */
    public static final String FEATURE_XBCLOUD = "xbcloud";

    public enum Kind {
        LOGICAL,
        /** An xbstream of a server's files. */
        PHYSICAL,
        /** Any other bytes. */
        STREAM;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /**
     * The server that was backed up.
     *
     * @param flavor {@code mysql} or {@code mariadb}
     * @param server the identity under which its binary logs are archived; empty if that is unknown
     * @param consistency how the backup was held to one moment
     * @param snapshot that moment, or the earliest time known not to be before it
     * @param serverTime that moment by the server's clock; null unless the writer's clock was off
     * @param replication null in a backup of release 1.0.0, and in one that came through a pipe
     */
    public record Source(
            String flavor,
            String version,
            String server,
            String consistency,
            Instant snapshot,
            @Nullable Binlog binlog,
            @Nullable Instant serverTime,
            @Nullable Replication replication) {

        public Source(
                String flavor,
                String version,
                String server,
                String consistency,
                Instant snapshot,
                @Nullable Binlog binlog,
                @Nullable Instant serverTime) {
            this(flavor, version, server, consistency, snapshot, binlog, serverTime, null);
        }

        public Source with(Replication known) {
            return new Source(flavor, version, server, consistency, snapshot, binlog, serverTime, known);
        }
    }

    /**
     * The server's place among those that replicate from one another.
     *
     * @param applied the GTIDs that it had applied as a replica, whether or not it logged them; null if that is unknown
     * @param lag null unless it was a replica
     * @param filtered in a physical backup, how many of {@code skipped} name what the replica's filters drop; null for none
     */
    public record Replication(
            long serverId,
            @Nullable String applied,
            List<Upstream> sources,
            @Nullable Lag lag,
            @Nullable Integer filtered) {
        public Replication {
            sources = List.copyOf(sources);
        }

        public Replication(long serverId, @Nullable String applied, List<Upstream> sources) {
            this(serverId, applied, sources, null, null);
        }

        public Replication with(@Nullable Lag known) {
            return new Replication(serverId, applied, sources, known, filtered);
        }

        public Replication withFiltered(int omissions) {
            return new Replication(serverId, applied, sources, lag, omissions == 0 ? null : omissions);
        }
    }

    /**
     * How old a replica's data was when the backup began.
     *
     * @param seconds null if that is unknown
     * @param stopped whether its replication had stopped or failed
     */
    public record Lag(@Nullable Long seconds, boolean stopped) {}

    /**
     * A server that it replicated from.
     *
     * @param server that server's identity; empty for MariaDB, whose replicas know only its id
     * @param file with {@code position}, how far its log was applied; empty if that is unknown
     * @param exact false if the position may be too early
     * @param running whether replication from it was switched on
     */
    public record Upstream(long serverId, String server, String file, long position, boolean exact, boolean running) {}

    /** Where the binary log stood at the snapshot. {@code gtids} is empty if the server has none. */
    public record Binlog(String file, long position, String gtids) {}

    /**
     * A full backup has a {@code fromLsn} of 0. An increment has no parent if none was in the repository.
     *
     * @param lineage changes when the data directory is replaced, after which LSNs no longer compare; may be empty
     */
    public record Physical(
            String tool,
            String toolVersion,
            String lineage,
            long fromLsn,
            long toLsn,
            @Nullable Parent parent,
            @Nullable Marks marks) {
        /** The {@code tool} of a copy that CLONE made, and the feature that restoring one needs. It has no LSNs. */
        public static final String CLONE = "clone";

        public boolean incremental() {
            return fromLsn > 0;
        }
    }

    /**
     * Where MariaDB stood, by which an increment finds what has changed without leaving newer pages.
     *
     * @param lastTable the highest of InnoDB's table IDs, as {@code lastSpace} is of its tablespace IDs
     * @param ddlLog when this backup made the server write its {@code ddl.log}; null if it did not
     */
    public record Marks(
            long lastTable,
            long lastSpace,
            List<Long> discardedSpaces,
            @Nullable Instant ddlLog) {
        public Marks {
            discardedSpaces = List.copyOf(discardedSpaces);
        }
    }

    public record Parent(String name, String id) {}

    /** {@code reusedBytes} is the stored size of the chunks that lie in the folders of its parent and earlier ancestors. */
    public record Reuse(Parent parent, long reusedBytes) {
        public Reuse {
            requireNonNull(parent);
        }
    }

    /** A stream of {@code rawBytes}, cut every {@code chunkSize} bytes. */
    public record Chunks(int chunkSize, Check check) {
        public Chunks {
            requireNonNull(check);
            if (chunkSize < 1) {
                throw new IllegalArgumentException("chunkSize");
            }
        }
    }

    /** What showed that a stream was whole. */
    public enum Check {
        /** Its frames. */
        XBSTREAM,
        /** The exit status of the command that wrote it. */
        COMMAND,
        /** Nothing: it came through a pipe. */
        UNCHECKED
    }

    public record IndexPiece(String path, String sha256) {
        public IndexPiece {
            requireNonNull(path);
            requireNonNull(sha256);
        }
    }

    /** What every format, however new, starts with. */
    record Requirements(int format, List<String> features) {
        Requirements {
            features = features == null ? List.of() : List.copyOf(features);
        }
    }

    public Manifest {
        features = List.copyOf(features);
        recipients = List.copyOf(recipients);
        index = List.copyOf(index);
        Stream.of(id, name, series, kind, started, finished, compression, sidecarSha256)
                .forEach(Objects::requireNonNull);
    }

    public boolean inXbcloudLayout() {
        return features.contains(FEATURE_XBCLOUD);
    }

    public boolean encrypted() {
        return !recipients.isEmpty();
    }

    public boolean takenByClone() {
        return features.contains(Physical.CLONE);
    }

    public boolean isIncrement() {
        return reuse != null || holdsOnlyChanges();
    }

    /** True of a physical increment. A logical one is a whole backup to its reader. */
    boolean holdsOnlyChanges() {
        return physical != null && physical.incremental();
    }

    /** The stored size of all that the sidecar lists, wherever it lies. */
    public long wholeBytes() {
        return storedBytes + (reuse == null ? 0 : reuse.reusedBytes());
    }

    /** Whether rows were left out on purpose. */
    @JsonIgnore
    public boolean isFiltered() {
        return features.contains(FEATURE_FILTERED);
    }

    /** Whether it came through a pipe, with nothing to show that it is all there. */
    public boolean isUnchecked() {
        return stream != null && stream.check() == Check.UNCHECKED;
    }

    /** The identity of its server; empty if that is unknown. */
    public String server() {
        return source == null ? "" : source.server();
    }

    /** Empty unless it is of a replica. */
    public Optional<Lag> lag() {
        return Optional.ofNullable(source).map(Source::replication).map(Replication::lag);
    }

    /** Whether a physical backup lacks anything that its server had, and not just what a replica's filters kept from that. */
    public boolean lacksFiles() {
        return skipped
                > Optional.ofNullable(source)
                        .map(Source::replication)
                        .map(Replication::filtered)
                        .orElse(0);
    }

    /** The backup that this increment builds on. */
    public Optional<Parent> parent() {
        return reuse != null
                ? Optional.of(reuse.parent())
                : Optional.ofNullable(physical).map(Physical::parent);
    }

    /** False for one of a newer release, which {@link #parse} refuses. */
    @JsonIgnore
    boolean isUnderstood() {
        return format <= FORMAT && KNOWN_FEATURES.containsAll(features);
    }

    /** The key decides the name, so that a backup which was renamed by hand still reads. */
    static Manifest parse(byte[] json, String name, String object) {
        Requirements needs = StoredJson.read(json, Requirements.class, object);
        if (needs.format() < 1) {
            throw Damage.of(object, "has no format number");
        }
        if (needs.format() > FORMAT) {
            throw tooNew(name, "is in format %d, and this Lifeboat reads format %d".formatted(needs.format(), FORMAT));
        }
        for (String feature : needs.features()) {
            if (!KNOWN_FEATURES.contains(feature)) {
                throw tooNew(name, "needs the feature '%s', which this Lifeboat lacks".formatted(feature));
            }
        }
        Manifest stored = StoredJson.read(json, Manifest.class, object);
        return stored.with(name, stored.succession);
    }

    Manifest with(String newName, @Nullable Succession newSuccession) {
        return new Manifest(
                format,
                features,
                id,
                newName,
                series,
                kind,
                started,
                finished,
                skipped,
                compression,
                recipients,
                objects,
                rawBytes,
                storedBytes,
                largestObject,
                source,
                coverage,
                newSuccession,
                physical,
                reuse,
                stream,
                sidecarSha256,
                index);
    }

    private static Failure tooNew(String name, String reason) {
        return Failure.refused(
                Subject.STORAGE, "Backup %s %s.".formatted(name, reason), "Use a newer release of Lifeboat.");
    }
}
