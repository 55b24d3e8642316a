package dev.lifeboat.core.load.policy;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.RawSql;
import dev.lifeboat.core.catalog.Sequence;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.load.plan.PlanFindings;
import dev.lifeboat.core.server.Cluster;
import dev.lifeboat.core.sql.CreateTable;
import dev.lifeboat.core.sql.SqlText;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Makes definitions such that every node of a cluster gets the same data. Each change is named. */
final class ClusterRules {
    private static final Set<String> LOCAL_ENGINES =
            Set.of("myisam", "aria", "memory", "heap", "csv", "archive", "rocksdb");
    private static final Pattern QUOTED_OR_ENGINE = Pattern.compile(
            Compatibility.QUOTED + "|(?i)(\\bENGINE\\s*=?\\s*)(?:" + String.join("|", LOCAL_ENGINES) + ")\\b",
            Pattern.DOTALL);
    private static final Pattern QUOTED_OR_FOREIGN_OPTION = Pattern.compile(
            Compatibility.QUOTED
                    + "|(?i)\\b(PAGE_CHECKSUM\\s*=\\s*\\d|TRANSACTIONAL\\s*=\\s*\\d|ROW_FORMAT\\s*=\\s*(?:FIXED|PAGE))",
            Pattern.DOTALL);
    private static final Pattern QUOTED_OR_CACHE =
            Pattern.compile(Compatibility.QUOTED + "|(?i)( cache \\d+)", Pattern.DOTALL);

    /** Places in the row of a sequence. */
    private static final int INCREMENT = 4;

    private static final int CACHE_SIZE = 5;

    private final TargetFacts target;
    private final PlanFindings findings;

    ClusterRules(TargetFacts target, PlanFindings findings) {
        this.target = target;
        this.findings = findings;
    }

    /** {@code sql} is the table as it would be created otherwise. */
    SqlText table(ObjectName name, CreateTable table, SqlText sql) {
        Optional<Cluster> cluster = target.cluster();
        if (cluster.isEmpty()) {
            return sql;
        }
        if (target.needsKeys() && !target.addsInvisibleKeys() && !table.hasRowKey()) {
            findings.refuse(
                    "%s has no primary key, and %s takes no rows for such a table.".formatted(name, cluster.get()),
                    "Leave it out with %s, or restore it on a single server and give it a key there."
                            .formatted(Option.EXCLUDE));
        }
        String engine = table.option("ENGINE").orElse("");
        if (!LOCAL_ENGINES.contains(engine.toLowerCase(Locale.ROOT))) {
            return sql;
        }
        findings.omit(
                name,
                "%s does not replicate the rows of %s, so it becomes an InnoDB table".formatted(cluster.get(), engine));
        return Compatibility.replaceOutsideQuotes(
                Compatibility.replaceOutsideQuotes(sql, QUOTED_OR_ENGINE, "$1InnoDB"), QUOTED_OR_FOREIGN_OPTION, "");
    }

    /** Galera refuses a cache unless the increment is 0. Without the cache, the sequence gives the same numbers. */
    Sequence sequence(Sequence sequence) {
        List<String> state = new ArrayList<>(sequence.state());
        if (!target.cluster().equals(Optional.of(Cluster.GALERA))
                || state.size() <= CACHE_SIZE
                || state.get(INCREMENT).equals("0")
                || state.get(CACHE_SIZE).equals("0")) {
            return sequence;
        }
        findings.omit(
                "sequence " + sequence.name(), "Galera allows a cache only with INCREMENT BY 0, so it becomes NOCACHE");
        state.set(CACHE_SIZE, "0");
        SqlText uncached =
                Compatibility.replaceOutsideQuotes(Policy.text(sequence.create()), QUOTED_OR_CACHE, " nocache");
        return new Sequence(sequence.name(), RawSql.of(uncached.bytes()), state);
    }
}
