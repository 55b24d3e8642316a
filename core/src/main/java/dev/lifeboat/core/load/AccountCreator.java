package dev.lifeboat.core.load;

import static java.util.stream.Collectors.toSet;

import dev.lifeboat.core.catalog.Account;
import dev.lifeboat.core.catalog.RawSql;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.load.journal.JournalEntries;
import dev.lifeboat.core.load.journal.JournalEntry;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import dev.lifeboat.core.sql.Definer;
import dev.lifeboat.core.sql.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Restores users, roles and their grants.  */
public final class AccountCreator {
    private static final String ASIDE = "_lifeboat_old";

    private final TargetConnection connection;
    private final AttemptContext run;
    private final List<Account> made = new ArrayList<>();
    private final List<Map.Entry<Account, RawSql>> ungranted = new ArrayList<>();

    AccountCreator(TargetConnection connection, AttemptContext run) {
        this.connection = connection;
        this.run = run;
    }

    int created() {
        return made.size();
    }

    /** Grants on objects that do not exist yet wait for {@link #finishGrants()}. */
    void create(List<Account> accounts, JournalEntries past) {
        Set<String> ours = past.parts(JournalEntry.ACCOUNT).stream()
                .map(JournalEntry::note)
                .collect(toSet());
        for (int i = 0; i < accounts.size(); i++) {
            Account account = accounts.get(i);
            Session session = connection.session();

            boolean exists = exists(session, account.user(), account.host());
            boolean begun = ours.contains(account.toString());
            if (exists && !begun && run.options().accounts() == RestoreOptions.Accounts.MISSING) {
                continue;
            }
            try {
                if (exists && !begun && run.options().existing() == RestoreOptions.Existing.REFUSE) {
                    if (!isSame(session, account)) {
                        run.job()
                                .omit(
                                        "account " + account,
                                        "the target's own account of that name was kept; %s replaces it"
                                                .formatted(Option.OVERWRITE));
                    }
                    continue;
                }
                if (!begun) {
                    run.journal()
                            .record(
                                    session,
                                    new JournalEntry(JournalEntry.RUN, JournalEntry.ACCOUNT, i, 0, account.toString()));
                }
                define(session, account, exists);
                made.add(account);
            } catch (SqlError e) {
                omit(account, "it could not be created", e);
            }
        }
        made.forEach(account -> account.grants().forEach(grant -> {
            // Default roles can be set only after the grants before them.
            if (grant(grant).isPresent()) {
                ungranted.add(Map.entry(account, grant));
            }
        }));
    }

    void finishGrants() {
        ungranted.forEach(
                entry -> grant(entry.getValue()).ifPresent(error -> omit(entry.getKey(), "a grant failed", error)));
    }

    private Optional<SqlError> grant(RawSql grant) {
        try {
            connection.session().execute(grant.bytes());
            return Optional.empty();
        } catch (SqlError e) {
            return Optional.of(e);
        }
    }

    /** The old user steps aside until the new one stands. A role stays, or those who hold it would lose it. */
    private static void define(Session session, Account account, boolean exists) {
        String aside = Sql.account(ASIDE, account.host());
        if (!exists) {
            session.execute(account.create().bytes());
        } else if (!account.role()) {
            session.execute("DROP USER IF EXISTS " + aside);
            session.execute("RENAME USER %s TO %s".formatted(name(account), aside));
            try {
                session.execute(account.create().bytes());
            } catch (SqlError e) {
                if (session.isUsable()) {
                    session.execute("RENAME USER %s TO %s".formatted(aside, name(account)));
                }
                throw e;
            }
        }
        // Also for an account that is missing because an interrupted restore had set it aside.
        if (exists(session, ASIDE, account.host())) {
            session.execute("DROP USER " + aside);
        }
    }

    /** A syntax error quotes the statement, which holds a password's hash. */
    private void omit(Account account, String what, SqlError error) {
        if (ServerErrors.endsRestore(error)) {
            throw error;
        }
        run.job().omit("account " + account, what + ": " + error.words().replaceFirst("(?s) near '.*", ""));
    }

    private static boolean isSame(Session session, Account account) {
        Set<RawSql> present = session.query("SHOW GRANTS FOR " + name(account)).stream()
                .map(row -> RawSql.of(row.bytes(0)))
                .collect(toSet());
        return present.containsAll(account.grants())
                && (account.role()
                        || RawSql.of(session.row("SHOW CREATE USER " + name(account))
                                        .bytes(0))
                                .equals(account.create()));
    }

    public static boolean exists(Session session, String user, String host) {
        return session.first("SELECT 1 FROM mysql.user WHERE User = %s AND Host = %s"
                        .formatted(Sql.quoted(user), Sql.quoted(host)))
                .isPresent();
    }

    private static String name(Account account) {
        return new Definer(account.user(), account.host()).sql();
    }
}
