package dev.lifeboat.core.server.environment;

import com.google.common.base.Splitter;
import dev.lifeboat.core.server.Capability;
import dev.lifeboat.core.server.ErrorCode;
import dev.lifeboat.core.server.Row;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads a server's environment. A part that the account may not read, or that the server hides, is left unknown. */
public final class EnvironmentReader {
    private static final String NATIVE_PASSWORD = "mysql_native_password";

    /** SHOW cuts a value off here. */
    private static final int LONGEST_SHOWN = 1024;

    private static final Map<String, String> NEWER_NAMES =
            Map.of("tx_isolation", "transaction_isolation", "tx_read_only", "transaction_read_only");

    /**
     * The defaults of variables whose origin says nothing. Some are set by an option of another name. MySQL also counts a
     * variable as set once any session has set its own, as ours do.
     */
    private static final Map<String, String> USUAL =
            Splitter.on(Pattern.compile("\\s+")).withKeyValueSeparator('=').split("""
                    time_zone=SYSTEM transaction_isolation=REPEATABLE-READ default_storage_engine=InnoDB autocommit=ON
                    lc_messages=en_US ft_stopword_file=(built-in)
                    lc_time_names=en_US lower_case_table_names=0 completion_type=NO_CHAIN max_execution_time=0
                    information_schema_stats_expiry=86400 net_read_timeout=30 net_write_timeout=60 wait_timeout=28800
                    print_identified_with_as_hex=OFF show_gipk_in_create_table_and_information_schema=ON""");

    /** State that a server keeps in variables, and what only a session has a use for. */
    private static final Pattern NO_SETTING = Pattern.compile(
            "gtid_(executed|purged|owned|(binlog|slave|current)_(pos|state))|character_set_(client|connection|database|results)"
                    + "|collation_(connection|database)|(foreign_key|unique)_checks|sql_(?!mode|require|generate).*"
                    + "|.*_now|.*_abort|innodb_ft_aux_table|innodb_monitor_reset.*|innodb_fast_shutdown");

    private final Session session;
    private final List<String> unread = new ArrayList<>();

    EnvironmentReader(Session session) {
        this.session = session;
    }

    /** Every global variable, under its newest name. */
    public static Map<String, String> globals(Session session) {
        Map<String, String> globals = new TreeMap<>();
        session.query("SHOW GLOBAL VARIABLES").forEach(row -> globals.put(nameOf(row), row.text(1)));
        return globals;
    }

    /** The active plugins that a server of this version may be without, each with its library. */
    public static Map<String, String> plugins(Session session) {
        Map<String, String> plugins = new TreeMap<>();
        session.query(
                        "SELECT PLUGIN_NAME, PLUGIN_LIBRARY FROM information_schema.PLUGINS WHERE PLUGIN_STATUS = 'ACTIVE'"
                                + " AND (PLUGIN_LIBRARY IS NOT NULL OR PLUGIN_NAME = '" + NATIVE_PASSWORD + "')")
                .forEach(row -> plugins.put(row.text(0), row.text(1)));
        return plugins;
    }

    /** Empty if the account may not look. */
    public static Optional<List<String>> components(Session session) {
        return session.version().has(Capability.COMPONENTS)
                ? attempt(() -> session.column("SELECT component_urn FROM mysql.component ORDER BY component_id"))
                : Optional.of(List.of());
    }

    /** Whether it has a source of keys for encrypted tables. Empty if the account may not look. */
    public static Optional<Boolean> hasKeys(Session session) {
        String plugin = "SELECT 1 FROM information_schema.PLUGINS"
                + " WHERE PLUGIN_STATUS = 'ACTIVE' AND PLUGIN_TYPE IN ('ENCRYPTION', 'KEYRING')";
        return attempt(() -> session.first(plugin).isPresent()
                || (session.version().has(Capability.KEYRING_COMPONENTS)
                        && session.first("SELECT 1 FROM performance_schema.keyring_component_status")
                                .isPresent()));
    }

    ServerEnvironment read() {
        Map<String, String> globals = globals(session);
        Map<String, String> values = new TreeMap<>(globals);
        values.keySet().removeIf(name -> !KnownSettings.isKnown(name));
        List<ServerEnvironment.ChangedSetting> settings = changed(globals);
        Predicate<ServerEnvironment.ChangedSetting> secret =
                setting -> KnownSettings.isSecret(setting.name(), setting.value());
        return new ServerEnvironment(
                session.version().text(),
                settings.stream().filter(secret.negate()).toList(),
                values,
                settings.stream()
                        .filter(secret)
                        .map(ServerEnvironment.ChangedSetting::name)
                        .toList(),
                part("plugins", attempt(() -> plugins(session))).orElse(Map.of()),
                part("components", components(session)).orElse(List.of()),
                hasKeys(session).orElse(false),
                SystemZone.read(session),
                part("named time zones", NamedZones.readIfAllowed(session)).orElse(null),
                unread);
    }

    private List<ServerEnvironment.ChangedSetting> changed(Map<String, String> globals) {
        Map<String, ServerEnvironment.ChangedSetting> changed = new TreeMap<>();
        BiConsumer<String, Boolean> add = (name, setAtRunTime) -> {
            if (globals.containsKey(name) && !NO_SETTING.matcher(name).matches()) {
                changed.put(name, new ServerEnvironment.ChangedSetting(name, whole(name, globals), setAtRunTime));
            }
        };
        Optional<List<Row>> origins = attempt(this::origins);
        if (origins.isEmpty()) {
            // Nothing says which are at their defaults, so all that matter are kept.
            globals.keySet().stream()
                    .filter(name ->
                            KnownSettings.isKnown(name) && (name.equals("sql_mode") || !"".equals(globals.get(name))))
                    .forEach(name -> add.accept(name, false));
        }
        origins.orElse(List.of()).forEach(row -> add.accept(nameOf(row), row.number(1) == 1));
        USUAL.forEach((name, usual) -> {
            changed.remove(name);
            if (!usual.equals(globals.get(name))) {
                add.accept(name, false);
            }
        });
        // Their defaults depend on how the server was built.
        Stream.of("character_set_server", "collation_server", "log_bin", "datadir")
                .forEach(name -> add.accept(name, false));
        // What SET PERSIST_ONLY has stored is not in force yet.
        for (Row row : attempt(this::persisted).orElse(List.of())) {
            String name = nameOf(row);
            if (!changed.containsKey(name) || !changed.get(name).setAtRunTime()) {
                changed.put(name, new ServerEnvironment.ChangedSetting(name, row.text(1), true));
            }
        }
        return List.copyOf(changed.values());
    }

    /** Each variable that was set, and whether that happened while the server ran. MySQL 5.7 has no such table. */
    private List<Row> origins() {
        return session.query(
                session.version().has(Capability.SYSTEM_VARIABLES_TABLE)
                        ? "SELECT VARIABLE_NAME, GLOBAL_VALUE_ORIGIN = 'SQL' FROM information_schema.SYSTEM_VARIABLES"
                                + " WHERE GLOBAL_VALUE_ORIGIN IN ('CONFIG', 'COMMAND-LINE', 'SQL')"
                                + " AND NOT GLOBAL_VALUE <=> DEFAULT_VALUE"
                        : "SELECT VARIABLE_NAME, VARIABLE_SOURCE IN ('DYNAMIC', 'PERSISTED')"
                                + " FROM performance_schema.variables_info WHERE VARIABLE_SOURCE <> 'COMPILED'");
    }

    private List<Row> persisted() {
        return session.version().has(Capability.PERSISTED_VARIABLES)
                ? session.query("SELECT VARIABLE_NAME, VARIABLE_VALUE FROM performance_schema.persisted_variables")
                : List.of();
    }

    private String whole(String name, Map<String, String> globals) {
        String shown = globals.getOrDefault(name, "");
        return shown.length() < LONGEST_SHOWN ? shown : session.text("SELECT @@GLOBAL." + name);
    }

    private <T> Optional<T> part(String words, Optional<T> read) {
        if (read.isEmpty()) {
            unread.add(words);
        }
        return read;
    }

    private static String nameOf(Row row) {
        String name = row.text(0).toLowerCase(Locale.ROOT);
        return NEWER_NAMES.getOrDefault(name, name);
    }

    static <T> Optional<T> attempt(Supplier<T> query) {
        try {
            return Optional.of(query.get());
        } catch (SqlError e) {
            if (e.denied() || e.errorCode() == ErrorCode.NO_SUCH_TABLE) {
                return Optional.empty();
            }
            throw e;
        }
    }
}
