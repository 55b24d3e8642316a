package dev.lifeboat.core.source.script;

import dev.lifeboat.core.server.ServerVersion;
import dev.lifeboat.core.sql.Dialect;
import dev.lifeboat.core.sql.QualifiedName;
import dev.lifeboat.core.sql.SqlText;
import dev.lifeboat.core.sql.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/**
 * The kind of a statement, and the objects that it creates, drops or writes to.
 *
 * @param noun the kind of object, as it follows CREATE and DROP; for other statements, their first word
 * @param subjects what it creates, drops or writes to; a schema is a name without a schema
 * @param conditional whether it says IF EXISTS or IF NOT EXISTS; of a COMMIT or ROLLBACK, whether it says AND CHAIN
 */
record StatementSubject(Verb verb, String noun, List<QualifiedName> subjects, boolean conditional) {
    private static final Set<String> SCHEMA_OPTIONS =
            Set.of("DEFAULT", "CHARACTER", "CHARSET", "COLLATE", "ENCRYPTION", "READ", "COMMENT");

    static StatementSubject of(byte[] sql, Dialect dialect, ServerVersion version) {
        Words words = new Words(sql, dialect, version);
        if (words.atEnd()) {
            return plain(Verb.NOTHING, "");
        }
        Supplier<SqlText> text = () -> SqlText.of(Words.effective(sql, dialect, version), dialect);
        String first = words.keyword();
        return switch (first) {
            case "USE" -> about(Verb.USE, first, new QualifiedName(null, words.text()));
            case "SET" -> plain(Assignments.of(sql, dialect, version).verb(), first);
            case "INSERT", "REPLACE" -> insert(first, words, sql);
            case "LOAD" -> load(words);
            case "UPDATE", "DELETE" -> new StatementSubject(Verb.WRITE, first, tables(text.get()), false);
            case "WITH" ->
                words.seek("UPDATE", "DELETE")
                        ? new StatementSubject(Verb.WRITE, first, tables(text.get()), false)
                        : plain(Verb.QUERY, first);
            case "CREATE" -> create(words, text.get());
            case "DROP" -> drop(words);
            case "ALTER" -> alter(words);
            case "RENAME" -> words.accept("TABLE", "TABLES") ? rename(words) : plain(Verb.ADMINISTER, first);
            case "TRUNCATE" -> {
                words.accept("TABLE");
                yield about(Verb.ALTER, "TABLE", words.name());
            }
            case "BEGIN" -> plain(words.atEnd() || words.is("WORK") ? Verb.BEGIN : Verb.UNKNOWN, first);
            case "START" -> plain(words.is("TRANSACTION") ? Verb.BEGIN : Verb.ADMINISTER, first);
            case "COMMIT", "ROLLBACK" -> end(first, words);
            case "SAVEPOINT", "RELEASE" -> plain(Verb.SAVEPOINT, first);
            case "LOCK" -> plain(words.is("TABLE", "TABLES") ? Verb.LOCK : Verb.NOTHING, first);
            case "UNLOCK" -> plain(Verb.UNLOCK, first);
            case "GRANT",
                    "REVOKE",
                    "ANALYZE",
                    "OPTIMIZE",
                    "REPAIR",
                    "CHECK",
                    "FLUSH",
                    "CHANGE",
                    "STOP",
                    "RESET",
                    "INSTALL",
                    "UNINSTALL" -> plain(Verb.ADMINISTER, first);
            case "SELECT", "DO", "SHOW", "PREPARE", "DEALLOCATE" -> plain(Verb.QUERY, first);
            case "CALL" -> about(Verb.UNKNOWN, first, words.name());
            default -> plain(Verb.UNKNOWN, first);
        };
    }

    /** The tables that a statement names, with a null schema where it gives none. */
    static List<QualifiedName> tables(SqlText sql) {
        return sql.tables("").stream()
                .map(name -> "".equals(name.schema()) ? new QualifiedName(null, name.name()) : name)
                .toList();
    }

    private static StatementSubject insert(String first, Words words, byte[] sql) {
        words.skip("LOW_PRIORITY", "DELAYED", "HIGH_PRIORITY", "IGNORE", "INTO");
        QualifiedName table = words.name();
        // Rows are most of a script, and one that ends with a row has no ON DUPLICATE KEY UPDATE.
        boolean updates =
                first.equals("REPLACE") || (Insert.mayHaveTail(sql) && words.seek("DUPLICATE") && words.is("KEY"));
        return about(updates ? Verb.WRITE : Verb.INSERT, "TABLE", table);
    }

    private static StatementSubject load(Words words) {
        if (!words.is("DATA", "XML")) {
            return plain(Verb.ADMINISTER, "LOAD");
        }
        words.seek("INFILE");
        words.advance();
        Verb verb = words.is("REPLACE") ? Verb.WRITE : Verb.INSERT;
        words.seek("TABLE");
        return about(verb, "LOAD", words.name());
    }

    private static StatementSubject create(Words words, SqlText text) {
        Optional<SqlText.Creates> creates = text.creates();
        if (creates.isEmpty()) {
            words.skip("OR", "REPLACE", "UNIQUE", "FULLTEXT", "SPATIAL", "VECTOR");
            return words.is("INDEX") && words.seek("ON")
                    ? about(Verb.ALTER, "INDEX", words.name())
                    : plain(Verb.ADMINISTER, "CREATE");
        }
        String noun = creates.get().name().replace('_', ' ');
        words.skip("OR", "REPLACE");
        boolean temporary = words.is("TEMPORARY");
        words.seek(creates.get().name().split("_", -1)[0], "DATABASE");
        words.accept("BODY");
        Verb verb = switch (creates.get()) {
            case SCHEMA -> Verb.CREATE_SCHEMA;
            case TABLE, SEQUENCE -> temporary ? Verb.CREATE_TEMPORARY : Verb.CREATE_TABLE;
            default -> Verb.CREATE_CODE;
        };
        return new StatementSubject(verb, noun, List.of(text.name().orElseThrow()), words.acceptCondition());
    }

    private static StatementSubject drop(Words words) {
        boolean temporary = words.accept("TEMPORARY");
        String noun = words.keyword();
        noun = noun.equals("TABLES") ? "TABLE" : noun.equals("PACKAGE") && words.accept("BODY") ? "PACKAGE BODY" : noun;
        boolean conditional = words.acceptCondition();
        return switch (noun) {
            case "DATABASE", "SCHEMA" ->
                new StatementSubject(Verb.DROP_SCHEMA, "SCHEMA", List.of(words.name()), conditional);
            case "TABLE",
                    "SEQUENCE",
                    "VIEW",
                    "TRIGGER",
                    "FUNCTION",
                    "PROCEDURE",
                    "PACKAGE",
                    "PACKAGE BODY",
                    "EVENT" -> {
                List<QualifiedName> names = words.names();
                words.accept("RESTRICT", "CASCADE");
                yield names.isEmpty() || !words.atEnd()
                        ? new StatementSubject(Verb.ALTER, noun, names, conditional)
                        : new StatementSubject(temporary ? Verb.DROP_TEMPORARY : Verb.DROP, noun, names, conditional);
            }
            case "INDEX" -> words.seek("ON") ? about(Verb.ALTER, noun, words.name()) : plain(Verb.ADMINISTER, noun);
            case "PREPARE" -> plain(Verb.QUERY, "DEALLOCATE");
            default -> plain(Verb.ADMINISTER, "DROP");
        };
    }

    private static StatementSubject alter(Words words) {
        if (words.accept("DATABASE", "SCHEMA")) {
            boolean named = !words.is(SCHEMA_OPTIONS.toArray(String[]::new));
            return new StatementSubject(Verb.ALTER_SCHEMA, "SCHEMA", named ? List.of(words.name()) : List.of(), false);
        }
        while (!words.atEnd() && !words.is("TABLE", "SEQUENCE", "VIEW", "FUNCTION", "PROCEDURE", "EVENT", "USER")) {
            words.accept("=", "@"); // A definer's user or host may be one of those words.
            words.advance();
        }
        String noun = words.keyword();
        if (noun.isEmpty() || noun.equals("USER")) {
            return plain(Verb.ADMINISTER, "ALTER");
        }
        words.acceptCondition();
        List<QualifiedName> subjects = new ArrayList<>(List.of(words.name()));
        if (noun.equals("TABLE") && words.accept("DISABLE", "ENABLE") && words.accept("KEYS") && words.atEnd()) {
            return plain(Verb.NOTHING, "ALTER");
        }
        while (!words.atEnd()) {
            // RENAME [TO] t, and EXCHANGE PARTITION p WITH TABLE t.
            String word = words.keyword();
            boolean namesTable = word.equals("RENAME")
                    ? words.accept("TO", "AS", "=") || !words.is("COLUMN", "INDEX", "KEY")
                    : word.equals("WITH") && words.accept("TABLE");
            if (namesTable && words.isName()) {
                subjects.add(words.name());
            }
        }
        return new StatementSubject(Verb.ALTER, noun, subjects, false);
    }

    private static StatementSubject rename(Words words) {
        List<QualifiedName> subjects = new ArrayList<>();
        words.acceptCondition();
        do {
            subjects.add(words.name());
        } while (words.seek("TO", ","));
        return new StatementSubject(Verb.ALTER, "TABLE", subjects, false);
    }

    private static StatementSubject end(String first, Words words) {
        words.accept("WORK");
        if (words.is("TO")) {
            return new StatementSubject(Verb.SAVEPOINT, first, List.of(), false);
        }
        boolean chain = words.accept("AND") && words.is("CHAIN");
        return new StatementSubject(first.equals("COMMIT") ? Verb.COMMIT : Verb.ROLLBACK, first, List.of(), chain);
    }

    private static StatementSubject about(Verb verb, String noun, QualifiedName subject) {
        return new StatementSubject(verb, noun, List.of(subject), false);
    }

    private static StatementSubject plain(Verb verb, String noun) {
        return new StatementSubject(verb, noun, List.of(), false);
    }
}
