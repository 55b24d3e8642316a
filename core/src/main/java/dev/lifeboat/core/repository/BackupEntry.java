package dev.lifeboat.core.repository;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One backup in a listing.
 *
 * @param lastSignOfLife when a complete backup finished, or another was last heard from
 * @param order its place among the others; see {@link Succession#order()}
 * @param manifest there if and only if the backup is complete
 * @param problem why an unreadable backup is so, or what is damaged in an incomplete one
 */
public record BackupEntry(
        String name,
        State state,
        String id,
        String series,
        Manifest.Kind kind,
        Instant started,
        Instant lastSignOfLife,
        Instant order,
        @Nullable Manifest manifest,
        @Nullable Failure problem) {

    public enum State {
        COMPLETE,
        RUNNING,
        /** Its writer failed or died. */
        INCOMPLETE,
        /** Its manifest or sidecar is damaged, or from a newer release. Its id and series are empty if they are unknown. */
        UNREADABLE;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public static final Comparator<BackupEntry> OLDEST_FIRST = Comparator.comparing(BackupEntry::order)
            .thenComparing(BackupEntry::started)
            .thenComparing(BackupEntry::name);

    /** The complete backups of a listing, in its order. */
    public static List<Manifest> manifests(List<BackupEntry> listing) {
        return listing.stream()
                .map(BackupEntry::manifest)
                .filter(Objects::nonNull)
                .toList();
    }

    /** The manifest, or a failure that says why there is none. */
    public Manifest requireComplete() {
        if (manifest != null) {
            return manifest;
        }
        if (problem != null) {
            throw problem;
        }
        if (state == State.RUNNING) {
            throw Failure.damaged(
                    Subject.STORAGE,
                    "Backup %s is incomplete: it is still being written.".formatted(name),
                    "Wait for it, or use an earlier backup.");
        }
        throw Failure.damaged(
                Subject.STORAGE,
                "Backup %s is incomplete: %s is missing.".formatted(name, Layout.manifest(name)),
                "Use another backup. `lifeboat delete` removes this one.");
    }

    /** {@code stored} is the storage's time for the manifest, which no true date of the backup can be after. */
    static BackupEntry complete(Manifest manifest, Instant stored) {
        Instant order = manifest.succession() != null
                ? manifest.succession().order()
                : manifest.finished().isAfter(stored.plus(Manifest.CLOCK_SLACK)) ? stored : manifest.finished();
        return new BackupEntry(
                manifest.name(),
                State.COMPLETE,
                manifest.id(),
                manifest.series(),
                manifest.kind(),
                manifest.started(),
                manifest.finished(),
                order,
                manifest,
                null);
    }

    static BackupEntry unfinished(String name, State state, Started claim, Instant heard, @Nullable Failure problem) {
        return new BackupEntry(
                name,
                state,
                claim.id(),
                claim.series(),
                claim.kind(),
                claim.started(),
                heard,
                claim.started(),
                null,
                problem);
    }
}
