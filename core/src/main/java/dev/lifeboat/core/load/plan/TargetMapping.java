package dev.lifeboat.core.load.plan;

import static java.util.stream.Collectors.toSet;

import dev.lifeboat.core.catalog.Account;
import dev.lifeboat.core.catalog.Catalog;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.RawSql;
import dev.lifeboat.core.catalog.Schema;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.catalog.Sequence;
import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.load.RestoreOptions;
import dev.lifeboat.core.load.RestoreSource;
import dev.lifeboat.core.load.SourceTable;
import dev.lifeboat.core.load.Target;
import dev.lifeboat.core.load.WriteGuards;
import dev.lifeboat.core.load.journal.JournalEntries;
import dev.lifeboat.core.load.journal.Journals;
import dev.lifeboat.core.load.policy.Policy;
import dev.lifeboat.core.load.policy.StoredObject;
import dev.lifeboat.core.load.policy.TableDdl;
import dev.lifeboat.core.load.table.TableSwap;
import dev.lifeboat.core.load.table.TableTask;
import dev.lifeboat.core.rows.ArchiveCounter;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.sql.Sql;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Gives each object of the source its name on the target, and refuses one that collides with what exists. */
public final class TargetMapping {
    /** Objects other than tables, under their names on the target. */
    public record Others(
            List<Schema> schemas, List<Sequence> sequences, List<StoredObject> code, List<Account> accounts) {}

    private final Target target;
    private final Policy policy;
    private final Journals journals;
    private final PlanFindings findings;
    private final RestoreOptions options;
    private final Selection selection;
    private final boolean resuming;
    private final List<RestorePlan.Item> items = new ArrayList<>();
    private final Set<ObjectName> taken = new HashSet<>();
    private final Set<ObjectName> unsettled = new HashSet<>();
    private final Set<ObjectName> toDrop = new LinkedHashSet<>();
    private final List<String> inTheWay = new ArrayList<>();
    private final List<String> unchosen = new ArrayList<>();
    private final Set<ObjectName> announcedTriggers = new HashSet<>();
    private final Set<Event.Omission> lostTriggers = new LinkedHashSet<>();
    private int tables;

    TargetMapping(
            Target target,
            Policy policy,
            Journals journals,
            RestoreOptions options,
            Selection selection,
            boolean resuming,
            PlanFindings findings) {
        this.target = target;
        this.policy = policy;
        this.journals = journals;
        this.options = options;
        this.selection = selection;
        this.resuming = resuming;
        this.findings = findings;
    }

    List<RestorePlan.Item> items() {
        return items;
    }

    /** The tables that go before their replacements are loaded, each given once. */
    public List<ObjectName> takeDrops() {
        List<ObjectName> drops = List.copyOf(toDrop);
        toDrop.clear();
        return drops;
    }

    /** Whether the name is that of a table, view or sequence of this restore. */
    boolean restores(ObjectName name) {
        return taken.contains(target.fold(name));
    }

    /** Whether a schema that exists gets the source's defaults: only if all that it holds is being replaced. */
    public boolean replacesDefaults(Session session, Schema schema) {
        return options.existing() != RestoreOptions.Existing.REFUSE
                && options.only().isEmpty()
                && target.tablesIn(session, schema.name()).stream()
                        .allMatch(table -> restores(table) || TableSwap.isOurs(table.name()));
    }

    /** A table that the policy leaves out is abandoned from the start. */
    public TableTask table(Session session, SourceTable source) {
        int item = ++tables;
        ObjectName name = policy.name(source.name());
        RawSql create = source.create();
        TableDdl ddl = null;
        if (create != null) {
            ddl = policy.table(source.name(), Policy.text(ArchiveCounter.admittingRows(create, source.rows() != 0)))
                    .map(table -> new TableDdl(table, name.schema()))
                    .orElse(null);
            if (ddl == null) {
                TableTask leftOut =
                        new TableTask(item, name, TableTask.Placement.DIRECT, source, null, JournalEntries.NONE);
                leftOut.abandoned = true;
                return leftOut;
            }
        }
        JournalEntries past = resuming ? journals.marks(item) : JournalEntries.NONE;
        Optional<Journals.Claim> claim = Journals.Claim.of(past);
        if (claim.isPresent() && !claim.get().table().equals(name)) {
            findings.refuse(
                    "The interrupted restore had %s where the source now has %s."
                            .formatted(claim.get().table(), name),
                    "Start again, with %s instead of %s.".formatted(Option.OVERWRITE, Option.RESUME));
        }
        TableTask.Placement placement = TableTask.Placement.APPEND;
        RestorePlan.Action action = RestorePlan.Action.APPEND;
        if (create != null) {
            take(name);
            boolean exists = claim.isEmpty() && target.hasTable(session, name);
            placement = claim.map(Journals.Claim::placement).orElseGet(() -> place(name, exists));
            action = placement == TableTask.Placement.SHADOW || exists
                    ? RestorePlan.Action.REPLACE
                    : claim.isPresent() ? RestorePlan.Action.RESUME : RestorePlan.Action.CREATE;
            require(name, "CREATE");
        } else if (!restores(name) && !Target.exists(session, name)) {
            findings.refuse(
                    "The table %s does not exist, and the source has no definition for it.".formatted(name),
                    "Create it first.");
        }
        require(name, "INSERT");
        journals.rivalFor(name)
                .ifPresent(rival -> findings.warnings.add(
                        "An interrupted restore of %s wanted some of these tables. It cannot be resumed after this one."
                                .formatted(rival)));
        items.add(new RestorePlan.Item(
                RestorePlan.Kind.TABLE,
                name.toString(),
                action,
                Math.max(source.rows(), 0),
                Math.max(source.bytes(), 0)));
        return new TableTask(item, name, placement, source, ddl, past);
    }

    /** Returns the tables and views among them that only an interrupted run of this restore can have made. */
    Set<ObjectName> announce(Session session, List<RestoreSource.Announced> announced) {
        Set<ObjectName> ours = new HashSet<>();
        for (RestoreSource.Announced object : announced) {
            RestorePlan.Kind kind = object.kind();
            boolean tableLike = kind == RestorePlan.Kind.TABLE
                    || kind == RestorePlan.Kind.VIEW
                    || kind == RestorePlan.Kind.SEQUENCE;
            ObjectName name = tableLike ? policy.name(object.name()) : policy.nameOfCode(object.name());
            if (kind == RestorePlan.Kind.SCHEMA) {
                if (!resuming && !target.tablesIn(session, name.schema()).isEmpty()) {
                    obstruct(
                            name,
                            "tables in %s, which a call, trigger, EXECUTE or compound statement that the script runs could change"
                                    .formatted(name.schema()));
                    items.add(new RestorePlan.Item(kind, name.schema(), RestorePlan.Action.REPLACE, 0, 0));
                    findings.notes.add(
                            "A call, trigger, EXECUTE or compound statement that the script runs could change any table in %s."
                                    .formatted(name.schema()));
                }
                continue;
            }
            if (policy.isLeftOut(object.name()) && tableLike) {
                continue;
            }
            if (kind == RestorePlan.Kind.TRIGGER) {
                announcedTriggers.add(name);
            }
            boolean exists = target.has(session, kind, name);
            RestorePlan.Action action =
                    !exists ? RestorePlan.Action.CREATE : object.appends() ? RestorePlan.Action.APPEND : action();
            if (action == RestorePlan.Action.RESUME && tableLike) {
                ours.add(target.fold(name));
            }
            if (action == RestorePlan.Action.REPLACE && !resuming) {
                obstruct(name, kind == RestorePlan.Kind.TABLE ? name.toString() : kind.noun() + " " + name);
            }
            items.add(new RestorePlan.Item(kind, name.toString(), action, 0, Math.max(object.bytes(), 0)));
        }
        return ours;
    }

    void guard(List<String> unlistedChanges) {
        if (unlistedChanges.isEmpty() || resuming) {
            return;
        }
        String risk = "The script could change %s.".formatted(PlanFindings.some(unlistedChanges));
        if (options.existing() == RestoreOptions.Existing.REFUSE) {
            findings.refuse(risk, "If it may, add %s.".formatted(Option.OVERWRITE));
        } else {
            findings.notes.add(risk);
        }
    }

    /** From here on a script may drop a table of this restore, and define another of the same name. */
    public void settled() {
        unsettled.clear();
    }

    Others objects(Session session, Catalog catalog, List<Schema> schemas, List<Account> accounts) {
        for (Schema schema : schemas) {
            if (target.collationOf(schema.name()).isEmpty()) {
                require(new ObjectName(schema.name(), ""), "CREATE");
                items.add(
                        new RestorePlan.Item(RestorePlan.Kind.SCHEMA, schema.name(), RestorePlan.Action.CREATE, 0, 0));
            }
        }
        List<Sequence> sequences =
                catalog.sequences().stream().map(policy::sequence).toList();
        for (Sequence sequence : sequences) {
            take(sequence.name());
            list(session, RestorePlan.Kind.SEQUENCE, sequence.name(), target.hasTable(session, sequence.name()));
        }
        accounts.forEach(policy::expect);
        List<StoredObject> originals = StoredObject.of(catalog);
        originals.forEach(policy::expect);
        List<StoredObject> all = new ArrayList<>();
        for (StoredObject original : originals) {
            if (!options.restores(original.kind()) || isLeftInPlace(session, original)) {
                continue;
            }
            Optional<StoredObject> adapted = policy.code(original, null).filter(code -> isFree(session, code));
            if (adapted.isPresent()) {
                StoredObject code = adapted.get();
                if (code.kind() == RestorePlan.Kind.VIEW) {
                    take(code.name());
                }
                all.add(code);
                list(session, code.kind(), code.name(), target.has(session, code));
            }
        }
        return new Others(schemas, sequences, all, accounts);
    }

    /** Refuses what exists and may not be replaced. */
    public void conclude() {
        if (!inTheWay.isEmpty() && options.existing() == RestoreOptions.Existing.REFUSE) {
            findings.refuse(
                    "The target already has %s.".formatted(PlanFindings.some(inTheWay)),
                    journals.wasInterrupted() && !resuming
                            ? "This restore was interrupted: carry on with %s, or start again with %s."
                                    .formatted(Option.RESUME, Option.OVERWRITE)
                            : "Restore under another name with %s, or replace what is there with %s."
                                    .formatted(Option.RENAME, Option.OVERWRITE));
        }
        if (!unchosen.isEmpty() && options.existing() != RestoreOptions.Existing.REFUSE) {
            findings.refuse(
                    "Besides what is renamed, this would replace %s.".formatted(PlanFindings.some(unchosen)),
                    "Choose what to restore with %s or %s. To replace these too, name their schemas there."
                            .formatted(Option.DATABASE, Option.TABLE));
        }
        inTheWay.clear();
        unchosen.clear();
    }

    /** Names the triggers that go with the tables that are replaced, and that the source does not have. */
    public void nameLostTriggers(Session session) {
        Set<ObjectName> replaced = policy.tables().stream().map(target::fold).collect(toSet());
        for (String schema :
                policy.tables().stream().map(ObjectName::schema).distinct().toList()) {
            target.triggersIn(session, schema).forEach((trigger, table) -> {
                if (replaced.contains(target.fold(table))
                        && !policy.expectsTrigger(trigger)
                        && !announcedTriggers.contains(trigger)
                        && !WriteGuards.isGuard(trigger.name())) {
                    lostTriggers.add(new Event.Omission(
                            "trigger " + trigger,
                            "it goes with the old %s, and the source does not have it".formatted(table)));
                }
            });
        }
        findings.omissions.addAll(lostTriggers);
    }

    public List<Event.Omission> lostTriggers() {
        return List.copyOf(lostTriggers);
    }

    /** Someone who renames one schema to get a copy does not mean to replace the others. */
    private void obstruct(ObjectName name, String shown) {
        inTheWay.add(shown);
        if (selection.isUnrestricted() && policy.isPassedOverByRenames(name)) {
            unchosen.add(shown);
        }
    }

    private TableTask.Placement place(ObjectName name, boolean exists) {
        if (!exists) {
            return TableTask.Placement.DIRECT;
        }
        obstruct(name, name.toString());
        if (options.existing() != RestoreOptions.Existing.REFUSE) {
            require(name, "DROP");
        }
        if (options.existing() == RestoreOptions.Existing.DROP_FIRST) {
            toDrop.add(name);
            return TableTask.Placement.DIRECT;
        }
        return TableTask.Placement.SHADOW;
    }

    /** A restore of only some kinds is there to bring back what is missing. */
    private boolean isLeftInPlace(Session session, StoredObject original) {
        if (options.only().isEmpty() || options.existing() != RestoreOptions.Existing.REFUSE) {
            return false;
        }
        ObjectName name = original.kind() == RestorePlan.Kind.VIEW
                ? policy.name(original.name())
                : policy.nameOfCode(original.name());
        boolean exists = target.has(
                session, new StoredObject(original.kind(), original.keyword(), name, original.definition(), null));
        if (exists) {
            findings.notes.add("What exists already stays as it is. %s replaces it.".formatted(Option.OVERWRITE));
        }
        return exists;
    }

    /** A table that was renamed out of the way took its triggers along, and they are not ours to replace. */
    private boolean isFree(Session session, StoredObject code) {
        ObjectName table = code.table();
        ObjectName holder = table == null
                ? null
                : target.tableOfTrigger(session, code.name()).orElse(null);
        boolean sameTable = !options.only().isEmpty()
                && table != null
                && target.fold(table).equals(holder == null ? null : target.fold(holder));
        if (holder != null && !sameTable && !restores(holder) && !TableSwap.isOurs(holder.name())) {
            findings.omit(code, "a trigger of %s has that name".formatted(holder));
            return false;
        }
        return true;
    }

    private void list(Session session, RestorePlan.Kind kind, ObjectName name, boolean exists) {
        if (exists && !resuming) {
            obstruct(name, kind.noun() + " " + name);
        } else if (exists
                && (kind == RestorePlan.Kind.VIEW || kind == RestorePlan.Kind.SEQUENCE)
                && !Target.typeOf(session, name).orElse(kind.name()).equals(kind.name())) {
            inTheWay.add(name.toString()); // Of another kind, so the interrupted restore did not make it.
        }
        items.add(new RestorePlan.Item(kind, name.toString(), exists ? action() : RestorePlan.Action.CREATE, 0, 0));
    }

    /** For something that exists. A restore that was allowed to replace nothing must have made it itself. */
    private RestorePlan.Action action() {
        return resuming && options.existing() == RestoreOptions.Existing.REFUSE
                ? RestorePlan.Action.RESUME
                : RestorePlan.Action.REPLACE;
    }

    private void take(ObjectName name) {
        taken.add(target.fold(name));
        if (!unsettled.add(target.fold(name))) {
            findings.refuse(
                    "Two objects would both be called %s on the target.".formatted(name),
                    "Give one of them another name with %s, or leave it out with %s."
                            .formatted(Option.RENAME, Option.EXCLUDE));
        }
        if (Target.isSystem(name.schema())) {
            findings.refuse(
                    "%s belongs to the server itself, and is never restored into.".formatted(name.schema()),
                    "Give the schema another name with %s. For accounts, use %s."
                            .formatted(Option.RENAME, Option.USERS));
        }
    }

    private void require(ObjectName table, String privilege) {
        String schema = table.schema();
        if (!target.grants().on(table, privilege)) {
            findings.refuse(
                    "%s lacks the %s privilege on %s.".formatted(target.account(), privilege, schema),
                    "GRANT ALL ON %s.* to the account.".formatted(Sql.name(schema)));
        }
    }
}
