package dev.lifeboat.core.sql;

import dev.lifeboat.core.sql.SqlText.Creates;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Finds the names in a statement that refer to schemas and to what is in them. {@code a.b} may be a table in a schema
 * or a column of a table. It is the former where the grammar wants a table or a routine, and wherever the statement
 * has no table or alias called {@code a}.
 */
final class References {
    enum Role {
        SCHEMA,
        /** A table, view or sequence, with or without its schema, or the first two parts of a column's three. */
        TABLE,
        /** A routine, trigger or event. */
        CODE,
        /** An alias, or the table in {@code table.column}. */
        QUALIFIER
    }

    /** The name takes the tokens from {@code first} to {@code last}. */
    record Reference(Role role, int first, int last, QualifiedName name) {}

    private static final Set<String> BEFORE_A_TABLE = Set.of(
            "LOW_PRIORITY",
            "HIGH_PRIORITY",
            "DELAYED",
            "IGNORE",
            "QUICK",
            "INTO",
            "IF",
            "NOT",
            "EXISTS",
            "LATERAL",
            "{",
            "OJ");
    private static final Set<String> AFTER_THE_TABLES = Set.of(
            ";",
            "SELECT",
            "WITH",
            "VALUES",
            "WHERE",
            "GROUP",
            "HAVING",
            "WINDOW",
            "ORDER",
            "LIMIT",
            "UNION",
            "EXCEPT",
            "INTERSECT",
            "SET",
            "INTO",
            "RETURNING",
            "DUPLICATE",
            "DUAL");
    private static final Set<String> NOT_AN_ALIAS = Set.of(
            "ON",
            "USING",
            "JOIN",
            "INNER",
            "CROSS",
            "LEFT",
            "RIGHT",
            "NATURAL",
            "STRAIGHT_JOIN",
            "USE",
            "FORCE",
            "IGNORE",
            "FOR",
            "FROM",
            "LOCK",
            "PARTITION",
            "READ",
            "WRITE",
            "TO");

    /** What is going on at one depth of parentheses. */
    private static final class Level {
        boolean inTableList;
        boolean wantsTable;
        boolean fromIsAnArgument;
    }

    private final Tokens tokens;
    private final List<Reference> found = new ArrayList<>();
    private final List<Integer> undecided = new ArrayList<>();
    private final Set<String> qualifiers = new HashSet<>();
    private final Set<String> commonTables = new HashSet<>();
    private final Deque<Level> outer = new ArrayDeque<>();
    private Level level = new Level();

    private References(Tokens tokens) {
        this.tokens = tokens;
    }

    static List<Reference> in(Tokens tokens) {
        References references = new References(tokens);
        int i = references.header();
        while (i < tokens.size()) {
            i = references.step(i) + 1;
        }
        for (int first : references.undecided) {
            if (references.qualifiers.contains(tokens.text(first))) {
                references.add(Role.QUALIFIER, first, first);
            } else {
                references.add(Role.TABLE, first, first + 2);
            }
        }
        return references.found;
    }

    /** Returns the index of the first token that is left to scan. */
    private int header() {
        Header header = Header.of(tokens);
        if (header == null) {
            if (tokens.is(0, "USE") && tokens.isName(1)) {
                add(Role.SCHEMA, 1, 1);
                return 2;
            }
            return 0;
        }
        int last = tokens.lastOfName(header.name());
        Role role = switch (header.creates()) {
            case SCHEMA -> Role.SCHEMA;
            case TABLE, VIEW, SEQUENCE -> Role.TABLE;
            default -> Role.CODE;
        };
        add(role, header.name(), last);
        if (header.creates() == Creates.TABLE && tokens.is(last + 1, "LIKE")) {
            level.wantsTable = true;
            return last + 2;
        }
        int table = header.triggerTable(tokens);
        if (table >= 0) {
            last = tokens.lastOfName(table);
            add(Role.TABLE, table, last);
        }
        return last + 1;
    }

    /** Handles what starts at this token, and returns the index of its last. */
    private int step(int i) {
        if (tokens.is(i, "@")) { // A variable or a host, either of which may contain dots.
            return tokens.isName(i + 1) ? tokens.lastOfName(i + 1) : i;
        }
        int last = tokens.isName(i) ? tokens.lastOfName(i) : i;
        String keyword = last == i ? tokens.keyword(i) : "";
        if (level.wantsTable && BEFORE_A_TABLE.contains(keyword)) {
            return i;
        }
        if (keyword.equals("(") || keyword.equals(")")) {
            parenthesis(i);
            return i;
        }
        boolean wanted = level.wantsTable;
        level.wantsTable = false;
        if (clause(keyword, i) || !tokens.isName(i)) {
            return i;
        }
        if (wanted && !(level.inTableList && tokens.is(last + 1, "("))) { // Not a table function.
            return table(i, last);
        }
        other(i, last);
        return last;
    }

    /** The equals sign is optional, and a query's UNION may have a parenthesis too. */
    static boolean opensMergeMembers(Tokens tokens, int i) {
        return tokens.is(i, "(")
                && tokens.is(tokens.is(i - 1, "=") ? i - 2 : i - 1, "UNION")
                && !tokens.is(i + 1, "SELECT", "WITH", "VALUES", "TABLE", "(");
    }

    private void parenthesis(int i) {
        if (tokens.is(i, ")")) {
            level = outer.isEmpty() ? new Level() : outer.pop();
            if (level.inTableList) {
                alias(i + 1);
            }
            return;
        }
        Level inner = new Level();
        inner.inTableList = (level.wantsTable && level.inTableList) || opensMergeMembers(tokens, i);
        inner.wantsTable = inner.inTableList || tokens.is(i - 1, "NEXTVAL", "LASTVAL", "SETVAL");
        inner.fromIsAnArgument =
                tokens.is(i - 1, "EXTRACT", "TRIM", "TRIM_ORACLE", "SUBSTRING", "SUBSTR", "MID", "SUBSTR_ORACLE");
        level.wantsTable = false;
        outer.push(level);
        level = inner;
    }

    /** Follows the keywords that begin and end lists of tables, and says whether this was one. */
    private boolean clause(String keyword, int i) {
        if (AFTER_THE_TABLES.contains(keyword)) {
            level.inTableList &= tokens.is(i - 1, "FOR"); // USE INDEX FOR ORDER BY
            return true;
        }
        boolean call = tokens.is(i + 1, "(");
        switch (keyword) {
            case "FROM" -> {
                if (!level.fromIsAnArgument
                        && !tokens.is(i - 1, "FETCH", "NEXT", "SYSTEM_TIME")
                        && !tokens.is(i - 2, "PREPARE", "OF")) {
                    beginList();
                }
            }
            case "UPDATE", "DELETE" -> {
                if (!tokens.is(i - 1, "ON", "FOR", "KEY")) {
                    beginList();
                }
            }
            case "TABLE", "TABLES" -> {
                if (keyword.equals("TABLES") && !tokens.is(i - 1, "LOCK", "DROP")) {
                    return false;
                }
                level.wantsTable = true;
                level.inTableList |= tokens.is(i - 1, "DROP", "LOCK", "RENAME") || tokens.is(i - 2, "DROP");
            }
            case "VIEW" -> {
                level.wantsTable = tokens.is(0, "ALTER")
                        && tokens.is(1, "VIEW", "ALGORITHM", "DEFINER", "SQL")
                        && tokens.find(1, "VIEW", "EVENT") == i;
                return level.wantsTable;
            }
            case "JOIN" -> level.wantsTable = !tokens.is(i - 1, "FOR");
            case ",", "STRAIGHT_JOIN" -> level.wantsTable = level.inTableList;
            case "TO" -> level.wantsTable = level.inTableList || tokens.is(i - 1, "RENAME");
            case "ON" -> level.wantsTable = tokens.is(0, "CREATE", "DROP") && tokens.is(i - 2, "INDEX");
            case "USING" -> level.wantsTable = level.inTableList && !call;
            case "INSERT", "REPLACE", "TRUNCATE", "REFERENCES" -> level.wantsTable = !call && !tokens.is(i - 1, "OR");
            case "FOR" -> level.wantsTable = tokens.is(i - 1, "VALUE");
            default -> {
                return false;
            }
        }
        return true;
    }

    private void beginList() {
        level.inTableList = true;
        level.wantsTable = true;
    }

    private int table(int first, int last) {
        int end = Math.min(tokens.is(last, "*") ? last - 2 : last, first + 2);
        qualifiers.add(tokens.text(end));
        if (end > first || !commonTables.contains(tokens.text(first))) {
            add(Role.TABLE, first, end);
        }
        if (level.inTableList) {
            alias(tokens.is(last + 1, "PARTITION") ? tokens.after(last + 2) : last + 1);
        }
        return last;
    }

    private void alias(int next) {
        int alias = tokens.is(next, "AS") ? next + 1 : next;
        String keyword = tokens.keyword(alias);
        if (tokens.isName(alias)
                && tokens.lastOfName(alias) == alias
                && !NOT_AN_ALIAS.contains(keyword)
                && !AFTER_THE_TABLES.contains(keyword)) {
            qualifiers.add(tokens.text(alias));
            add(Role.QUALIFIER, alias, alias);
        }
    }

    private void other(int first, int last) {
        if (last > first + 2) {
            add(tokens.is(last + 1, "(") ? Role.CODE : Role.TABLE, first, first + 2);
        } else if (last > first) {
            if (tokens.is(last + 1, "(") || tokens.is(first - 1, "CALL", "EVENT")) {
                add(Role.CODE, first, last);
            } else if (tokens.is(last, "*")) {
                add(Role.QUALIFIER, first, first);
            } else if (!tokens.is(first, "NEW", "OLD") && !isNumber(first)) {
                undecided.add(first);
            }
        } else if (definesCommonTable(first)) {
            commonTables.add(tokens.text(first));
        } else if (tokens.is(first - 1, "DATABASE", "SCHEMA") && !tokens.is(first, "IF")) {
            add(Role.SCHEMA, first, first);
        } else if (tokens.is(first - 1, "EXISTS")
                && tokens.is(tokens.is(first - 2, "NOT") ? first - 4 : first - 3, "DATABASE", "SCHEMA")) {
            add(Role.SCHEMA, first, first);
        }
    }

    private boolean isNumber(int i) {
        return !tokens.keyword(i).isEmpty() && tokens.keyword(i).chars().allMatch(Character::isDigit);
    }

    private boolean definesCommonTable(int name) {
        int as = tokens.is(name + 1, "(") ? tokens.after(name + 1) : name + 1;
        return tokens.is(name - 1, "WITH", "RECURSIVE", ",") && tokens.is(as, "AS") && tokens.is(as + 1, "(");
    }

    private void add(Role role, int first, int last) {
        int end = Math.min(last, first + 2);
        QualifiedName name = end == first ? new QualifiedName(null, tokens.text(first)) : tokens.name(first);
        found.add(new Reference(role, first, end, name));
    }
}
