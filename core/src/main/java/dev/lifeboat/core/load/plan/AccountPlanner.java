package dev.lifeboat.core.load.plan;

import dev.lifeboat.core.catalog.Account;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.load.AccountCreator;
import dev.lifeboat.core.load.Outline;
import dev.lifeboat.core.load.RestoreOptions;
import dev.lifeboat.core.load.Target;
import dev.lifeboat.core.server.ServerVersion;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.sql.QualifiedName;
import dev.lifeboat.core.sql.Renames;
import dev.lifeboat.core.sql.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Decides which of the source's accounts a restore takes up, and names the others. The restoring account is never touched. */
final class AccountPlanner {
    private static final Pattern PLUGIN = Pattern.compile(" IDENTIFIED (?:WITH|VIA) ['`]?(\\w+)");

    private final Session session;
    private final Target target;
    private final RestoreOptions options;
    private final PlanFindings findings;
    private final List<RestorePlan.Item> items = new ArrayList<>();

    AccountPlanner(Session session, Target target, RestoreOptions options, PlanFindings findings) {
        this.session = session;
        this.target = target;
        this.options = options;
        this.findings = findings;
    }

    List<RestorePlan.Item> items() {
        return items;
    }

    List<Account> choose(Outline outline, Renames renames) {
        List<Account> accounts = outline.objects().accounts();
        if (accounts.isEmpty() || !options.users() || !mayCreateUsers()) {
            return List.of();
        }
        nameGrantsOnOldNames(accounts, renames);
        String origin = outline.serverVersion();
        boolean otherMake = origin != null
                && ServerVersion.parse(origin).flavour() != target.version().flavour();
        boolean onlyMissing = options.accounts() == RestoreOptions.Accounts.MISSING;
        List<Account> chosen = new ArrayList<>();
        List<Account> kept = new ArrayList<>();
        for (Account account : accounts) {
            boolean exists = AccountCreator.exists(session, account.user(), account.host());
            Optional<String> obstacle = otherMake
                    ? Optional.of("MySQL and MariaDB do not share a form of account")
                    : missingPlugin(account);
            if (target.account().equals(account.user() + "@" + account.host())) {
                findings.notes.add("%s is the restoring account, and stays as it is.".formatted(account));
            } else if (exists && onlyMissing) {
                kept.add(account);
                if (obstacle.isEmpty()) {
                    chosen.add(account); // An interrupted restore may have made it, without its grants.
                }
            } else if (obstacle.isPresent()) {
                findings.omit("account " + account, obstacle.get());
            } else {
                chosen.add(account);
                if (!exists || options.existing() != RestoreOptions.Existing.REFUSE) {
                    RestorePlan.Action action = exists ? RestorePlan.Action.REPLACE : RestorePlan.Action.CREATE;
                    items.add(new RestorePlan.Item(RestorePlan.Kind.ACCOUNT, account.toString(), action, 0, 0));
                }
            }
        }
        if (!kept.isEmpty()) {
            findings.notes.add("These accounts exist, and stay as they are: %s.".formatted(PlanFindings.some(kept)));
        }
        return chosen;
    }

    /** Only accounts that were asked for are worth a refusal. */
    private boolean mayCreateUsers() {
        if (target.grants().global("CREATE USER") && target.grants().throughout("mysql", "SELECT")) {
            return true;
        }
        if (options.accounts() == RestoreOptions.Accounts.MISSING
                && options.only().isEmpty()) {
            findings.omit(
                    "accounts",
                    "the restoring account may not create users. An administrator can add them with %s accounts"
                            .formatted(Option.ONLY));
        } else {
            findings.refuse(
                    "The account may not create users.",
                    "Use one with CREATE USER and SELECT on mysql.*, or leave out %s.".formatted(Option.USERS));
        }
        return false;
    }

    private void nameGrantsOnOldNames(List<Account> accounts, Renames renames) {
        List<String> renamed = Stream.concat(
                        renames.schemas().keySet().stream().map(schema -> Sql.name(schema) + "."),
                        renames.tables().keySet().stream().map(QualifiedName::sql))
                .toList();
        if (accounts.stream()
                .flatMap(account -> account.grants().stream())
                .anyMatch(grant -> renamed.stream().anyMatch(grant.toString().replace("\\", "")::contains))) {
            findings.omit(
                    "grants", "they keep the old names, since %s does not apply to them".formatted(Option.RENAME));
        }
    }

    private Optional<String> missingPlugin(Account account) {
        Matcher plugin = PLUGIN.matcher(account.create().toString());
        return Optional.ofNullable(plugin.find() ? plugin.group(1) : null)
                .filter(name -> session.first(
                                "SELECT 1 FROM information_schema.PLUGINS WHERE PLUGIN_STATUS = 'ACTIVE' AND PLUGIN_NAME = "
                                        + Sql.quoted(name))
                        .isEmpty())
                .map("the target has no active plugin %s to check its password"::formatted);
    }
}
