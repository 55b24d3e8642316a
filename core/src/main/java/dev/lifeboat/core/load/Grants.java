package dev.lifeboat.core.load;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.server.Privileges;
import dev.lifeboat.core.server.Session;
import java.util.Arrays;
import java.util.stream.Stream;

/** The privileges of the restoring account. They only guide the plan: the server may still deny a statement. */
public record Grants(Privileges privileges, boolean seesEverything) {
    static Grants of(Session session) {
        Privileges privileges = Privileges.of(session);
        return new Grants(
                privileges,
                privileges.global("SELECT") && privileges.partlyRevoked().isEmpty());
    }

    /** Whether any of these is held for the whole server. */
    public boolean global(String... choices) {
        return Arrays.stream(choices).anyMatch(privileges::global);
    }

    public boolean throughout(String schema, String privilege) {
        return privileges.onSchema(privilege, schema);
    }

    public boolean on(ObjectName table, String privilege) {
        return privileges.onTable(privilege, table.schema(), table.name());
    }

    public boolean mayKeepJournalIn(String schema) {
        return Stream.of("CREATE", "DROP", "SELECT", "INSERT", "DELETE")
                .allMatch(privilege -> throughout(schema, privilege));
    }
}
