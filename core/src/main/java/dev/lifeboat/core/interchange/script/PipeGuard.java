package dev.lifeboat.core.interchange.script;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.restore.RestoreOptions;
import dev.lifeboat.core.server.Session;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Does for a pipe, statement by statement, what the plan does for a file beforehand: it refuses to harm what exists
 * without {@code --overwrite}, and to change it before the script is known to be whole.
 */
final class PipeGuard {
    private final Script script;
    private final Scope scope;
    private final boolean overwrite;
    private final Job job;
    private final Map<String, List<Claim>> listings = new HashMap<>();
    private final Set<Claim> existing = new HashSet<>();
    private boolean ignoresCase;
    private boolean anyAdmitted;
    private boolean atStake;
    private boolean whole;

    PipeGuard(Script script, Scope scope, RestoreOptions options, Job job) {
        this.script = script;
        this.scope = scope;
        this.overwrite = options.existing() != RestoreOptions.Existing.REFUSE;
        this.job = job;
    }

    /** Call it before the statement runs. */
    void admit(Statement statement, List<Inventory.Entry> entries) {
        for (Inventory.Entry entry : entries) {
            if (scope.includes(entry.claim) && exists(entry.claim)) {
                atStake = true;
                if (entry.harmful && !overwrite) {
                    throw new Failure(
                            anyAdmitted ? Failure.Kind.FAILED : Failure.Kind.REFUSED,
                            "At %s: the target already has %s.".formatted(statement.place(), scope.target(entry.claim)),
                            "Import under another name with --rename, or replace what is there with --overwrite.",
                            null);
                }
            }
        }
        atStake |= statement.verb() == Verb.UNKNOWN; // A procedure or a prepared statement may change any table.
        anyAdmitted |= statement.verb().mayWriteRows();
    }

    /** Call it before a step that cannot be taken back. If that could harm anything, it reads to the pipe's end first. */
    void requireWhole(ScriptReader reader, Settings settings) {
        if (atStake && !whole) {
            whole = true;
            try (ScriptReader ahead = reader.setRestAside(Survey.quiet(job))) {
                Survey.of(ahead, script, settings);
            }
        }
    }

    private boolean exists(Claim claim) {
        Claim there = scope.target(claim);
        List<Claim> listing = listings.computeIfAbsent(there.name().schema(), this::list);
        return claim.isSchema()
                ? listing.stream()
                        .anyMatch(object -> scope.mayClear(claim.name().schema(), object))
                : existing.contains(Existing.folded(there, ignoresCase));
    }

    private List<Claim> list(String schema) {
        try (Session session = script.server().open()) {
            ignoresCase = Existing.ignoresCase(session);
            List<Claim> listing = Existing.in(schema, session);
            listing.forEach(object -> existing.add(Existing.folded(object, ignoresCase)));
            return listing;
        }
    }
}
