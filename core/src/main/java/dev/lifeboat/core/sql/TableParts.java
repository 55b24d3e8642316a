package dev.lifeboat.core.sql;

import dev.lifeboat.core.sql.TablePart.Check;
import dev.lifeboat.core.sql.TablePart.Column;
import dev.lifeboat.core.sql.TablePart.ForeignKey;
import dev.lifeboat.core.sql.TablePart.Index;
import dev.lifeboat.core.sql.TablePart.Other;
import java.util.List;
import java.util.Locale;

/** Reads one item of a CREATE TABLE. */
final class TableParts {
    private TableParts() {}

    static TablePart parse(SqlText sql) {
        Tokens tokens = sql.tokens();
        String constraint = "";
        int i = 0;
        if (tokens.is(0, "CONSTRAINT")) {
            boolean named = !tokens.is(1, "PRIMARY", "UNIQUE", "FOREIGN", "CHECK");
            constraint = named ? tokens.text(1) : "";
            i = named ? 2 : 1;
        }
        return switch (tokens.keyword(i)) {
            case "PRIMARY" -> index(sql, i, Index.Kind.PRIMARY, "PRIMARY");
            case "UNIQUE" -> index(sql, i, Index.Kind.UNIQUE, constraint);
            case "KEY", "INDEX" -> index(sql, i, Index.Kind.PLAIN, "");
            case "FULLTEXT" -> index(sql, i, Index.Kind.FULLTEXT, "");
            case "SPATIAL" -> index(sql, i, Index.Kind.SPATIAL, "");
            case "VECTOR" -> tokens.is(i + 1, "KEY", "INDEX", "(") ? index(sql, i, Index.Kind.VECTOR, "") : column(sql);
            case "FOREIGN" -> foreignKey(sql, i, constraint);
            case "CHECK" -> new Check(constraint, sql);
            case "PERIOD" -> tokens.is(i + 1, "FOR") ? new Other(sql) : column(sql);
            default -> i == 0 && tokens.isName(0) ? column(sql) : new Other(sql);
        };
    }

    private static Column column(SqlText sql) {
        Tokens tokens = sql.tokens();
        boolean serial = tokens.find(1, "SERIAL") >= 0;
        boolean unique = serial || tokens.find(1, "UNIQUE") >= 0;
        int key = tokens.find(1, "KEY");
        boolean primary = key >= 0 && !tokens.is(key - 1, "UNIQUE");
        boolean notNull = serial || primary;
        for (int i = 1; i < tokens.size(); i = tokens.after(i)) {
            notNull |= tokens.is(i, "NOT") && tokens.is(i + 1, "NULL");
        }
        return new Column(
                tokens.text(0),
                tokens.text(1).toLowerCase(Locale.ROOT),
                notNull,
                serial || tokens.find(1, "AUTO_INCREMENT") >= 0,
                tokens.find(1, "AS") >= 0,
                tokens.find(1, "INVISIBLE") >= 0,
                primary ? Index.Kind.PRIMARY : unique ? Index.Kind.UNIQUE : null,
                sql);
    }

    private static TablePart index(SqlText sql, int keyword, Index.Kind kind, String otherwiseNamed) {
        Tokens tokens = sql.tokens();
        int open = tokens.find(keyword, "(");
        if (open < 0) {
            return new Other(sql);
        }
        int name = tokens.is(keyword + 1, "KEY", "INDEX") ? keyword + 2 : keyword + 1;
        boolean named = kind != Index.Kind.PRIMARY && name < open && !tokens.is(name, "USING");
        boolean whole = tokens.items(open).stream()
                .allMatch(first -> tokens.isName(first) && tokens.is(first + 1, ",", ")", "ASC", "DESC"));
        int using = tokens.find(keyword, "USING");
        return new Index(
                named ? tokens.text(name) : otherwiseNamed,
                kind,
                columns(tokens, open),
                whole && !(using >= 0 && tokens.is(using + 1, "HASH")),
                sql);
    }

    private static TablePart foreignKey(SqlText sql, int keyword, String constraint) {
        Tokens tokens = sql.tokens();
        int open = tokens.find(keyword, "(");
        int references = tokens.find(0, "REFERENCES");
        if (open < 0 || references < open || !tokens.isName(references + 1)) {
            return new Other(sql);
        }
        int parentOpen = tokens.lastOfName(references + 1) + 1;
        return new ForeignKey(
                constraint,
                columns(tokens, open),
                tokens.name(references + 1),
                tokens.is(parentOpen, "(") ? columns(tokens, parentOpen) : List.of(),
                sql);
    }

    private static List<String> columns(Tokens tokens, int open) {
        return tokens.items(open).stream()
                .map(first -> tokens.isName(first) ? tokens.text(first) : "")
                .toList();
    }
}
