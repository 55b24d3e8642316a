package dev.lifeboat.core.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lifeboat.core.sql.Dialect;
import dev.lifeboat.core.sql.Lexer;
import dev.lifeboat.core.sql.Sql;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a session's account may do, with its active roles. Privileges are named as GRANT spells them, in upper case;
 * grants on single columns and routines do not count.
 */
public final class Privileges {
    private static final String ALL = "ALL PRIVILEGES";
    /** MariaDB's newer spellings. */
    private static final Map<String, String> SYNONYMS = Map.of(
            "BINLOG MONITOR", "REPLICATION CLIENT",
            "REPLICA MONITOR", "SLAVE MONITOR",
            "REPLICATION REPLICA", "REPLICATION SLAVE");

    /** A null schema or table stands for all. */
    private record Grant(
            Set<String> privileges,
            @Nullable String schema,
            @Nullable String table,
            String grantee) {
        boolean gives(String privilege) {
            return privileges.contains(SYNONYMS.getOrDefault(privilege, privilege)) || privileges.contains(ALL);
        }
    }

    private final String account;
    private final boolean wildcards;
    private final List<Grant> grants = new ArrayList<>();
    private final List<Grant> revokes = new ArrayList<>();

    Privileges(String account, List<String> statements, boolean wildcards) {
        this.account = account;
        this.wildcards = wildcards;
        statements.forEach(this::read);
    }

    public static Privileges of(Session session) {
        String current = session.text("SELECT CURRENT_USER()");
        int at = Math.max(current.lastIndexOf('@'), 0);
        String account = Sql.account(current.substring(0, at), current.substring(Math.min(at + 1, current.length())));
        boolean partialRevokes =
                session.globalVariable("partial_revokes").orElse("OFF").equals("ON");
        try {
            return new Privileges(account, session.column("SHOW GRANTS"), !partialRevokes);
        } catch (SqlError e) {
            if (e.errorCode() == ErrorCode.OPTION_PREVENTS_STATEMENT) { // The server runs with --skip-grant-tables.
                return new Privileges(account, List.of("GRANT ALL PRIVILEGES ON *.* TO everyone"), true);
            }
            throw e;
        }
    }

    /** The account, quoted for a GRANT. */
    public String account() {
        return account;
    }

    /** Whether it is granted on {@code *.*}, even if it is revoked for some schema. */
    public boolean global(String privilege) {
        return grants.stream().anyMatch(grant -> grant.schema() == null && grant.gives(privilege));
    }

    /** Whether the server lists every schema to the account, apart from those that are {@link #partlyRevoked}. */
    public boolean seesEverySchema() {
        return global("SELECT") || global("SHOW DATABASES");
    }

    /** The schemas that are excepted from some grant on {@code *.*}. The account may not see them at all. */
    public List<String> partlyRevoked() {
        return revokes.stream()
                .flatMap(revoke -> Stream.ofNullable(revoke.schema()))
                .distinct()
                .toList();
    }

    public boolean onSchema(String privilege, String schema) {
        if (global(privilege)
                && revokes.stream().noneMatch(revoke -> schema.equals(revoke.schema()) && revoke.gives(privilege))) {
            return true;
        }
        // Of one grantee's patterns that match, the server heeds only the most specific.
        Map<String, Grant> best = new HashMap<>();
        for (Grant grant : grants) {
            if (grant.table() == null && specificity(grant, schema) >= 0) {
                best.merge(grant.grantee(), grant, (a, b) -> specificity(a, schema) >= specificity(b, schema) ? a : b);
            }
        }
        return best.values().stream().anyMatch(grant -> grant.gives(privilege));
    }

    public boolean onTable(String privilege, String schema, String table) {
        return onSchema(privilege, schema)
                || grants.stream()
                        .anyMatch(grant ->
                                schema.equals(grant.schema()) && table.equals(grant.table()) && grant.gives(privilege));
    }

    /**
     * What follows ON in a GRANT for this schema. A grant that it has already is added to, because a second one would
     * hide it; otherwise wildcards in the name are escaped.
     */
    public String grantTarget(String schema) {
        String pattern = grants.stream()
                .filter(grant -> grant.table() == null && specificity(grant, schema) >= 0)
                .max(Comparator.comparingInt(grant -> specificity(grant, schema)))
                .map(Grant::schema)
                .orElseGet(() -> wildcards ? schema.replaceAll("[\\\\_%]", "\\\\$0") : schema);
        return Sql.name(pattern) + ".*";
    }

    /** How many characters come before the first wildcard, or -1 if the grant is not for this schema. */
    private int specificity(Grant grant, String schema) {
        String pattern = grant.schema();
        if (pattern == null || !wildcards) {
            return schema.equals(pattern) ? Integer.MAX_VALUE : -1;
        }
        return wildcardMatch(pattern, schema);
    }

    /** For a pattern of the grant tables: how many characters come before its first wildcard, or -1 if it does not match. */
    public static int wildcardMatch(String pattern, String name) {
        StringBuilder regex = new StringBuilder("(?s)");
        int firstWildcard = Integer.MAX_VALUE;
        for (int i = 0; i < pattern.length(); i++) {
            char c = pattern.charAt(i);
            if (c == '%' || c == '_') {
                firstWildcard = Math.min(firstWildcard, i);
                regex.append(c == '%' ? ".*" : ".");
            } else {
                regex.append(
                        Pattern.quote(String.valueOf(c == '\\' && i + 1 < pattern.length() ? pattern.charAt(++i) : c)));
            }
        }
        return name.matches(regex.toString()) ? firstWildcard : -1;
    }

    private void read(String statement) {
        byte[] sql = statement.getBytes(UTF_8);
        Lexer lexer = new Lexer(sql, Dialect.of("ANSI_QUOTES", "utf8mb4"));
        lexer.nextCode();
        List<Grant> target = lexer.is("REVOKE") ? revokes : grants;
        Set<String> privileges = new HashSet<>();
        List<String> words = new ArrayList<>();
        do {
            if (lexer.nextCode() == Lexer.Kind.END || lexer.is("TO")) {
                return; // A role, not a privilege.
            }
            if (lexer.is(",") || lexer.is("ON")) {
                String privilege = String.join(" ", words);
                privileges.add(SYNONYMS.getOrDefault(privilege, privilege));
                words.clear();
            } else {
                // Columns keep their quotes, so that neither they nor the privilege before them match anything.
                words.add(new String(sql, lexer.start(), lexer.end() - lexer.start(), UTF_8));
            }
        } while (!lexer.is("ON"));
        String schema = nextName(lexer);
        lexer.nextCode();
        if (lexer.is(".")) {
            String table = nextName(lexer);
            lexer.nextCode();
            target.add(new Grant(privileges, schema, table, String.valueOf(nextName(lexer))));
        }
    }

    private static @Nullable String nextName(Lexer lexer) {
        lexer.nextCode();
        return lexer.is("*") ? null : new String(lexer.value(), UTF_8);
    }
}
