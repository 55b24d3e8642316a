package dev.lifeboat.core.sql;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** One item between the parentheses of a CREATE TABLE. A name that the statement leaves to the server is empty. */
public sealed interface TablePart {
    /** The item as it was written, which is also what follows ADD in an ALTER TABLE. */
    SqlText sql();

    /**
     * A column.
     *
     * @param type the first word of its type, in lower case
     * @param inlineKey the key that the column's own definition declares, which is not among the table's indexes
     */
    record Column(
            String name,
            String type,
            boolean notNull,
            boolean autoIncrement,
            boolean generated,
            boolean invisible,
            Index.@Nullable Kind inlineKey,
            SqlText sql)
            implements TablePart {
        /** False for a VIRTUAL column, and for the period of a versioned table. */
        public boolean isStoredGenerated() {
            Words words = new Words(sql.bytes(), sql.dialect());
            return generated && words.seek("AS") && words.seek("STORED", "PERSISTENT");
        }
    }

    /**
     * A key.
     *
     * @param columns with an empty name for each part that is an expression
     * @param wholeColumns whether it is an ordinary B-tree over whole columns, with no prefix, expression or period
     */
    record Index(String name, Kind kind, List<String> columns, boolean wholeColumns, SqlText sql) implements TablePart {
        public enum Kind {
            PRIMARY,
            UNIQUE,
            PLAIN,
            FULLTEXT,
            SPATIAL,
            VECTOR
        }
    }

    /** A foreign key. A parent without a schema is in the schema of the child. */
    record ForeignKey(String name, List<String> columns, QualifiedName parent, List<String> parentColumns, SqlText sql)
            implements TablePart {}

    record Check(String name, SqlText sql) implements TablePart {}

    /** Anything else, such as MariaDB's PERIOD FOR. */
    record Other(SqlText sql) implements TablePart {}
}
