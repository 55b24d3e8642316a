package dev.lifeboat.core.load.plan;

import dev.lifeboat.core.load.Target;
import dev.lifeboat.core.load.policy.Compatibility;
import dev.lifeboat.core.load.policy.Policy;
import dev.lifeboat.core.load.policy.TargetFacts;
import dev.lifeboat.core.server.Capability;
import dev.lifeboat.core.server.Cluster;
import dev.lifeboat.core.server.ErrorCode;
import dev.lifeboat.core.server.ServerVersion;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import dev.lifeboat.core.sql.Definer;
import dev.lifeboat.core.sql.Sql;
import dev.lifeboat.core.sql.SqlText;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;

/** Asks a server for its {@link TargetFacts}. It changes nothing there. */
final class TargetProbe implements TargetFacts {

    private final Target target;
    private final Session planning;
    private final Supplier<Session> connect;
    private final Set<String> collations = new HashSet<>();
    private final Set<Definer> accounts = new HashSet<>();
    private final Map<String, Boolean> modes = new HashMap<>();
    private final Map<String, Boolean> missingTablespaces = new HashMap<>();
    private final Map<SqlText, Optional<String>> syntaxErrors = new HashMap<>();

    /** @param connect for the questions that a script raises after {@code planning} has been closed */
    TargetProbe(Target target, Session planning, Supplier<Session> connect) {
        this.target = target;
        this.planning = planning;
        this.connect = connect;
        planning.column("SHOW COLLATION").forEach(name -> collations.add(Compatibility.canonical(name)));
        // MariaDB's newer collations have their full names only in this second list.
        if (target.version().has(Capability.FULL_COLLATION_NAMES)) {
            planning.column("SELECT FULL_COLLATION_NAME FROM information_schema.COLLATION_CHARACTER_SET_APPLICABILITY")
                    .forEach(name -> collations.add(Compatibility.canonical(name)));
        }
        Target.optional(planning, "SELECT User, Host FROM mysql.user")
                .forEach(
                        row -> accounts.add(new Definer(row.text(0), row.text(1).toLowerCase(Locale.ROOT))));
    }

    @Override
    public ServerVersion version() {
        return target.version();
    }

    @Override
    public boolean hasSchema(String name) {
        return target.collationOf(name).isPresent();
    }

    @Override
    public boolean hasCollation(String name) {
        return collations.contains(name);
    }

    @Override
    public boolean hasEngine(String name) {
        return target.hasEngine(name);
    }

    @Override
    public boolean hasSqlMode(String name) {
        return modes.computeIfAbsent(
                name, unknown -> errorOf("SET sql_mode = " + Sql.literal(name)).isEmpty());
    }

    @Override
    public boolean lacksTablespace(String name) {
        String query = "SELECT 1 FROM information_schema.FILES WHERE TABLESPACE_NAME = " + Sql.quoted(name);
        return target.grants().global("PROCESS")
                && missingTablespaces.computeIfAbsent(
                        name, unknown -> ask(session -> session.first(query).isEmpty()));
    }

    @Override
    public boolean lacksAccount(Definer account) {
        return !accounts.isEmpty() && !hasAccount(account);
    }

    @Override
    public boolean hasAccount(Definer definer) {
        return accounts.stream().anyMatch(account -> Policy.runsAs(definer, account));
    }

    @Override
    public boolean mayDefineAs(Definer account) {
        return target.grants().global("SUPER", "SET_USER_ID", "SET_ANY_DEFINER", "SET USER")
                || target.account().equals(account.user() + "@" + account.host());
    }

    @Override
    public boolean distrustsFunctions() {
        return target.variables().isOn("log_bin") && !target.variables().isOn("log_bin_trust_function_creators");
    }

    @Override
    public Optional<Cluster> cluster() {
        return target.cluster();
    }

    @Override
    public boolean needsKeys() {
        return target.cluster().equals(Optional.of(Cluster.GROUP_REPLICATION))
                || target.variables().text("pxc_strict_mode").matches("ENFORCING|MASTER")
                || (target.isInGalera() && target.variables().text("wsrep_mode").contains("REQUIRED_PRIMARY_KEY"));
    }

    @Override
    public boolean addsInvisibleKeys() {
        return target.addsInvisibleKeys();
    }

    /** Preparing a statement parses it, and runs nothing. The parser of stored code needs a current schema. */
    @Override
    public Optional<String> syntaxError(SqlText sql, String sqlMode) {
        return syntaxErrors.computeIfAbsent(
                sql,
                unknown -> errorOf(
                                "USE information_schema",
                                // As text, since the server would cut the bytes short at the first binary string.
                                "SET sql_mode = %s, @lifeboat = %s"
                                        .formatted(Sql.quoted(sqlMode), Sql.literal(sql.toString())),
                                "PREPARE lifeboat FROM @lifeboat")
                        .filter(error -> error.errorCode() == ErrorCode.SYNTAX_ERROR
                                || error.errorCode() == ErrorCode.UNKNOWN_DATA_TYPE)
                        .map(error -> error.words()
                                .replaceFirst("(?s)^.* to use ", "")
                                .replaceAll("\\s+", " ")));
    }

    private Optional<SqlError> errorOf(String... statements) {
        return ask(session -> {
            try {
                Arrays.stream(statements).forEach(session::execute);
                return Optional.empty();
            } catch (SqlError e) {
                if (e.connectionLost()) {
                    throw e;
                }
                return Optional.of(e);
            } finally {
                if (session.isUsable()) {
                    session.execute("SET sql_mode = 0");
                }
            }
        });
    }

    private <T> T ask(Function<Session, T> question) {
        if (planning.isUsable()) {
            return question.apply(planning);
        }
        try (Session session = connect.get()) {
            return question.apply(session);
        }
    }
}
