package dev.lifeboat.core.catalog;

import java.util.List;

/**
 * A user or a role. Create all accounts before running any grants, which may name other accounts.
 *
 * @param host empty for a MariaDB role, which has none
 * @param create the CREATE USER or CREATE ROLE statement, which holds the password's hash
 * @param grants the statements that give it its privileges, its roles and lastly its default roles
 */
public record Account(String user, String host, boolean role, RawSql create, List<RawSql> grants) {
    public Account {
        grants = List.copyOf(grants);
    }

    /** The name alone, so that no hash reaches a log. */
    @Override
    public String toString() {
        return host.isEmpty() ? "'" + user + "'" : "'" + user + "'@'" + host + "'";
    }
}
