package dev.lifeboat.core.logical;

import dev.lifeboat.core.dump.ReplicaPosition;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.server.GtidSet;
import dev.lifeboat.core.server.ServerVersion;
import java.util.List;
import java.util.Optional;

/**
 * The transactions that a backup holds: those that its server had logged, and those that it had applied as a replica.
 *
 * @param serverId 0 if that is unknown
 * @param complete whether {@code gtids} is sure to include what the server had applied without logging it
 * @param seed what a replica that is made from the backup starts from; empty without GTIDs
 */
public record AppliedPosition(
        GtidSet gtids, boolean complete, String seed, long serverId, List<Manifest.Upstream> sources) {

    /** From the manifest alone, which needs no key. */
    public static AppliedPosition of(Manifest backup) {
        return of(backup, Optional.ofNullable(backup.source()).map(Manifest.Source::replication));
    }

    /** Release 1.0.0 recorded a replica's position only in the index. */
    public static AppliedPosition of(LogicalBackup backup) {
        Manifest.Source source = backup.manifest().source();
        if ((source != null && source.replication() != null) || backup.sources().isEmpty()) {
            return of(backup.manifest());
        }
        List<Manifest.Upstream> sources =
                backup.sources().stream().map(ReplicaPosition::upstream).toList();
        return of(
                backup.manifest(),
                Optional.of(new Manifest.Replication(0, backup.sources().get(0).gtids(), sources)));
    }

    private static AppliedPosition of(Manifest backup, Optional<Manifest.Replication> replication) {
        Optional<Manifest.Source> source = Optional.ofNullable(backup.source());
        // The vendors' backup programs have spelled this field in many ways, and no restore may fail on it.
        String loggedText =
                source.map(Manifest.Source::binlog).map(Manifest.Binlog::gtids).orElse("");
        GtidSet logged = GtidSet.tryParse(loggedText).orElseGet(GtidSet::new);
        Optional<GtidSet> applied =
                replication.map(Manifest.Replication::applied).map(GtidSet::parse);
        List<Manifest.Upstream> sources =
                replication.map(Manifest.Replication::sources).orElse(List.of());
        GtidSet all = logged.plus(applied.orElseGet(GtidSet::new));
        boolean mariaDb = source.filter(known -> known.flavor().equals(ServerVersion.Flavour.MARIADB.key()))
                .isPresent();
        GtidSet seed = all;
        if (mariaDb && applied.isPresent() && sources.stream().anyMatch(Manifest.Upstream::running)) {
            // A replica numbers its own writes after the source's, which then uses the same numbers.
            seed = applied.get()
                    .plus(GtidSet.of(logged.lasts().stream()
                            .filter(last -> applied.get().lastOfSequence(last).isEmpty())
                            .toList()));
        }
        return new AppliedPosition(
                all,
                applied.isPresent() || (!mariaDb && !all.isEmpty()),
                seed.position(),
                replication.map(Manifest.Replication::serverId).orElse(0L),
                sources);
    }
}
