package dev.lifeboat.core.dump;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lifeboat.core.catalog.Account;
import dev.lifeboat.core.catalog.RawSql;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.server.Capability;
import dev.lifeboat.core.server.ErrorCode;
import dev.lifeboat.core.server.Row;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import dev.lifeboat.core.sql.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads users and roles as the statements that create them. */
final class AccountReader {
    /** Accounts that belong to a server or to its hosting service, and exist wherever they are needed. */
    private static final Set<String> BUILT_IN = Set.of(
            "mysql.sys",
            "mysql.session",
            "mysql.infoschema",
            "mariadb.sys",
            "rdsadmin",
            "rdsrepladmin",
            "rds_superuser_role",
            "cloudiamgroup",
            "cloudsqlapplier",
            "cloudsqlexport",
            "cloudsqlimport",
            "cloudsqlobservabilityadmin",
            "cloudsqloneshot",
            "cloudsqlreadonly",
            "cloudsqlreplica",
            "cloudsqlreplicaindex",
            "cloudsqlsuperuser");

    private static final Pattern DEFAULT_ROLES =
            Pattern.compile(" DEFAULT ROLE (?:,?`(?:[^`]++|``)*+`@`(?:[^`]++|``)*+`)++");

    private AccountReader() {}

    static List<Account> read(Session session, Job job) {
        String isRole = session.version().has(Capability.HOSTLESS_ROLES)
                ? "is_role = 'Y'"
                : session.version().has(Capability.ROLES_AS_LOCKED_ACCOUNTS)
                        ? "account_locked = 'Y' AND password_expired = 'Y' AND authentication_string = ''"
                        : "FALSE";
        List<Row> rows;
        try {
            rows = session.query("SELECT User, Host, " + isRole + " AS r FROM mysql.user ORDER BY r DESC, User, Host");
        } catch (SqlError e) {
            if (e.connectionLost()) {
                throw e;
            }
            job.omit(
                    OmissionScope.ACCOUNTS,
                    "Not saved: %s. Grant SELECT on mysql.*, or do without them with %s."
                            .formatted(e.words(), Option.NO_USERS));
            return List.of();
        }
        List<Account> accounts = new ArrayList<>();
        for (Row row : rows) {
            if (!BUILT_IN.contains(row.text(0))) {
                try {
                    accounts.add(account(session, row.text(0), row.text(1), row.number(2) == 1));
                } catch (SqlError e) {
                    if (e.connectionLost()) {
                        throw e;
                    }
                    String account = "account " + Sql.account(row.text(0), row.text(1));
                    if (e.errorCode() == ErrorCode.NO_SUCH_GRANT && session.number("SELECT @@skip_name_resolve") == 1) {
                        // MariaDB's installer makes one for the host's name. Nobody can log in with it, or depend on
                        // it.
                        job.note("The server ignores the %s under skip_name_resolve, and so does the backup."
                                .formatted(account));
                    } else {
                        job.omit(account, "Not saved: " + e.words());
                    }
                }
            }
        }
        return accounts;
    }

    private static Account account(Session session, String user, String host, boolean role) {
        boolean hostless = role && session.version().has(Capability.HOSTLESS_ROLES);
        String name = hostless ? Sql.name(user) : Sql.account(user, host);
        List<RawSql> grants = new ArrayList<>();
        for (Row row : session.query("SHOW GRANTS FOR " + name)) {
            // For a role, MariaDB also lists what the roles granted to it have.
            if (!hostless || isGrantTo(row.text(0), user)) {
                grants.add(RawSql.of(row.bytes(0)));
            }
        }
        if (hostless) {
            return new Account(
                    user, "", true, RawSql.of(user.equals("PUBLIC") ? "DO 0" : "CREATE ROLE " + name), grants);
        }
        // As Latin-1, every byte of a password's hash stays as it is.
        String create = new String(session.row("SHOW CREATE USER " + name).bytes(0), ISO_8859_1);
        Matcher defaultRoles = DEFAULT_ROLES.matcher(create);
        if (session.version().has(Capability.DEFAULT_ROLE_IN_CREATE_USER) && defaultRoles.find()) {
            grants.add(RawSql.of(("ALTER USER " + new String(name.getBytes(UTF_8), ISO_8859_1) + defaultRoles.group())
                    .getBytes(ISO_8859_1)));
            create = create.substring(0, defaultRoles.start()) + create.substring(defaultRoles.end());
        }
        return new Account(user, host, role, RawSql.of(create.getBytes(ISO_8859_1)), grants);
    }

    private static boolean isGrantTo(String grant, String role) {
        String grantee = role.equals("PUBLIC") ? role : Sql.name(role);
        return grant.replaceFirst(" WITH (GRANT|ADMIN) OPTION$", "").endsWith(" TO " + grantee);
    }
}
