package dev.lifeboat.core.load.policy;

import dev.lifeboat.core.catalog.Account;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.RawSql;
import dev.lifeboat.core.catalog.Schema;
import dev.lifeboat.core.catalog.Sequence;
import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.load.RestoreOptions;
import dev.lifeboat.core.load.WriteGuards;
import dev.lifeboat.core.load.plan.PlanFindings;
import dev.lifeboat.core.load.plan.RestorePlan;
import dev.lifeboat.core.server.Capability;
import dev.lifeboat.core.server.Privileges;
import dev.lifeboat.core.server.ServerWarning;
import dev.lifeboat.core.sql.CreateTable;
import dev.lifeboat.core.sql.Definer;
import dev.lifeboat.core.sql.Dialect;
import dev.lifeboat.core.sql.EventStatement;
import dev.lifeboat.core.sql.QualifiedName;
import dev.lifeboat.core.sql.Renames;
import dev.lifeboat.core.sql.SqlText;
import dev.lifeboat.core.sql.TablePart;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Decides what becomes of each definition on the target, whatever the source: its name, definer and status, and whether
 * it is left out. It talks to no server. It takes the source's names, gives the target's, and adds what it changes or
 * refuses to the plan's findings. Asking twice about a definition gives the same answer.
 */
public final class Policy {

    public static final String TRUST_FUNCTIONS = "SET GLOBAL log_bin_trust_function_creators = 1 allows it";

    public static final String REPLICATED_EVENT =
            "it stays disabled: it was saved from a replica, which does not record whether it is enabled on the primary. ALTER EVENT ... ENABLE starts it, and %s enable all such events"
                    .formatted(Option.EVENTS);

    private final Renames renames;
    private final ScriptOrigin script;
    private final RestoreOptions options;
    private final TargetFacts target;
    private final Compatibility compatibility;
    private final ClusterRules cluster;
    private final Isolation isolation;
    private final PlanFindings findings;

    private final Set<Definer> comingAccounts = new HashSet<>();
    private final Set<ObjectName> leftOut = new HashSet<>();
    private final Set<ObjectName> tables = new LinkedHashSet<>();
    private final Set<ObjectName> triggers = new HashSet<>();
    private final Set<ObjectName> constrained = new HashSet<>();
    /** The events that reach live data, under their new names. */
    private final Set<ObjectName> outwardEvents = new HashSet<>();

    /**
     * @param sourceVersion as {@code VERSION()} gave it, if that is known
     * @param script null unless the source is a script
     */
    public Policy(
            Renames renames,
            @Nullable String sourceVersion,
            @Nullable ScriptOrigin script,
            RestoreOptions options,
            TargetFacts target,
            PlanFindings findings) {
        this.renames = renames;
        this.script = script == null ? ScriptOrigin.NONE : script;
        this.options = options;
        this.target = target;
        this.compatibility = new Compatibility(target, sourceVersion, script == null, findings);
        this.cluster = new ClusterRules(target, findings);
        this.isolation = new Isolation(renames, this.script, target);
        this.findings = findings;
    }

    /** What a warning from the statement that created stored code means, if it means a loss. */
    public Optional<Event.Omission> omission(StoredObject code, ServerWarning warning) {
        Optional<String> reason = switch (warning.errorCode()) {
            case NO_SUCH_DEFINER ->
                neededDefiner(code.sql())
                        .filter(definer -> !isComing(definer) && !target.hasAccount(definer))
                        .map(Policy::definerIsMissing);
            case PAST_EVENT_DROPPED -> Optional.of("its time has passed, so the server dropped it");
            case PAST_EVENT_DISABLED -> Optional.of("its time has passed, so the server disabled it");
            default -> Optional.empty();
        };
        return reason.map(text -> new Event.Omission(code.toString(), text));
    }

    /** Call it for all stored code before asking about any: a trigger is judged by the routines that it calls. */
    public void expect(StoredObject code) {
        isolation.learn(code);
        if (code.table() != null) {
            triggers.add(nameOfCode(code.name()));
            constrained.add(name(code.table()));
        }
    }

    public void expect(Account account) {
        comingAccounts.add(new Definer(account.user(), account.host()));
    }

    /** The new name of a table, view or sequence. */
    public ObjectName name(ObjectName old) {
        QualifiedName fresh = renames.table(old.schema(), old.name());
        return new ObjectName(fresh.schemaOr(old.schema()), fresh.name());
    }

    /** The new name of a routine, trigger or event, which only follows its schema. */
    public ObjectName nameOfCode(ObjectName old) {
        return new ObjectName(renames.schema(old.schema()), old.name());
    }

    /** Whether anything is renamed, and yet this name on the target is still the source's own. */
    public boolean isPassedOverByRenames(ObjectName name) {
        return !renames.equals(Renames.NONE)
                && !renames.schemas().containsValue(name.schema())
                && !renames.tables().containsValue(TableDdl.qualified(name));
    }

    /** The tables that it has let through so far, under their new names. */
    public Set<ObjectName> tables() {
        return tables;
    }

    /** Whether the source has a trigger that would get this name. */
    public boolean expectsTrigger(ObjectName name) {
        return triggers.contains(name);
    }

    /** Whether the table of this new name gets a trigger, or is at either end of a foreign key. */
    public boolean isConstrained(ObjectName name) {
        return constrained.contains(name);
    }

    public boolean isLeftOut(ObjectName table) {
        return leftOut.contains(table);
    }

    public Schema schema(Schema old) {
        return schema(old, renames.schema(old.name()));
    }

    public Schema schema(Schema old, String name) {
        if (old.create().toString().contains("READ ONLY = 1")) {
            findings.omit(
                    "schema " + name,
                    "it was read-only and is now writable; ALTER SCHEMA ... READ ONLY = 1 locks it again");
        }
        SqlText sql = schemaOptions(text(old.create()).withName(new QualifiedName(null, name)), name);
        return new Schema(name, raw(sql), compatibility.collation(old.collation(), "schema " + name));
    }

    /** A CREATE or ALTER DATABASE that has its new name already. */
    public SqlText schemaOptions(SqlText sql, String name) {
        return compatibility.definition(sql, "schema " + name);
    }

    public Sequence sequence(Sequence old) {
        ObjectName name = name(old.name());
        compatibility.require(Capability.SEQUENCES, name, "sequences");
        return cluster.sequence(
                new Sequence(name, raw(text(old.create()).withName(TableDdl.qualified(name))), old.state()));
    }

    /** Empty if it is left out. */
    public Optional<CreateTable> table(ObjectName old, SqlText create) {
        ObjectName name = name(old);
        CreateTable table = parse(old, create);
        if (isolation.sharesRows(old, table)) {
            findings.omit(name, "left out of the copy, since its rows are those of a live table");
            leftOut.add(old);
            return Optional.empty();
        }
        table = table.without(
                table.foreignKeys().stream().filter(key -> isCutOff(old, key)).toList());
        if (isolation.isRenamedAlone(old) && target.version().has(Capability.SCHEMA_WIDE_CHECK_NAMES)) {
            for (TablePart.Check check : table.checks()) {
                table = table.replacing(check, TableDdl.renamed(check, ""));
                findings.notes.add(
                        "The checks of %s get new names, since MySQL allows each once in a schema.".formatted(name));
            }
        }
        SqlText sql =
                renamed(cluster.table(name, table, compatibility.table(name, table)), old.schema(), name.schema());
        table = parse(old, sql);
        if (!compatibility.checkTable(name, table)) {
            leftOut.add(old);
            return Optional.empty();
        }
        tables.add(name);
        return Optional.of(table);
    }

    /** A script's ALTER TABLE, which is how some programs add foreign keys. {@code current} is its current schema. */
    public SqlText alteration(ObjectName table, SqlText sql, String current) {
        SqlText kept = sql.withoutAddedForeignKeys(key -> isCutOff(table, key))
                .withCollations(collation -> compatibility.collation(collation, name(table)));
        return renamed(kept, current, renames.schema(current));
    }

    /**
     * Empty if it is left out.
     *
     * @param current the schema that a script has chosen; null where the code runs in its own
     */
    public Optional<StoredObject> code(StoredObject old, @Nullable String current) {
        ObjectName name = old.kind() == RestorePlan.Kind.VIEW ? name(old.name()) : nameOfCode(old.name());
        ObjectName table = old.table();
        StoredObject code =
                new StoredObject(old.kind(), old.keyword(), name, old.definition(), table == null ? null : name(table));
        SqlText sql = current == null
                ? renamed(old.sql(), old.name().schema(), name.schema())
                : renamed(old.sql(), current, renames.schema(current));
        Optional<String> obstacle = table == null ? obstacle(old, sql) : obstacleToTrigger(old, table);
        if (obstacle.isPresent()) {
            findings.omit(code, obstacle.get());
            return Optional.empty();
        }
        if (options.events() == RestoreOptions.Events.ENABLE) {
            sql = sql.withReplicatedEventEnabled();
        } else if (options.events() == RestoreOptions.Events.KEEP
                && !options.setGtidPurged()
                && sql.createsReplicatedEvent()) {
            findings.omit(code, REPLICATED_EVENT);
        }
        if (old.kind() == RestorePlan.Kind.EVENT) {
            noteEvent(old);
        }
        if (sql.createsEnabledEvent()) {
            sql = scheduled(old, sql);
        }
        if (options.definer() == RestoreOptions.Definer.CURRENT) {
            sql = sql.withoutDefiner();
        }
        Optional<StoredObject> result = compatibility.code(code, sql);
        result.ifPresent(this::checkDefiner);
        return result;
    }

    /** A script's ALTER EVENT, which may start no event that a CREATE EVENT could not. {@code current} is its current schema. */
    public SqlText eventAlteration(StoredObject old, String current) {
        SqlText sql = renamed(old.sql(), current, renames.schema(current));
        noteEvent(old);
        return EventStatement.disabling(sql)
                .filter(disabling -> isKeptDisabled(old))
                .orElse(sql);
    }

    private void noteEvent(StoredObject event) {
        if (isolation.liveSchemaReachedBy(event).isPresent()) {
            outwardEvents.add(nameOfCode(event.name()));
        }
    }

    private boolean isKeptDisabled(StoredObject event) {
        if (options.events() == RestoreOptions.Events.DISABLE) {
            return true;
        }
        ObjectName name = nameOfCode(event.name());
        boolean inCopy = isolation.isCopy(event.name().schema()) || outwardEvents.contains(name);
        if (inCopy) {
            findings.omit("event " + name, "it is disabled in the copy; ALTER EVENT ... ENABLE starts it");
        }
        return inCopy;
    }

    /** Whether a foreign key is left out. */
    private boolean isCutOff(ObjectName table, TablePart.ForeignKey key) {
        String object = "foreign key %s of %s".formatted(key.name(), name(table));
        ObjectName parent = new ObjectName(
                key.parent().schemaOr(table.schema()), key.parent().name());
        if (isolation.isRenamedAlone(table)) {
            findings.omit(object, "a table renamed on its own gets no foreign keys");
        } else if (isolation.leavesCopy(table, key)) {
            findings.omit(
                    object,
                    "left out of the copy, since it would keep rows of %s from being deleted".formatted(parent));
        } else {
            constrained.add(name(table));
            constrained.add(
                    name(new ObjectName(script.moved().getOrDefault(parent.schema(), parent.schema()), parent.name())));
            return false;
        }
        return true;
    }

    private Optional<String> obstacle(StoredObject old, SqlText renamed) {
        if (renamed.createsUndeclaredFunction() && target.distrustsFunctions() && !script.preparesServer()) {
            return Optional.of(
                    "a server with a binary log takes only functions that are declared DETERMINISTIC, NO SQL or READS SQL DATA. "
                            + TRUST_FUNCTIONS);
        }
        return old.kind() == RestorePlan.Kind.ROUTINE
                        && isolation.isCopy(old.name().schema())
                ? isolation
                        .originalNamedIn(renamed)
                        .map(schema -> "left out of the copy, since its dynamic SQL may name " + schema)
                : Optional.empty();
    }

    /** A trigger fires without anyone asking, so one that reaches beyond the copy is left out, not rewritten. */
    private Optional<String> obstacleToTrigger(StoredObject trigger, ObjectName table) {
        if (leftOut.contains(table)) {
            return Optional.of("its table was not restored");
        }
        if (WriteGuards.isGuard(trigger.name().name())) {
            return Optional.of(
                    "it only refuses writes during a restore. The source was in the middle of one, so %s may lack foreign keys and triggers"
                            .formatted(name(table)));
        }
        if (isolation.isRenamedAlone(table)) {
            return Optional.of("a table renamed on its own gets no triggers");
        }
        SqlText body = trigger.sql()
                .withName(new QualifiedName(null, trigger.name().name()))
                .withTriggerTable(new QualifiedName(null, table.name()));
        return isolation
                .originalNamedIn(body)
                .filter(original -> isolation.isCopy(table.schema()))
                .or(() -> isolation.liveSchemaReachedBy(trigger))
                .map(schema -> "left out of the copy, since it reaches into the schema " + schema);
    }

    private SqlText scheduled(StoredObject old, SqlText sql) {
        if (isKeptDisabled(old)) {
            return sql.withEventStatus("DISABLE");
        }
        if (options.setGtidPurged()) {
            findings.notes.add("Events arrive disabled for the replica, as they would through replication.");
            return sql.withEventStatus(target.version().disableOnReplica());
        }
        return sql;
    }

    private void checkDefiner(StoredObject code) {
        SqlText sql = code.sql();
        sql.definer()
                .filter(definer -> !target.mayDefineAs(definer))
                .ifPresent(definer -> findings.warnings.add(
                        "The account may not create objects for the definer %s. %s current uses the restoring account instead."
                                .formatted(definer, Option.DEFINER)));
        neededDefiner(sql)
                .filter(definer -> !script.preparesServer() && !isComing(definer) && target.lacksAccount(definer))
                .ifPresent(definer -> findings.omit(code, definerIsMissing(definer)));
    }

    private boolean isComing(Definer definer) {
        return comingAccounts.stream().anyMatch(account -> runsAs(definer, account));
    }

    /** The server finds a definer as it does a client, so app@'%' serves for app@localhost, though CREATE warns of it. */
    public static boolean runsAs(Definer definer, Definer account) {
        return definer.user().equals(account.user())
                && Privileges.wildcardMatch(
                                account.host().toLowerCase(Locale.ROOT),
                                definer.host().toLowerCase(Locale.ROOT))
                        >= 0;
    }

    private static Optional<Definer> neededDefiner(SqlText code) {
        return code.definer().filter(definer -> !code.runsAsInvoker());
    }

    private static String definerIsMissing(Definer definer) {
        return "it fails until its definer %s exists. See %s and %s current"
                .formatted(definer, Option.USERS, Option.DEFINER);
    }

    private SqlText renamed(SqlText sql, String oldHome, String newHome) {
        SqlText moved = script.moved().isEmpty() ? sql : sql.renamed(new Renames(script.moved(), Map.of()), oldHome);
        return renames.equals(Renames.NONE) ? moved : moved.renamed(renames, oldHome, newHome);
    }

    private static CreateTable parse(ObjectName name, SqlText sql) {
        return CreateTable.parse(sql)
                .orElseThrow(() -> Failure.damaged(
                        Subject.INPUT,
                        "The definition of %s is not a CREATE TABLE with columns.".formatted(name),
                        "Check the source."));
    }

    public static SqlText text(RawSql sql) {
        return SqlText.of(sql.bytes(), Dialect.DEFAULT);
    }

    private static RawSql raw(SqlText sql) {
        return RawSql.of(sql.bytes());
    }

    /** The schemas of {@link #tables()}. */
    public Set<String> schemasOfTables() {
        return tables().stream().map(ObjectName::schema).collect(Collectors.toSet());
    }
}
