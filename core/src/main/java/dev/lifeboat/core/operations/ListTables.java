package dev.lifeboat.core.operations;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.dump.Inventory;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.ServerSettings;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import java.util.Set;
import java.util.TreeSet;

/** What a server holds, by name, apart from its own schemas. */
public final class ListTables {
    /** {@code tables} includes views and sequences, which take their names from the same stock. */
    public record Result(Set<String> schemas, Set<ObjectName> tables) {}

    private ListTables() {}

    public static Result run(ServerSettings settings, Job job) {
        try (Server server = Server.connect(settings, job);
                Session session = server.open()) {
            return new Result(
                    Inventory.selectedSchemas(session, Selection.all()),
                    new TreeSet<>(Inventory.selectedNames(session, Selection.all())));
        } catch (SqlError e) {
            throw e.failure("list the tables");
        }
    }
}
