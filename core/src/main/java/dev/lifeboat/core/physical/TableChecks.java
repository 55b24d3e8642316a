package dev.lifeboat.core.physical;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.job.Workers;
import dev.lifeboat.core.server.Row;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SessionPool;
import dev.lifeboat.core.server.SqlError;
import dev.lifeboat.core.sql.Sql;
import dev.lifeboat.core.vendor.PrivateServer;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Has a server check each of its tables, pages and indexes, for a backup that holds no digests of its rows. */
public final class TableChecks {
    /** Their rows live on other machines, which a drill must not touch. */
    private static final Set<String> REMOTE_ENGINES =
            Set.of("FEDERATED", "SPIDER", "CONNECT", "SPHINX", "S3", "NDBCLUSTER");

    private static final String TABLES = """
            SELECT table_schema, table_name, UPPER(engine), data_length + index_length
            FROM information_schema.tables
            WHERE table_type NOT LIKE '%VIEW' AND table_schema NOT IN ('information_schema', 'performance_schema')
            ORDER BY 4 DESC""";

    public record Findings(int tables, List<String> faults) {}

    private TableChecks() {}

    /** Finds only faults of the tables. If it is the server that lacks room, a key or a plugin, it fails instead. */
    public static Findings run(PrivateServer target, int threads, Job job) {
        Findings findings;
        try (Server server = Server.connect(target.settings(), job)) {
            findings = checkAll(server, threads, job);
        } catch (Failure | SqlError e) {
            throw CorruptionSigns.judge(Failure.of(e), target.messages());
        }
        if (!findings.faults().isEmpty()) {
            // A fault starts with its table's name, which could be any word.
            Stream<String> words = findings.faults().stream().map(fault -> fault.substring(fault.indexOf(": ") + 2));
            Stream<String> errors = target.messages().stream().filter(line -> line.contains("ERROR"));
            Optional<String> cause =
                    CorruptionSigns.surroundings(Stream.concat(words, errors).toList());
            if (cause.isPresent()) {
                throw Failure.failed(
                        Subject.SERVER,
                        "The private server could not check every table, for a reason that is not the backup's: "
                                + cause.get(),
                        "Give it room, and the source's plugins and keys. `lifeboat drill` takes %s and %s."
                                .formatted(Option.SERVER_OPTION, Option.WORK_DIR));
            }
        }
        return findings;
    }

    private static Findings checkAll(Server server, int threads, Job job) {
        // CLONE leaves an ARCHIVE table without its file, which is no news where the backup has said so.
        Set<String> named = job.omissions().stream().map(Event.Omission::object).collect(Collectors.toSet());
        try (SessionPool pool = server.pool("check", threads, session -> {});
                Workers workers = new Workers("check", job)) {
            List<Row> tables;
            try (Session session = pool.borrow()) {
                tables = session.query(TABLES).stream()
                        .filter(table -> !REMOTE_ENGINES.contains(table.text(2)))
                        .filter(table -> !table.text(2).equals("ARCHIVE")
                                || !named.contains(new ObjectName(table.text(0), table.text(1)).toString()))
                        .toList();
            }
            job.phase(
                    "Checking tables",
                    tables.stream().mapToLong(table -> table.number(3)).sum());

            Queue<String> faults = new ConcurrentLinkedQueue<>();
            workers.onAbort(pool::close);
            workers.startEach(tables, threads, table -> {
                try (Session session = pool.borrow()) {
                    fault(new ObjectName(table.text(0), table.text(1)), session, job)
                            .ifPresent(faults::add);
                }
                job.advance(table.number(3));
            });
            workers.join();
            return new Findings(tables.size(), faults.stream().sorted().toList());
        }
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
                throw Failure.failed(
                                Subject.SERVER,
                                "The private server stopped while it checked %s.".formatted(table),
                                "See whether it ran out of memory or was killed, and try again.")
                        .because(e);
            }
            return Optional.of(table + ": " + e.words());
        }
    }
}
