package dev.lifeboat.core.load;

import com.google.common.collect.Lists;
import dev.lifeboat.core.catalog.Definition;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.RawSql;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.load.plan.RestorePlan;
import dev.lifeboat.core.load.policy.Compatibility;
import dev.lifeboat.core.load.policy.Policy;
import dev.lifeboat.core.load.policy.StoredObject;
import dev.lifeboat.core.load.table.TableSwap;
import dev.lifeboat.core.server.ErrorCode;
import dev.lifeboat.core.server.Row;
import dev.lifeboat.core.server.ServerWarning;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import dev.lifeboat.core.sql.Sql;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.UnaryOperator;

/** Creates stored code, each in the session that it was written in. One that fails is named, and costs nothing else. */
final class CodeCreator {
    private static final String TRUST = ". " + Policy.TRUST_FUNCTIONS;
    private static final Map<ErrorCode, String> REMEDIES = Map.of(
            ErrorCode.PRIVILEGE_NEEDED,
            ". %s current makes it the restoring account's".formatted(Option.DEFINER),
            ErrorCode.BINLOG_UNSAFE_ROUTINE,
            TRUST,
            ErrorCode.LOGGED_ROUTINE_NEEDS_SUPER,
            TRUST);
    private static final Set<ErrorCode> ABSENT = Set.of(
            ErrorCode.NO_SUCH_TABLE,
            ErrorCode.NO_SUCH_ROUTINE,
            ErrorCode.WRONG_OBJECT_TYPE,
            ErrorCode.NO_SUCH_TRIGGER,
            ErrorCode.NO_SUCH_EVENT);

    /** A missing definer is only a note. */
    private static final List<RawSql> WITH_NOTES = List.of(RawSql.of("SET sql_notes = 1"));

    private final TargetConnection connection;
    private final Policy policy;
    private final Job job;
    private final BiPredicate<Session, StoredObject> mayExist;
    private int created;

    /** @param mayExist whether an object of that name may be there, and is then to be replaced */
    CodeCreator(TargetConnection connection, Policy policy, BiPredicate<Session, StoredObject> mayExist, Job job) {
        this.connection = connection;
        this.mayExist = mayExist;
        this.policy = policy;
        this.job = job;
    }

    int created() {
        return created;
    }

    void create(List<StoredObject> all, RestorePlan.Kind kind) {
        List<StoredObject> wanted =
                all.stream().filter(code -> code.kind() == kind).toList();
        List<StoredObject> made = new ArrayList<>();
        Map<StoredObject, SqlError> failed = createInRounds(wanted, UnaryOperator.identity(), false, made);
        if (kind == RestorePlan.Kind.VIEW
                && failed.values().stream().anyMatch(error -> error.errorCode() == ErrorCode.NO_SUCH_DEFINER)) {
            // MariaDB builds no view on one whose definer is missing. So all run as their reader at first, and then
            // each gets its real definition before the views that it reads do.
            made.clear();
            failed = createInRounds(wanted, CodeCreator::asInvoker, true, made);
            failed.putAll(createInRounds(Lists.reverse(made), UnaryOperator.identity(), true, new ArrayList<>()));
        }
        created += wanted.size() - failed.size();
        failed.forEach((code, error) -> job.omit(
                code.toString(),
                "it could not be created: " + error.words() + REMEDIES.getOrDefault(error.errorCode(), "")));
    }

    /** A view that fails may only be waiting for another, so views go round until no more succeed. Returns what failed. */
    private Map<StoredObject, SqlError> createInRounds(
            List<StoredObject> wanted, UnaryOperator<StoredObject> form, boolean again, List<StoredObject> made) {
        Map<StoredObject, SqlError> failed = new LinkedHashMap<>();
        for (StoredObject code : wanted) {
            try {
                connection.retry(
                        "create " + code,
                        WITH_NOTES,
                        (session, inDoubt) -> replace(session, form.apply(code), again || inDoubt));
                made.add(code);
            } catch (SqlError e) {
                if (ServerErrors.endsRestore(e)) {
                    throw e.failure("create the " + code);
                }
                failed.put(code, e);
            }
        }
        boolean progressed = failed.size() < wanted.size() && wanted.get(0).kind() == RestorePlan.Kind.VIEW;
        return progressed ? createInRounds(List.copyOf(failed.keySet()), form, again, made) : failed;
    }

    private static StoredObject asInvoker(StoredObject view) {
        Definition real = view.definition();
        return view.with(new Definition(
                RawSql.of(view.sql().asInvoker().bytes()),
                real.sqlMode(),
                real.characterSet(),
                real.collation(),
                real.databaseCollation(),
                real.timeZone()));
    }

    /** The old one goes back if the new one cannot be created. */
    private void replace(Session session, StoredObject code, boolean inDoubt) {
        session.use(code.name().schema());
        Optional<Definition> old = Optional.empty();
        if (inDoubt || mayExist.test(session, code)) {
            old = current(session, code);
            if (code.kind() == RestorePlan.Kind.VIEW) {
                replaceView(session, code, old);
                return;
            }
            if (code.keyword().startsWith("PACKAGE")) {
                session.execute("SET sql_mode = 'ORACLE'"); // No other mode knows the word.
            }
            session.execute(
                    "DROP %s IF EXISTS %s".formatted(code.keyword(), code.name().sql()));
        }
        define(session, code, old);
    }

    private void replaceView(Session session, StoredObject view, Optional<Definition> old) {
        if (old.isEmpty() && Target.exists(session, view.name())) {
            // A table has the name, and must not go before the view is known to work.
            ObjectName aside = TableSwap.incoming(view.name());
            connection.rename(view.name().sql() + " TO " + aside.sql());
            try {
                define(session, view, old);
            } catch (SqlError e) {
                connection.rename(aside.sql() + " TO " + view.name().sql());
                throw e;
            }
            TableSwap.drop(session, aside);
        } else {
            session.execute("DROP VIEW IF EXISTS " + view.name().sql());
            define(session, view, old);
        }
    }

    private void define(Session session, StoredObject code, Optional<Definition> old) {
        try {
            run(session, code.name().schema(), code.definition())
                    .forEach(warning -> policy.omission(code, warning).ifPresent(job::emit));
        } catch (SqlError e) {
            if (old.isPresent() && !e.connectionLost()) {
                run(session, code.name().schema(), old.get());
            }
            throw e;
        }
    }

    /** Stored code keeps the default collation that its schema has when it is created. */
    private static List<ServerWarning> run(Session session, String schema, Definition definition) {
        String wanted = Objects.requireNonNullElse(definition.databaseCollation(), "");
        String actual = wanted.isEmpty() ? "" : session.text("SELECT @@collation_database");
        boolean differs = !Compatibility.canonical(wanted).equals(Compatibility.canonical(actual));
        if (differs) {
            session.execute("ALTER DATABASE %s COLLATE %s".formatted(Sql.name(schema), Sql.quoted(wanted)));
        }
        try {
            session.execute("SET character_set_client = %s, collation_connection = %s, sql_mode = %s, time_zone = %s"
                    .formatted(
                            Sql.literal(definition.characterSet()),
                            definition.collation().isEmpty() ? "DEFAULT" : Sql.literal(definition.collation()),
                            Sql.quoted(definition.sqlMode()),
                            Sql.literal(Objects.requireNonNullElse(definition.timeZone(), "+00:00"))));
            return session.execute(definition.sql().bytes()).warnings() > 0 ? session.warnings() : List.of();
        } finally {
            if (session.isUsable()) {
                session.execute("SET NAMES utf8mb4, sql_mode = 'STRICT_ALL_TABLES'");
                if (differs) {
                    session.execute("ALTER DATABASE %s COLLATE %s".formatted(Sql.name(schema), Sql.quoted(actual)));
                }
            }
        }
    }

    private static Optional<Definition> current(Session session, StoredObject code) {
        Row row;
        try {
            session.execute("SET character_set_results = binary");
            row = session.row(
                    "SHOW CREATE %s %s".formatted(code.keyword(), code.name().sql()));
        } catch (SqlError e) {
            if (ABSENT.contains(e.errorCode())) {
                return Optional.empty();
            }
            throw e;
        }
        return row.columns().stream()
                .filter(column -> column.startsWith("Create ") || column.equals("SQL Original Statement"))
                .filter(column -> row.textOrNull(column) != null)
                .findFirst()
                .map(column -> new Definition(
                        RawSql.of(row.bytes(column)),
                        row.has("sql_mode") ? row.text("sql_mode") : "",
                        row.text("character_set_client"),
                        row.text("collation_connection"),
                        row.has("Database Collation") ? row.text("Database Collation") : null,
                        row.has("time_zone") ? row.text("time_zone") : null));
    }
}
