package dev.lifeboat.core.dump;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.Table;
import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.sql.Dialect;
import dev.lifeboat.core.sql.SqlText;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Names the tables that are saved as a definition alone, unless their rows are saved through other tables. */
public final class RowsElsewhere {
    private static final String MERGE = "mrg_myisam";

    private RowsElsewhere() {}

    /** Reports on those tables of a backup, or of an export, that are {@code wanted}. */
    public static void report(List<StoredTable> saved, Predicate<Table> wanted, Job job) {
        Set<ObjectName> names =
                saved.stream().map(stored -> stored.table().name()).collect(Collectors.toSet());
        saved.stream()
                .map(StoredTable::table)
                .filter(table -> !table.holdsRows() && wanted.test(table))
                .forEach(table -> report(table, names, job));
    }

    /**
     * Names a MERGE table if any of its members is {@code leftOut}.
     *
     * @param done what became of the table, such as "Saved"
     */
    public static Optional<Event.Omission> missingMembers(Table table, Predicate<ObjectName> leftOut, String done) {
        if (!table.engine().equalsIgnoreCase(MERGE)) {
            return Optional.empty();
        }
        List<String> missing = members(table).stream()
                .filter(leftOut)
                .map(ObjectName::toString)
                .toList();
        return missing.isEmpty()
                ? Optional.empty()
                : Optional.of(new Event.Omission(
                        "table " + table.name(),
                        "%s without the rows of this MERGE table that are kept in %s. Select those too."
                                .formatted(done, String.join(", ", missing))));
    }

    private static void report(Table table, Set<ObjectName> saved, Job job) {
        switch (table.engine().toLowerCase(Locale.ROOT)) {
            case "blackhole", "performance_schema" -> {}
            case "federated", "sphinx" ->
                job.note("%s is a link to another server. Its definition is saved.".formatted(table.name()));
            case MERGE ->
                missingMembers(table, member -> !saved.contains(member), "Saved")
                        .ifPresent(job::emit);
            default ->
                job.omit(
                        "table " + table.name(),
                        "Saved without its rows, which the %s engine keeps outside the table. Back them up where they are, and leave the table out with %s."
                                .formatted(table.engine(), Option.EXCLUDE));
        }
    }

    private static List<ObjectName> members(Table merge) {
        String home = merge.name().schema();
        return SqlText.of(merge.create().bytes(), Dialect.DEFAULT).tables(home).stream()
                .map(name -> new ObjectName(name.schemaOr(home), name.name()))
                .toList();
    }
}
