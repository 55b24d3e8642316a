package dev.lifeboat.core.source.script;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.load.RestoreOptions;
import dev.lifeboat.core.server.Session;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Checks each statement of a pipe against existing objects, because a pipe cannot be scanned in advance. Nothing that
 * exists is changed without {@code --overwrite}, or before the script is known to be complete.
 */
final class PipeGuard {
    private final ScriptPlan plan;
    private final Script script;
    private final StatementFilter filter;
    private final boolean overwrite;
    private final Job job;
    private final Map<String, List<TouchedObject>> listings = new HashMap<>();
    private final Set<TouchedObject> existing = new HashSet<>();
    private final Set<String> checked = new HashSet<>();
    private final CalledCode called;
    private boolean ignoresCase;
    private boolean anyAdmitted;
    private boolean atStake;
    private boolean whole;

    PipeGuard(ScriptPlan plan, RestoreOptions options, Job job) {
        this.plan = plan;
        this.script = plan.script();
        this.filter = plan.filter();
        this.overwrite = options.existing() != RestoreOptions.Existing.REFUSE;
        this.job = job;
        try (Session session = script.server().open()) {
            this.called = new CalledCode(session);
        }
    }

    /** Call it before the statement runs. */
    void admit(Statement statement, List<ScriptContents.Entry> entries, Set<String> unseen) {
        for (String home : unseen) {
            if (!overwrite && checked.add(home)) {
                requireNoTables(statement, home);
            }
        }
        if (called.note(statement)) {
            admitCalls(statement);
        }
        for (ScriptContents.Entry entry : entries) {
            if (filter.includes(entry.touched) && exists(entry.touched)) {
                atStake = true;
                if (entry.harmful && !overwrite) {
                    throw refusal(statement, filter.target(entry.touched));
                }
            }
        }
        atStake |= statement.verb() == Verb.UNKNOWN; // A procedure or a prepared statement may change any table.
        anyAdmitted |= statement.verb().mayWriteRows();
    }

    /** Call it before a step that cannot be taken back. If that could harm anything, it reads to the pipe's end first. */
    void requireWhole(ScriptReader reader, SessionSettings settings) {
        if (atStake && !whole) {
            whole = true;
            try (ScriptReader ahead = reader.setRestAside(ScriptScan.quiet(job))) {
                ScriptScan.of(ahead, script, settings);
            }
        }
    }

    private void requireNoTables(Statement statement, String home) {
        schemas(home).stream()
                .filter(filter::reaches)
                .map(filter::target)
                .forEach(schema -> requireNoTablesIn(statement, schema));
    }

    private void admitCalls(Statement statement) {
        Reach reach;
        // This runs for each table that gets rows, and most have no code to read.
        List<Session> opened = new ArrayList<>();
        try {
            reach = called.reach(plan, () -> {
                if (opened.isEmpty()) {
                    opened.add(script.server().open());
                }
                return opened.get(0);
            });
        } finally {
            opened.forEach(Session::close);
        }
        called.admitted();
        for (String schema : reach.schemas()) {
            filter.requireSource(schema);
            atStake = true;
            if (!overwrite) {
                requireNoTablesIn(statement, schema);
            }
        }
        for (String data : reach.beyondSchemas(() -> schemas("").stream().anyMatch(this::hadTables))) {
            atStake = true;
            if (!overwrite) {
                throw refusal(
                        statement,
                        "this statement could change " + data,
                        "If it may, add %s.".formatted(Option.OVERWRITE));
            }
        }
    }

    private List<String> schemas(String home) {
        try (Session session = script.server().open()) {
            return Existing.schemas(home, session);
        }
    }

    /** A schema is listed before the script first touches it. */
    private boolean hadTables(String schema) {
        return listings.computeIfAbsent(schema, this::list).stream().anyMatch(TouchedObject::isTableLike);
    }

    private void requireNoTablesIn(Statement statement, String schema) {
        if (hadTables(schema)) {
            throw refusal(statement, "tables in %s, which this statement could change".formatted(schema));
        }
    }

    private Failure refusal(Statement statement, Object existing) {
        return refusal(
                statement,
                "the target already has " + existing,
                "Import under another name with %s, or replace what is there with %s."
                        .formatted(Option.RENAME, Option.OVERWRITE));
    }

    private Failure refusal(Statement statement, String problem, String remedy) {
        return new Failure(
                Failure.Subject.SERVER,
                anyAdmitted ? Failure.Kind.FAILED : Failure.Kind.REFUSED,
                "At %s: %s.".formatted(statement.place(), problem),
                remedy,
                null);
    }

    private boolean exists(TouchedObject touched) {
        TouchedObject there = filter.target(touched);
        List<TouchedObject> listing = listings.computeIfAbsent(there.name().schema(), this::list);
        return touched.isSchema()
                ? listing.stream()
                        .anyMatch(object -> filter.mayClear(touched.name().schema(), object))
                : existing.contains(Existing.folded(there, ignoresCase));
    }

    private List<TouchedObject> list(String schema) {
        try (Session session = script.server().open()) {
            ignoresCase = Existing.ignoresCase(session);
            List<TouchedObject> listing = Existing.in(schema, session);
            listing.forEach(object -> existing.add(Existing.folded(object, ignoresCase)));
            return listing;
        }
    }
}
