package dev.lifeboat.core.sql;

/** The account that stored code runs as. The host is empty for a MariaDB role, which has none. */
public record Definer(String user, String host) {
    public String sql() {
        return host.isEmpty() ? Sql.name(user) : Sql.account(user, host);
    }

    @Override
    public String toString() {
        return host.isEmpty() ? "'" + user + "'" : "'" + user + "'@'" + host + "'";
    }
}
