package dev.lifeboat.core.catalog;

import java.math.BigInteger;
import java.util.List;

/**
 * A MariaDB sequence.
 *
 * @param create the CREATE SEQUENCE statement, with an unqualified name
 * @param state the sequence's one row as a list of numbers, of which the first is the next value not yet handed out
 */
public record Sequence(ObjectName name, RawSql create, List<String> state) {
    public Sequence {
        state = List.copyOf(state);
        state.forEach(BigInteger::new);
    }

    /** The statement that gives {@code target}, newly created, this sequence's position. */
    public String restoreState(ObjectName target) {
        return "INSERT INTO " + target.sql() + " VALUES (" + String.join(", ", state) + ")";
    }
}
