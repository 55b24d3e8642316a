package dev.lifeboat.core.restore;

import static java.util.stream.Collectors.toSet;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.Schema;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.restore.tuning.Variables;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.sql.Definer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Compares the source with the state of the target, and adds warnings, omissions and refusals to the plan. */
final class TargetWarnings {
    private final Session session;
    private final Target target;
    private final Outline outline;
    private final RestoreOptions options;
    private final PlanFindings findings;

    TargetWarnings(Session session, Target target, Outline outline, RestoreOptions options, PlanFindings findings) {
        this.session = session;
        this.target = target;
        this.outline = outline;
        this.options = options;
        this.findings = findings;
    }

    void review(
            TargetMapping mapping, List<TableTask> tables, TargetMapping.Others objects, Set<String> scriptSchemas) {
        outline.omissions()
                .forEach(omission -> findings.warnings.add(
                        "The source notes about %s: %s".formatted(omission.object(), omission.reason())));
        readOnly();
        Set<String> schemas = new TreeSet<>(scriptSchemas);
        objects.schemas().forEach(schema -> schemas.add(schema.name()));
        tables.forEach(table -> schemas.add(table.name.schema()));
        otherClients(schemas);
        lostTriggers(schemas, mapping, objects.code());
        danglingForeignKeys(mapping, tables);
        missingDefiners(objects);
        for (Schema schema : objects.schemas()) {
            target.collationOf(schema.name())
                    .filter(present -> !schema.collation().isEmpty()
                            && !Compatibility.canonical(present).equals(Compatibility.canonical(schema.collation())))
                    .ifPresent(present -> findings.notes.add(
                            "The schema %s exists with the default collation %s, where the source has %s. It %s."
                                    .formatted(
                                            schema.name(),
                                            present,
                                            schema.collation(),
                                            mapping.replacesDefaults(session, schema)
                                                    ? "gets the source's"
                                                    : "keeps its own")));
        }
        if (options.users() && objects.accounts().isEmpty() && !outline.tables().isEmpty()) {
            findings.omit("accounts", "the source holds none; a backup saves them only with --users");
        }
        if (options.verify()
                && (tables.isEmpty()
                        ? outline.objects().schemas().isEmpty()
                        : tables.stream().anyMatch(table -> table.source.check() == null))) {
            findings.refuse(
                    "The source has no digests to verify the tables against.",
                    "Leave out --verify. Row counts and warnings are checked anyway.");
        }
    }

    private void readOnly() {
        Variables variables = target.variables();
        if (variables.isOn("super_read_only")
                || variables.isOn("innodb_read_only")
                || (variables.isOn("read_only")
                        && !target.grants().global("SUPER", "CONNECTION_ADMIN", "READ_ONLY ADMIN"))) {
            findings.refuse("The server is read-only.", "Check that it is the server you mean, and not a replica.");
        } else if (variables.isOn("read_only")) {
            findings.warnings.add("The server is read-only for ordinary accounts, so it may be a replica.");
        }
    }

    private void otherClients(Set<String> schemas) {
        Map<String, Long> clients =
                session.column("SELECT DB FROM information_schema.PROCESSLIST WHERE ID <> CONNECTION_ID()").stream()
                        .filter(schemas::contains)
                        .collect(Collectors.groupingBy(schema -> schema, TreeMap::new, Collectors.counting()));
        clients.forEach((schema, count) ->
                findings.warnings.add("%s is in use by %s.".formatted(schema, Units.count(count, "other client"))));
    }

    private void lostTriggers(Set<String> schemas, TargetMapping mapping, List<StoredObject> code) {
        Set<ObjectName> coming = code.stream()
                .filter(each -> each.table() != null)
                .map(StoredObject::name)
                .collect(toSet());
        List<ObjectName> lost = new ArrayList<>();
        for (String schema : schemas) {
            target.triggersIn(session, schema).forEach((trigger, table) -> {
                if (mapping.restores(table) && !coming.contains(trigger)) {
                    lost.add(trigger);
                }
            });
        }
        if (!lost.isEmpty()) {
            findings.warnings.add("These triggers go with the tables that are replaced, and do not come back: %s."
                    .formatted(PlanFindings.some(lost)));
        }
    }

    private void danglingForeignKeys(TargetMapping mapping, List<TableTask> tables) {
        Set<ObjectName> missing = new TreeSet<>();
        for (TableTask table : tables) {
            TableDdl ddl = table.ddl;
            if (ddl != null) {
                ddl.foreignKeys().stream()
                        .map(ddl::parent)
                        .filter(parent -> !mapping.restores(parent) && !target.hasTable(session, parent))
                        .forEach(missing::add);
            }
        }
        if (!missing.isEmpty()) {
            findings.warnings.add(
                    "Foreign keys refer to %s, which the target will not have. They refuse new rows until it does."
                            .formatted(PlanFindings.some(missing)));
        }
    }

    private void missingDefiners(TargetMapping.Others objects) {
        Set<Definer> known = new HashSet<>();
        Target.optional(session, "SELECT User, Host FROM mysql.user")
                .forEach(row -> known.add(new Definer(row.text(0), row.text(1))));
        boolean canTell = !known.isEmpty();
        objects.accounts().forEach(account -> known.add(new Definer(account.user(), account.host())));
        boolean mayImpersonate = target.grants().global("SUPER", "SET_USER_ID", "SET_ANY_DEFINER", "SET USER");
        Map<String, List<StoredObject>> problems = new TreeMap<>();
        for (StoredObject code : objects.code()) {
            code.sql().definer().ifPresent(definer -> {
                if (!mayImpersonate && !target.account().equals(definer.user() + "@" + definer.host())) {
                    problems.computeIfAbsent(
                                    "The account may not create objects for the definer " + definer,
                                    unused -> new ArrayList<>())
                            .add(code);
                } else if (canTell && !known.contains(definer)) {
                    problems.computeIfAbsent(
                                    "The target has no account %s, the definer".formatted(definer),
                                    unused -> new ArrayList<>())
                            .add(code);
                }
            });
        }
        problems.forEach((problem, code) ->
                findings.warnings.add("%s of %s. --definer current uses the restoring account instead."
                        .formatted(problem, PlanFindings.some(code))));
    }
}
