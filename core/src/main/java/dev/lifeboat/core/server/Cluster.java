package dev.lifeboat.core.server;

import java.util.Optional;

/** The kinds of group in which every server has every write. */
public enum Cluster {
    /** MariaDB's, and Percona XtraDB Cluster. */
    GALERA("a Galera cluster"),
    GROUP_REPLICATION("a replication group");

    private final String words;

    Cluster(String words) {
        this.words = words;
    }

    /** The one that the server is set up for, whether or not it is in touch with the others. */
    public static Optional<Cluster> of(Session session) {
        if (session.globalVariable("wsrep_on").equals(Optional.of("ON"))
                && !session.globalVariable("wsrep_provider").orElse("none").equals("none")) {
            return Optional.of(GALERA);
        }
        return session.globalVariable("group_replication_group_name")
                .filter(name -> !name.isEmpty())
                .map(name -> GROUP_REPLICATION);
    }

    /** Whether the server is known to have left its group. A Galera node then refuses writes by itself. */
    public boolean hasLost(Session session) {
        return this == GROUP_REPLICATION
                && session
                        .queryIfAllowed(
                                "SELECT MEMBER_STATE FROM performance_schema.replication_group_members WHERE MEMBER_ID IN (@@server_uuid, '')")
                        .stream()
                        .anyMatch(member -> !member.text(0).equals("ONLINE"));
    }

    @Override
    public String toString() {
        return words;
    }
}
