package dev.lifeboat.core.sql;

import java.util.List;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Builds a LOAD DATA LOCAL for rows in its default text format. */
public record LoadData(String characterSet, List<Field> fields) {

    /**
     * One field of a row.
     *
     * @param column null for a field that is thrown away
     * @param conversion makes the column's value of an expression for the field; null where the field is the value
     */
    public record Field(@Nullable String column, @Nullable UnaryOperator<String> conversion, boolean autoIncrement) {}

    /** The name of the file is only a label to a client that sends a stream. {@code table} is quoted already. */
    public String sql(String file, String table, boolean mayHaveTriggers) {
        // Given a BEFORE trigger or a SET clause, MariaDB renumbers an AUTO_INCREMENT 0 that is not assigned by SET.
        boolean assignsCounter = mayHaveTriggers || fields.stream().anyMatch(field -> field.conversion() != null);
        StringJoiner targets = new StringJoiner(", ", "(", ")").setEmptyValue("(@unused)");
        StringJoiner assignments = new StringJoiner(", ", " SET ", "").setEmptyValue("");
        for (int i = 0; i < fields.size(); i++) {
            Field field = fields.get(i);
            String column = field.column();
            UnaryOperator<String> conversion = field.conversion();
            if (column != null && conversion == null && !(assignsCounter && field.autoIncrement())) {
                targets.add(Sql.name(column));
                continue;
            }
            String variable = "@f" + i;
            targets.add(variable);
            if (column != null) {
                assignments.add(
                        Sql.name(column) + " = " + (conversion == null ? variable : conversion.apply(variable)));
            }
        }
        return "LOAD DATA LOCAL INFILE %s INTO TABLE %s CHARACTER SET %s %s%s"
                .formatted(Sql.quoted(file), table, characterSet, targets, assignments);
    }
}
