package dev.lifeboat.gui.home;

import dev.lifeboat.core.config.Setting;
import dev.lifeboat.core.config.Settings;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.operations.Status;
import dev.lifeboat.gui.connections.Connection;
import dev.lifeboat.gui.connections.Connections;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A series of a saved repository, and how it stands. */
record Series(Status.Line line, Health health) {
    private static final Status.Limits NO_LIMITS = new Status.Limits(null, null, null);

    /** Each series at or below the repository, the worst first. Those of its profiles are held to their limits. */
    static List<Series> read(Connections connections, String repository, Job job) {
        Connection saved = connections.repository(repository);
        List<Status.Line> found = Status.below(saved.repositoryForListing(job), null, NO_LIMITS, job);
        Map<String, Settings> profiles = connections.profilesOf(repository);
        profiles.replaceAll((name, profile) -> profile.with(Setting.RETRIES, Status.RETRIES));
        List<Status.Line> watched =
                profiles.isEmpty() ? List.of() : Status.ofProfiles(profiles, saved.environment(), job);
        Instant now = job.clock().instant();
        return merge(watched, found).stream()
                .map(line -> {
                    Settings profile = profiles.getOrDefault(Objects.toString(line.profile(), ""), Settings.NONE);
                    return new Series(
                            line, Health.of(line, profile.get(Setting.MAX_AGE).isPresent(), now));
                })
                .sorted(Comparator.comparing((Series series) -> series.health().tone())
                        .reversed())
                .toList();
    }

    /** A line without a series says that a place is empty, which a profile's line says better. */
    static List<Status.Line> merge(List<Status.Line> watched, List<Status.Line> found) {
        Set<List<String>> known = watched.stream()
                .map(line -> List.of(line.repository(), line.series()))
                .collect(Collectors.toSet());
        boolean emptyPlace =
                !watched.isEmpty() && found.size() == 1 && found.get(0).series().isEmpty();
        return Stream.concat(
                        watched.stream(),
                        found.stream()
                                .filter(line ->
                                        !emptyPlace && !known.contains(List.of(line.repository(), line.series()))))
                .toList();
    }
}
