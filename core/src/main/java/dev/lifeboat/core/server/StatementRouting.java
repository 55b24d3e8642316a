package dev.lifeboat.core.server;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds a proxy that chooses a server for each statement, as ProxySQL's query rules and MaxScale's readwritesplit do. */
public final class StatementRouting {
    public static final String REMEDY =
            "Connect to the server directly, or have the proxy send all statements of this account to one server.";

    private static final String NAME = "CONCAT_WS('/', @@hostname, @@port, @@global.server_id)";

    private StatementRouting() {}

    /** Asks for the server's name by each sort of statement that such proxies tell apart. */
    static void requireOneServer(Session session, String address) {
        session.execute("SET @lifeboat_server = " + NAME);
        Set<String> answers = new HashSet<>();
        for (String question : List.of("@lifeboat_server", NAME, NAME + " FOR UPDATE")) {
            answers.addAll(session.column("SELECT " + question));
        }
        Map<String, String> shown = new HashMap<>();
        session.query("SHOW GLOBAL VARIABLES WHERE Variable_name IN ('hostname', 'port', 'server_id')")
                .forEach(row -> shown.put(row.text(0), row.text(1)));
        if (!shown.isEmpty()) {
            answers.add(
                    Stream.of("hostname", "port", "server_id").map(shown::get).collect(Collectors.joining("/")));
        }
        if (answers.size() > 1) {
            throw Failure.refused(
                    Subject.SERVER,
                    "%s is a proxy that sends the statements of one connection to different servers."
                            .formatted(address),
                    REMEDY);
        }
    }
}
