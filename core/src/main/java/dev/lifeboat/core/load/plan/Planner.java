package dev.lifeboat.core.load.plan;

import static java.util.stream.Collectors.toSet;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.Schema;
import dev.lifeboat.core.catalog.Sequence;
import dev.lifeboat.core.catalog.View;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.load.Fingerprints;
import dev.lifeboat.core.load.Gtids;
import dev.lifeboat.core.load.Outline;
import dev.lifeboat.core.load.RestoreOptions;
import dev.lifeboat.core.load.RestoreSource;
import dev.lifeboat.core.load.SourceTable;
import dev.lifeboat.core.load.Target;
import dev.lifeboat.core.load.journal.JournalEntry;
import dev.lifeboat.core.load.journal.Journals;
import dev.lifeboat.core.load.policy.Policy;
import dev.lifeboat.core.load.policy.StoredObject;
import dev.lifeboat.core.load.policy.TableDdl;
import dev.lifeboat.core.load.policy.TargetFacts;
import dev.lifeboat.core.load.table.TableTask;
import dev.lifeboat.core.load.tuning.SettingChange;
import dev.lifeboat.core.load.tuning.Tuning;
import dev.lifeboat.core.load.tuning.Variables;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.sql.QualifiedName;
import dev.lifeboat.core.sql.Renames;
import dev.lifeboat.core.sql.Sql;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Works out what a restore would do. It only reads. */
public final class Planner {
    private static final int MOST_AUTOMATIC_THREADS = 16;

    private final Server server;
    private final Session session;
    private final RestoreSource source;
    private final Outline outline;
    private final PlanFindings findings = new PlanFindings();
    private final Target target;
    private final Job job;

    public Planner(Server server, Session session, RestoreSource source, Job job) {
        this.server = server;
        this.session = session;
        this.source = source;
        this.job = job;
        this.outline = source.outline();
        session.execute("SET sql_quote_show_create = 1");
        this.target = new Target(session, Variables.read(session).before(Tuning.inForce(server, job)));
    }

    /** {@code reconnected} says that this run has only lost the server for a moment, and goes on by itself */
    public ExecutablePlan plan(RestoreOptions asked, boolean reconnected) {
        Renames renames = renames(asked);
        Journals journals = journals(asked);
        boolean resuming = asked.resume() && journals.wasInterrupted();
        if (resuming && source.isDump()) {
            journals.noteWritesOfOthers(session, !reconnected);
        }
        Optional<JournalEntry> choices =
                resuming ? journals.marks(JournalEntry.RUN).get(JournalEntry.CHOICES) : Optional.empty();
        RestoreOptions options = choices.map(mark -> asked.toBuilder()
                        .existing(RestoreOptions.Existing.valueOf(mark.note()))
                        .build())
                .filter(earlier -> asked.existing() == RestoreOptions.Existing.REFUSE)
                .orElse(asked);
        if (asked.resume() && !resuming) {
            findings.notes.add(
                    "No interrupted restore of this source with these options was found, so this one starts from the beginning.");
        }
        if (!journals.isOnServer()) {
            findings.notes.add(
                    "The account may not create a schema for the journal, so it is kept in %s. A resume must run on this machine, and loads unfinished tables again."
                            .formatted(asked.stateFolder()));
        }

        TargetFacts facts = new TargetProbe(target, session, () -> server.open(job));
        Policy policy = new Policy(renames, outline.serverVersion(), source.scriptOrigin(), options, facts, findings);
        TargetMapping mapping =
                new TargetMapping(target, policy, journals, options, source.selection(), resuming, findings);
        List<TableTask> tables = outline.tables().stream()
                .sorted(Comparator.comparingLong(SourceTable::bytes).reversed())
                .map(table -> mapping.table(session, table))
                .filter(table -> !table.abandoned)
                .toList();
        AccountPlanner accounts = new AccountPlanner(session, target, options, findings);
        TargetMapping.Others objects =
                mapping.objects(session, outline.objects(), schemas(policy), accounts.choose(outline, renames));
        source.review(policy);
        Set<ObjectName> ours = mapping.announce(session, source.announced());
        mapping.conclude();
        mapping.guard(source.unlistedChanges());
        List<RestorePlan.Item> items = new ArrayList<>(mapping.items());
        items.addAll(accounts.items());
        items.sort(Comparator.comparing(RestorePlan.Item::kind));
        if (items.stream().anyMatch(item -> item.action() == RestorePlan.Action.REPLACE) && !source.showsACut()) {
            findings.warnings.add(
                    "The script has no known end mark, so a cut between two statements cannot be seen. Check that it is whole: it replaces data.");
        }
        mapping.nameLostTriggers(session);
        new TargetWarnings(session, target, source, options, findings).review(policy, mapping, tables, objects);
        Optional<EnvironmentComparison> environment =
                source.environment().map(recorded -> new EnvironmentComparison(session, recorded, options, findings));
        environment.ifPresent(comparison -> comparison.review(outline.tables(), objects.code()));
        if (options.setGtidPurged()) {
            Gtids.check(session, target, outline, resuming, findings);
        }

        if (resuming) {
            journals.claims().stream()
                    .filter(claim -> claim.placement() == TableTask.Placement.DIRECT)
                    .forEach(claim -> ours.add(target.fold(claim.table())));
            objects.sequences().forEach(sequence -> ours.add(target.fold(sequence.name())));
        }
        SettingsPlanner settings = new SettingsPlanner(server.settings(), session, target, options, ours, findings);
        boolean binlog = settings.binlog(choices.map(mark -> (mark.value() & JournalEntry.LOGGED) != 0));
        if (binlog
                && tables.stream().anyMatch(table -> table.placement == TableTask.Placement.SHADOW)
                && target.hasReplicas(session)) {
            findings.notes.add(
                    "A replica that filters by the names of tables stops where the new tables are swapped in. It can follow %s."
                            .formatted(Option.DROP_FIRST));
        }
        // Rows that only join tables in use are checked like any others.
        boolean onlyAppends =
                !items.isEmpty() && items.stream().allMatch(item -> item.action() == RestorePlan.Action.APPEND);
        // A size of 0 means unknown, which is tuned for as large. Tables that are known to be empty are not that.
        long bytes = outline.tables().isEmpty() ? outline.bytes() : Math.max(1, outline.bytes());
        boolean inKeyOrder = !source.isScript()
                && tables.stream().allMatch(table -> table.ddl != null && table.ddl.loadsIntoOneIndex());
        List<SettingChange> changes = Stream.concat(
                        settings.changes(binlog, bytes, inKeyOrder, threads(options), createsEventsEarly()).stream(),
                        environment.stream().flatMap(EnvironmentComparison::sessionSettings))
                .filter(change -> !(onlyAppends && change.name().endsWith("_checks")))
                .toList();
        RestorePlan plan = new RestorePlan(
                server.settings().address(),
                server.version().toString(),
                source.description(),
                items,
                outline.bytes(),
                threads(options),
                resuming,
                binlog,
                changes,
                List.copyOf(findings.notes),
                List.copyOf(findings.warnings),
                List.copyOf(findings.omissions),
                List.copyOf(findings.refusals));
        return new ExecutablePlan(
                plan,
                options,
                target,
                journals,
                policy,
                mapping,
                findings,
                tables,
                objects,
                environment.flatMap(EnvironmentComparison::zonesToInstall));
    }

    /** Whether the server has no table, as far as the account sees all; or had none when an interrupted restore began. */
    public boolean startsEmpty(RestoreOptions asked) {
        Journals journals = journals(asked);
        if (asked.resume() && journals.wasInterrupted()) {
            return journals.marks(JournalEntry.RUN)
                    .get(JournalEntry.CHOICES)
                    .filter(mark -> (mark.value() & JournalEntry.MISSING_ACCOUNTS) != 0)
                    .isPresent();
        }
        return target.grants().seesEverything()
                && target.schemas().stream()
                        .allMatch(schema -> Target.isSystem(schema)
                                || target.tablesIn(session, schema).isEmpty());
    }

    private Journals journals(RestoreOptions asked) {
        String run = Fingerprints.of(source.identity(), new TreeSet<>(asked.renames()).toString());
        return new Journals(session, target, run, asked.stateFolder());
    }

    private Renames renames(RestoreOptions options) {
        List<String> schemas =
                outline.objects().schemas().stream().map(Schema::name).toList();
        Renames renames = RenameRules.parse(options.renames(), schemas);
        if (!source.isScript()) {
            Set<String> homes = new HashSet<>(schemas);
            tableNames().forEach(name -> homes.add(name.schema()));
            Set<QualifiedName> names = tableNames().map(TableDdl::qualified).collect(toSet());
            Stream.concat(
                            renames.schemas().keySet().stream()
                                    .filter(schema -> !homes.contains(schema))
                                    .map(Sql::name),
                            renames.tables().keySet().stream()
                                    .filter(name -> !names.contains(name))
                                    .map(QualifiedName::sql))
                    .findFirst()
                    .ifPresent(name -> {
                        throw Failure.usage(
                                "%s names %s, which is not among what is restored.".formatted(Option.RENAME, name),
                                "Check the spelling and the case of the old name, and the selection. A table is renamed as shop.orders=shop.orders_old.");
                    });
        }
        return renames;
    }

    /** A schema that renamed tables have all left is not touched, and one that they go to gets its defaults. */
    private List<Schema> schemas(Policy policy) {
        Map<String, Set<String>> destinations = new HashMap<>();
        tableNames()
                .forEach(name -> destinations
                        .computeIfAbsent(name.schema(), unused -> new TreeSet<>())
                        .add(policy.name(name).schema()));
        Set<String> withCode = StoredObject.of(outline.objects()).stream()
                .filter(code -> code.kind() == RestorePlan.Kind.ROUTINE || code.kind() == RestorePlan.Kind.EVENT)
                .map(code -> code.name().schema())
                .collect(toSet());
        Map<String, Schema> schemas = new LinkedHashMap<>();
        for (Schema old : outline.objects().schemas()) {
            Schema own = policy.schema(old);
            Set<String> others = destinations.getOrDefault(old.name(), Set.of());
            if (others.isEmpty() || others.contains(own.name()) || withCode.contains(old.name())) {
                schemas.put(own.name(), own);
            }
            others.forEach(name -> schemas.computeIfAbsent(name, unused -> policy.schema(old, name)));
        }
        return List.copyOf(schemas.values());
    }

    private Stream<ObjectName> tableNames() {
        return Stream.of(
                        outline.tables().stream().map(SourceTable::name),
                        outline.objects().views().stream().map(View::name),
                        outline.objects().sequences().stream().map(Sequence::name))
                .flatMap(names -> names);
    }

    /** The server's cores are what counts, and they are known only where it is on this machine. */
    private int threads(RestoreOptions options) {
        if (options.threads() > 0) {
            return options.threads();
        }
        int cores = Runtime.getRuntime().availableProcessors();
        int wanted = server.settings().isLocal() ? Math.max(cores, 2) : Math.max(Math.min(cores, 8), 4);
        long allowed = target.variables().number("max_user_connections");
        long room = allowed > 0 ? allowed - 4 : target.variables().number("max_connections") / 4;
        return (int) Math.max(1, Math.min(Math.min(wanted, MOST_AUTOMATIC_THREADS), room));
    }

    private boolean createsEventsEarly() {
        return source.isScript()
                && (!source.isRepeatable()
                        || source.announced().stream().anyMatch(object -> object.kind() == RestorePlan.Kind.EVENT));
    }
}
