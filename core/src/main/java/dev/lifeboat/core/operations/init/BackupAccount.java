package dev.lifeboat.core.operations.init;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.job.Secret;
import dev.lifeboat.core.load.Target;
import dev.lifeboat.core.server.Capability;
import dev.lifeboat.core.server.Privileges;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.ServerSettings;
import dev.lifeboat.core.server.ServerVersion;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import dev.lifeboat.core.sql.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The database account that backups and the archiver run as. {@code src/grants} has the same privileges. */
public final class BackupAccount {
    static final String USER = "lifeboat_backup";

    private final ServerSettings administrator;
    private final String name;
    private final Secret password = Secret.randomPassword();
    private final String grant;
    private final boolean logsPasswords;
    private final Optional<String> obstacle;
    private final Job job;

    /** It is for the host from which {@code session} comes. */
    BackupAccount(ServerSettings administrator, Session session, Job job) {
        String host = session.text("SELECT SUBSTRING_INDEX(USER(), '@', -1)");
        this.administrator = administrator;
        this.name = Sql.account(USER, host);
        this.grant = "GRANT %s ON *.* TO %s".formatted(String.join(", ", privileges(session.version())), name);
        this.logsPasswords = session.version().has(Capability.LOGS_TYPED_PASSWORDS);
        this.obstacle = obstacle(session);
        this.job = job;
    }

    public static List<String> privileges(ServerVersion version) {
        List<String> privileges = new ArrayList<>(List.of(
                "SELECT", "SHOW VIEW", "TRIGGER", "EVENT", "RELOAD", "PROCESS", "LOCK TABLES", "REPLICATION SLAVE"));
        privileges.add(version.has(Capability.BINLOG_MONITOR_PRIVILEGE) ? "BINLOG MONITOR" : "REPLICATION CLIENT");
        if (version.has(Capability.BACKUP_LOCK)) {
            privileges.add("BACKUP_ADMIN");
        }
        if (version.has(Capability.SLAVE_MONITOR_PRIVILEGE)) {
            privileges.add("SLAVE MONITOR");
        }
        return privileges;
    }

    /** For a person to read or run, so without the password. */
    List<String> statements() {
        return List.of("CREATE USER %s IDENTIFIED BY '...';".formatted(name), grant + ";");
    }

    /** Why it is not to be created from here, if it is not. */
    Optional<String> obstacle() {
        return obstacle;
    }

    Secret password() {
        return password;
    }

    /** Where the binary log would show the password, the account starts with one that is of no use for long. */
    void create() {
        Secret first = logsPasswords ? Secret.randomPassword() : password;
        run("CREATE USER %s IDENTIFIED BY '%s'".formatted(name, first.reveal()), job);
    }

    void grant() {
        if (logsPasswords) {
            run("SET PASSWORD FOR %s = PASSWORD('%s')".formatted(name, password.reveal()), job);
        }
        run(grant, job);
    }

    void drop() {
        run("DROP USER " + name, job.uncancellable());
    }

    private void run(String sql, Job owner) {
        try (Server server = Server.connect(administrator, owner);
                Session session = server.open()) {
            session.execute(sql);
        } catch (SqlError e) {
            throw Failure.failed(
                            Failure.Subject.SERVER,
                            "Could not set up the account %s: %s".formatted(name, e.words()),
                            "Have an administrator run these, then give that account with %s:\n%s"
                                    .formatted(Option.NO_CREATE_ACCOUNT, String.join("\n", statements())))
                    .because(e);
        }
    }

    private static Optional<String> obstacle(Session session) {
        Privileges privileges = Privileges.of(session);
        if (!privileges.global("CREATE USER") || !privileges.onSchema("SELECT", "mysql")) {
            return Optional.of("%s may not create accounts".formatted(privileges.account()));
        }
        if (session.first("SELECT 1 FROM mysql.user WHERE User = '" + USER + "'")
                .isPresent()) {
            return Optional.of(USER + " exists already");
        }
        boolean follows = session.number("SELECT @@read_only") != 0
                || !Target.optional(session, session.version().showReplicaStatus())
                        .isEmpty();
        return follows
                ? Optional.of("the server is read-only or a replica, so accounts belong on its primary")
                : Optional.empty();
    }
}
