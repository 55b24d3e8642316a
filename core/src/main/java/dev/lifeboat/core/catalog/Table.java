package dev.lifeboat.core.catalog;

import dev.lifeboat.core.sql.CreateTable;
import dev.lifeboat.core.sql.Dialect;
import dev.lifeboat.core.sql.RowLocation;
import dev.lifeboat.core.sql.SqlText;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A base table.
 *
 * @param create the whole CREATE TABLE statement, with an unqualified name, for a utf8mb4 connection in UTC whose
 *     {@code sql_mode} is neither strict nor changes the syntax
 * @param columns every column in order, the invisible and generated ones too
 * @param key null where the table has no key that identifies a row
 * @param transactional whether the engine can roll back, and so was read from the snapshot
 * @param history whether the rows include those of MariaDB's system versioning; {@code columns} then has the two that
 *     hold each row's period, even where the definition does not name them
 */
public record Table(
        ObjectName name,
        RawSql create,
        String engine,
        List<Column> columns,
        @Nullable Key key,
        boolean transactional,
        boolean history) {
    /** Beside the linked ones, engines whose tables only show rows that are kept elsewhere. A restore must not write to them. */
    private static final Set<String> WITHOUT_ROWS = Set.of("blackhole", "mrg_myisam", "performance_schema");

    public Table {
        columns = List.copyOf(columns);
    }

    /** Whether rows belong to the table itself. If not, a backup has only its definition. */
    public boolean holdsRows() {
        return !RowLocation.isLinked(engine) && !WITHOUT_ROWS.contains(engine.toLowerCase(Locale.ROOT));
    }

    public Table withCreate(RawSql statement) {
        return new Table(name, statement, engine, columns, key, transactional, history);
    }

    /** The tables that its foreign keys refer to. */
    public List<ObjectName> parents() {
        return CreateTable.parse(SqlText.of(create.bytes(), Dialect.DEFAULT)).stream()
                .flatMap(definition -> definition.foreignKeys().stream())
                .map(foreign -> new ObjectName(
                        foreign.parent().schemaOr(name.schema()),
                        foreign.parent().name()))
                .toList();
    }

    /** The columns whose values are saved, in the order of a row's fields. */
    public List<Column> storedColumns() {
        return columns.stream().filter(column -> !column.generated()).toList();
    }
}
