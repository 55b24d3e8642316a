package dev.lifeboat.core.operations.drill;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Workers;
import dev.lifeboat.core.server.Row;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import dev.lifeboat.core.sql.Sql;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;

/** Has a server check each of its tables, pages and indexes, for a backup that holds no digests of its rows. */
final class TableChecks {
    /** Their rows live on other machines, which a drill must not touch. */
    private static final Set<String> REMOTE_ENGINES =
            Set.of("FEDERATED", "SPIDER", "CONNECT", "SPHINX", "S3", "NDBCLUSTER");

    private static final String TABLES = """
            SELECT table_schema, table_name, UPPER(engine), data_length + index_length
            FROM information_schema.tables
            WHERE table_type NOT LIKE '%VIEW' AND table_schema NOT IN ('information_schema', 'performance_schema')
            ORDER BY 4 DESC""";

    record Findings(int tables, List<String> faults) {}

    private TableChecks() {}

    static Findings run(Server server, int threads, Job job) {
        Queue<Row> waiting = new ConcurrentLinkedQueue<>();
        try (Session session = server.open()) {
            session.query(TABLES).stream()
                    .filter(table -> !REMOTE_ENGINES.contains(table.text(2)))
                    .forEach(waiting::add);
        }
        int tables = waiting.size();
        job.phase(
                "Checking tables",
                waiting.stream().mapToLong(table -> table.number(3)).sum());
        Queue<String> faults = new ConcurrentLinkedQueue<>();
        try (Workers workers = new Workers("check", job)) {
            for (int i = 0; i < threads; i++) {
                workers.start(() -> {
                    try (Session session = server.open()) {
                        workers.onAbort(session::abort);
                        for (Row table = waiting.poll(); table != null; table = waiting.poll()) {
                            fault(new ObjectName(table.text(0), table.text(1)), session, job)
                                    .ifPresent(faults::add);
                            job.advance(table.number(3));
                        }
                    }
                });
            }
            workers.join();
        }
        return new Findings(tables, faults.stream().sorted().toList());
    }

    private static Optional<String> fault(ObjectName table, Session session, Job job) {
        String name = Sql.name(table.schema(), table.name());
        try {
            List<Row> messages = session.query("CHECK TABLE " + name + " EXTENDED");
            Row last = messages.get(messages.size() - 1);
            if (last.text("Msg_type").equalsIgnoreCase("note")) {
                // Its engine has no check of its own.
                session.number("SELECT COUNT(*) FROM " + name);
                return Optional.empty();
            }
            boolean sound = last.text("Msg_text").equals("OK")
                    && messages.stream()
                            .noneMatch(message -> message.text("Msg_type").equalsIgnoreCase("error"));
            return sound
                    ? Optional.empty()
                    : Optional.of(table + ": "
                            + messages.stream()
                                    .map(message -> message.text("Msg_text"))
                                    .collect(Collectors.joining("; ")));
        } catch (SqlError e) {
            job.checkCancelled();
            if (e.connectionLost()) {
                throw Failure.damaged(
                                "The server stopped while it checked %s, as it does on a corrupt page."
                                        .formatted(table),
                                "Take a new full backup, and drill that.")
                        .because(e);
            }
            return Optional.of(table + ": " + e.words());
        }
    }
}
