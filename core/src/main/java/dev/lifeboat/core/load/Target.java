package dev.lifeboat.core.load;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.Routine;
import dev.lifeboat.core.load.plan.RestorePlan;
import dev.lifeboat.core.load.policy.StoredObject;
import dev.lifeboat.core.load.tuning.Variables;
import dev.lifeboat.core.server.Cluster;
import dev.lifeboat.core.server.ErrorCode;
import dev.lifeboat.core.server.Row;
import dev.lifeboat.core.server.ServerVersion;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import dev.lifeboat.core.sql.Sql;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** The server that is restored into, as it was before the restore. Looking changes nothing. */
public final class Target {
    private static final Set<String> SYSTEM_SCHEMAS =
            Set.of("mysql", "sys", "information_schema", "performance_schema");
    private static final Set<ErrorCode> ABSENT = Set.of(ErrorCode.NO_SUCH_SCHEMA, ErrorCode.NO_SUCH_TABLE);
    private static final Map<String, String> ENGINE_ALIASES =
            Map.of("heap", "memory", "merge", "mrg_myisam", "innobase", "innodb");

    private final ServerVersion version;
    private final Variables variables;
    private final Grants grants;
    private final String account;
    private final Optional<Cluster> cluster;
    private final Map<String, Boolean> engines = new HashMap<>();
    private final Map<String, String> schemaCollations = new HashMap<>();
    private final Map<String, Map<String, String>> contents = new HashMap<>();

    /** @param variables with their original values, where an earlier restore has tuned them */
    public Target(Session session, Variables variables) {
        this.version = session.version();
        this.variables = variables;
        this.grants = Grants.of(session);
        this.account = session.text("SELECT CURRENT_USER()");
        this.cluster = Cluster.of(session).filter(kind -> !kind.hasLost(session));
        session.query("SELECT ENGINE, SAVEPOINTS FROM information_schema.ENGINES WHERE SUPPORT IN ('YES', 'DEFAULT')")
                .forEach(row -> engines.put(lower(row.text(0)), row.text(1).equals("YES")));
        session.query("SELECT SCHEMA_NAME, DEFAULT_COLLATION_NAME FROM information_schema.SCHEMATA")
                .forEach(row -> schemaCollations.put(fold(row.text(0)), row.text(1)));
    }

    public static boolean hasRows(Session session, ObjectName table) {
        return session.first("SELECT 1 FROM " + table.sql() + " LIMIT 1").isPresent();
    }

    public static boolean exists(Session session, ObjectName name) {
        return typeOf(session, name).isPresent();
    }

    /** BASE TABLE, VIEW, SEQUENCE and so on. */
    public static Optional<String> typeOf(Session session, ObjectName name) {
        return optional(
                        session,
                        "SELECT TABLE_TYPE FROM information_schema.TABLES WHERE TABLE_SCHEMA = %s AND TABLE_NAME = %s"
                                .formatted(Sql.quoted(name.schema()), Sql.quoted(name.name())))
                .stream()
                .findFirst()
                .map(row -> row.text(0));
    }

    public static boolean isSystem(String schema) {
        return SYSTEM_SCHEMAS.contains(lower(schema)) || schema.startsWith("_lifeboat_");
    }

    public ServerVersion version() {
        return version;
    }

    public Variables variables() {
        return variables;
    }

    public Grants grants() {
        return grants;
    }

    /** The restoring account, as {@code user@host}. */
    public String account() {
        return account;
    }

    /** The cluster to which the server passes on what is restored. */
    public Optional<Cluster> cluster() {
        return cluster;
    }

    public boolean isInGalera() {
        return cluster.equals(Optional.of(Cluster.GALERA));
    }

    /** Whether a table without a primary key gets an invisible one, and the account may not prevent that. */
    public boolean addsInvisibleKeys() {
        return variables.isOn("sql_generate_invisible_primary_key")
                && !grants.global("SUPER", "SYSTEM_VARIABLES_ADMIN", "SESSION_VARIABLES_ADMIN");
    }

    /** An empty name stands for the server's default engine. */
    public boolean hasEngine(String engine) {
        return engine.isEmpty() || engines.containsKey(orDefault(engine));
    }

    public boolean isTransactional(String engine) {
        return engines.getOrDefault(orDefault(engine), false);
    }

    public boolean isInnoDb(String engine) {
        return orDefault(engine).equals("innodb");
    }

    public Set<String> schemas() {
        return schemaCollations.keySet();
    }

    /** Empty if there is no such schema. */
    public Optional<String> collationOf(String schema) {
        return Optional.ofNullable(schemaCollations.get(fold(schema)));
    }

    /** Whether the name is taken by a table, a view or a sequence. */
    public boolean hasTable(Session session, ObjectName name) {
        return contents(session, name.schema()).containsKey(key("TABLE", name.name()));
    }

    /** For an object of which only the kind is known. */
    public boolean has(Session session, RestorePlan.Kind kind, ObjectName name) {
        Map<String, String> present = contents(session, name.schema());
        return switch (kind) {
            case SCHEMA -> collationOf(name.schema()).isPresent();
            case TABLE, VIEW, SEQUENCE -> hasTable(session, name);
            case ROUTINE ->
                Arrays.stream(Routine.Kind.values())
                        .anyMatch(each -> present.containsKey(key(each.keyword(), name.name())));
            case TRIGGER, EVENT -> present.containsKey(key(kind.name(), name.name()));
            case ACCOUNT -> false;
        };
    }

    public boolean has(Session session, StoredObject code) {
        return code.kind() == RestorePlan.Kind.VIEW
                ? hasTable(session, code.name())
                : contents(session, code.name().schema())
                        .containsKey(key(code.keyword(), code.name().name()));
    }

    public List<ObjectName> tablesIn(Session session, String schema) {
        return contents(session, schema).keySet().stream()
                .filter(key -> key.startsWith("TABLE:"))
                .map(key -> new ObjectName(schema, key.substring("TABLE:".length())))
                .toList();
    }

    public Optional<ObjectName> tableOfTrigger(Session session, ObjectName trigger) {
        return Optional.ofNullable(contents(session, trigger.schema()).get(key("TRIGGER", trigger.name())))
                .map(table -> new ObjectName(trigger.schema(), table));
    }

    /** The triggers of a schema, each with its table. */
    public Map<ObjectName, ObjectName> triggersIn(Session session, String schema) {
        Map<ObjectName, ObjectName> triggers = new TreeMap<>();
        contents(session, schema).forEach((key, table) -> {
            if (key.startsWith("TRIGGER:")) {
                triggers.put(new ObjectName(schema, key.substring("TRIGGER:".length())), new ObjectName(schema, table));
            }
        });
        return triggers;
    }

    /** The name as the server compares it. */
    public ObjectName fold(ObjectName name) {
        return new ObjectName(fold(name.schema()), fold(name.name()));
    }

    /** Why the server is not the restore's alone, if it is not. {@code ours} are folded names. */
    public Optional<String> sharedBecause(Session session, Set<ObjectName> ours) {
        if (!grants.seesEverything() || !grants.global("PROCESS")) {
            return Optional.of("the account cannot see whether the server is otherwise empty");
        }
        for (String schema : schemas()) {
            boolean othersHere = !isSystem(schema)
                    && session
                            .column("SHOW FULL TABLES FROM " + Sql.name(schema) + " WHERE Table_type <> 'VIEW'")
                            .stream()
                            .anyMatch(table -> !ours.contains(fold(new ObjectName(schema, table))));
            if (othersHere) {
                return Optional.of("the server holds other data");
            }
        }
        return replication(session);
    }

    /** How the server is tied to others, if it is. */
    public Optional<String> replication(Session session) {
        if (cluster.isPresent()) {
            return Optional.of("the server is in a cluster");
        }
        if (hasReplicas(session)) {
            return Optional.of("the server has replicas");
        }
        return isReplica(session) ? Optional.of("the server is a replica") : Optional.empty();
    }

    public boolean hasReplicas(Session session) {
        return session.number("SELECT COUNT(*) FROM information_schema.PROCESSLIST WHERE COMMAND LIKE 'Binlog Dump%'")
                > 0;
    }

    boolean isReplica(Session session) {
        return !optional(session, version.showReplicaStatus()).isEmpty();
    }

    public boolean isReplicating(Session session) {
        return optional(session, version.showReplicaStatus()).stream()
                .anyMatch(row -> row.text(row.has("Slave_SQL_Running") ? "Slave_SQL_Running" : "Replica_SQL_Running")
                        .equals("Yes"));
    }

    /** The most row text in a transaction. A row can be several times as large in the binlog as it is as text. */
    public long transactionLimit(boolean binlog) {
        List<String> limits = new ArrayList<>();
        if (binlog) {
            limits.add("max_binlog_cache_size");
        }
        if (!variables.text("group_replication_group_name").isEmpty()) {
            limits.add("group_replication_transaction_size_limit");
        }
        if (variables.isOn("wsrep_on")) {
            limits.add("wsrep_max_ws_size");
        }
        return limits.stream()
                        .mapToLong(variables::number)
                        .filter(limit -> limit > 0)
                        .min()
                        .orElse(Long.MAX_VALUE)
                / 8;
    }

    /** No rows where the account may not look, or what it would look at does not exist. */
    public static List<Row> optional(Session session, String query) {
        try {
            return session.query(query);
        } catch (SqlError e) {
            if (e.denied() || ABSENT.contains(e.errorCode())) {
                return List.of();
            }
            throw e;
        }
    }

    /** Each object's key, and for a trigger its table. */
    private Map<String, String> contents(Session session, String schema) {
        if (collationOf(schema).isEmpty()) {
            return Map.of();
        }
        return contents.computeIfAbsent(fold(schema), name -> {
            Map<String, String> found = new HashMap<>();
            optional(session, "SHOW TABLES FROM " + Sql.name(name))
                    .forEach(row -> found.put(key("TABLE", row.text(0)), ""));
            for (String query : List.of(
                    "SELECT ROUTINE_SCHEMA, ROUTINE_TYPE, ROUTINE_NAME, '' FROM information_schema.ROUTINES WHERE ROUTINE_SCHEMA",
                    "SELECT EVENT_SCHEMA, 'EVENT', EVENT_NAME, '' FROM information_schema.EVENTS WHERE EVENT_SCHEMA",
                    "SELECT TRIGGER_SCHEMA, 'TRIGGER', TRIGGER_NAME, EVENT_OBJECT_TABLE FROM information_schema.TRIGGERS WHERE EVENT_OBJECT_SCHEMA")) {
                optional(session, query + " = " + Sql.quoted(name)).stream()
                        .filter(row -> fold(row.text(0)).equals(name))
                        .forEach(row -> found.put(key(row.text(1), row.text(2)), row.text(3)));
            }
            return found;
        });
    }

    private String orDefault(String engine) {
        String name = lower(engine.isEmpty() ? variables.text("default_storage_engine") : engine);
        return ENGINE_ALIASES.getOrDefault(name, name);
    }

    private String key(String keyword, String name) {
        return keyword + ":"
                + switch (keyword) {
                    case "TABLE" -> fold(name);
                    case "TRIGGER" -> name;
                    default -> lower(name);
                };
    }

    private String fold(String name) {
        return variables.number("lower_case_table_names") == 0 ? name : lower(name);
    }

    private static String lower(String text) {
        return text.toLowerCase(Locale.ROOT);
    }
}
