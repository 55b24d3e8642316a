package dev.lifeboat.core.load.plan;

import dev.lifeboat.core.catalog.ExcludedButUsed;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.Schema;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.load.Outline;
import dev.lifeboat.core.load.RestoreOptions;
import dev.lifeboat.core.load.RestoreSource;
import dev.lifeboat.core.load.Target;
import dev.lifeboat.core.load.policy.Compatibility;
import dev.lifeboat.core.load.policy.Policy;
import dev.lifeboat.core.load.policy.TableDdl;
import dev.lifeboat.core.load.table.TableTask;
import dev.lifeboat.core.load.tuning.Variables;
import dev.lifeboat.core.server.Session;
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
    private final RestoreSource source;
    private final RestoreOptions options;
    private final PlanFindings findings;

    TargetWarnings(
            Session session, Target target, RestoreSource source, RestoreOptions options, PlanFindings findings) {
        this.session = session;
        this.target = target;
        this.source = source;
        this.options = options;
        this.findings = findings;
    }

    void review(Policy policy, TargetMapping mapping, List<TableTask> tables, TargetMapping.Others objects) {
        Outline outline = source.outline();
        outline.omissions().stream()
                .filter(omission -> options.users()
                        || (options.accounts() == RestoreOptions.Accounts.AUTO
                                && source.environment().isPresent())
                        || !omission.object().matches("(?s)account.*|the server's .*"))
                .forEach(findings.omissions::add);
        readOnly(!source.isRepeatable()
                || mapping.items().stream().anyMatch(item -> item.action() == RestorePlan.Action.REPLACE));
        Set<String> schemas = new TreeSet<>();
        source.announced()
                .forEach(object -> schemas.add(policy.name(object.name()).schema()));
        objects.schemas().forEach(schema -> schemas.add(schema.name()));
        tables.forEach(table -> schemas.add(table.name.schema()));
        otherClients(schemas);

        danglingForeignKeys(mapping, tables);
        findings.omissions.addAll(ExcludedButUsed.in(
                outline.objects(),
                name -> source.selection().excludes(name) && !target.hasTable(session, policy.name(name))));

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
        if (options.users()
                && outline.objects().accounts().isEmpty()
                && (!outline.tables().isEmpty() || !options.only().isEmpty())) {
            findings.omit(
                    "accounts",
                    "the source holds none; a backup of some schemas saves them only with %s".formatted(Option.USERS));
        }
        if (options.verify()
                && options.only().isEmpty()
                && (tables.isEmpty()
                        ? outline.objects().schemas().isEmpty()
                        : tables.stream().anyMatch(table -> table.source.check() == null))) {
            findings.refuse(
                    "The source has no digests to verify the tables against.",
                    "Leave out %s. Row counts and warnings are checked anyway.".formatted(Option.VERIFY));
        }
    }

    private void readOnly(boolean mayReplace) {
        Variables variables = target.variables();
        if (variables.isOn("super_read_only")
                || variables.isOn("innodb_read_only")
                || (variables.isOn("read_only")
                        && !target.grants().global("SUPER", "CONNECTION_ADMIN", "READ_ONLY ADMIN"))) {
            findings.refuse("The server is read-only.", "Check that it is the server you mean, and not a replica.");
        } else if (mayReplace
                && options.existing() != RestoreOptions.Existing.REFUSE
                && target.isReplicating(session)
                // A writable replica with replicas of its own may be one primary of a ring.
                && (variables.isOn("read_only") || !target.hasReplicas(session))) {
            findings.refuse(
                    "The server is a running replica, and replacing its tables would make it differ from its primary.",
                    "Restore on the primary. To seed this server again, run STOP REPLICA first.");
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
}
