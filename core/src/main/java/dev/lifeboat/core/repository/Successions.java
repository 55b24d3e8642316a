package dev.lifeboat.core.repository;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Goes through the backups of a series, oldest first, and settles the {@link Succession} that readers take for each. */
final class Successions {
    private static final String SHRUNK = "/shrunk";

    private record Member(Manifest backup, Succession succession) {}

    private record Fulls(String dataSet, Manifest.Kind kind) {}

    private final Map<String, Member> lastByDataSet = new HashMap<>();
    private final Map<Fulls, Manifest> lastFull = new HashMap<>();
    private final Map<String, String> dataSetByServer = new HashMap<>();
    private @Nullable String previous;

    Succession next(Manifest backup) {
        Succession recorded = backup.succession();
        Succession succession = recorded == null ? inferred(backup) : checked(backup, recorded);
        String dataSet = succession.dataSet();
        if (recorded != null && succession.differsFrom() == null) {
            dataSetByServer.put(backup.server(), dataSet);
        }
        if (!backup.holdsOnlyChanges()) {
            lastFull.put(new Fulls(dataSet, backup.kind()), backup);
        }
        lastByDataSet.put(dataSet, new Member(backup, succession));
        previous = dataSet;
        return succession;
    }

    /** Release 1.0.0 recorded none, so its backups are sorted by their server and their size. */
    private Succession inferred(Manifest backup) {
        String own = dataSetByServer.getOrDefault(backup.server(), backup.server());
        Manifest full = lastFull.get(new Fulls(own, backup.kind()));
        String id = full != null && Continuity.lostBytes(backup, full).isPresent() ? own + SHRUNK : own;
        // A second backup of the new kind of data shows that the series has moved on.
        return new Succession(id, lastByDataSet.containsKey(id) ? null : previous, List.of(), backup.finished(), null);
    }

    /** Two backups that end at the same time were each compared only with what came before both. */
    private Succession checked(Manifest backup, Succession recorded) {
        Member last = lastByDataSet.get(recorded.dataSet());
        boolean fallsShort = last != null
                && recorded.missed(last.succession())
                && Continuity.breach(backup, last.backup()).isPresent();
        return fallsShort
                ? new Succession(recorded.dataSet() + SHRUNK, recorded.dataSet(), List.of(), recorded.order(), null)
                : recorded;
    }
}
