package dev.lifeboat.core.source.script;

import dev.lifeboat.core.sql.Lexer;
import dev.lifeboat.core.sql.Words;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Looks into the statements that hold another: SET STATEMENT ... FOR, PREPARE and EXECUTE IMMEDIATE. */
final class NestedStatements {

    /** Calls and compound statements, whose effect shows only when they run. */
    private static final Set<String> OPAQUE =
            Set.of("CALL", "BEGIN", "IF", "CASE", "LOOP", "WHILE", "REPEAT", "FOR", "DECLARE");

    /** The texts that each user variable may hold, where the script spells them out. */
    private final Map<String, List<String>> variables = new HashMap<>();

    /** The statements that this one may run, which for most is none. Empty if they cannot be known. Call it for all. */
    Optional<List<Statement>> in(Statement statement) {
        if (statement.verb() != Verb.SET && statement.verb() != Verb.QUERY && statement.verb() != Verb.UNKNOWN) {
            return Optional.of(List.of());
        }
        Words words = statement.words();
        String first = words.keyword();
        if (first.equals("SET") && words.accept("STATEMENT") && words.seek("FOR")) {
            return Optional.of(List.of(
                    statement.with(Arrays.copyOfRange(statement.sql(), words.start(), statement.sql().length))));
        }
        if (first.equals("PREPARE") ? words.seek("FROM") : first.equals("EXECUTE") && words.accept("IMMEDIATE")) {
            return texts(words)
                    .map(texts -> texts.stream()
                            .map(text -> statement.with(
                                    text.getBytes(statement.settings().dialect().charset())))
                            .toList())
                    // A variable may hold a statement that prepares that same variable.
                    .filter(inner ->
                            inner.stream().noneMatch(each -> each.words().seek("PREPARE", "IMMEDIATE")));
        }
        if (!first.equals("EXECUTE")) {
            follow(statement);
        }
        return OPAQUE.contains(first) && statement.verb() == Verb.UNKNOWN ? Optional.empty() : Optional.of(List.of());
    }

    /** Any mention of a variable may change it. Only a SET of that one variable gives it a known value. */
    private void follow(Statement statement) {
        Words set = statement.words();
        String name = set.accept("SET") && set.accept("@") ? variable(set) : "";
        Optional<List<String>> value = !name.isEmpty() && set.seek("=") ? texts(set) : Optional.empty();
        for (Words words = statement.words(); !variables.isEmpty() && words.seek("@"); ) {
            variables.remove(variable(words));
        }
        value.ifPresent(texts -> variables.put(name, texts));
    }

    /** The values of a string, a known variable, or an IF() between two strings, as Percona's mysqldump writes it. */
    private Optional<List<String>> texts(Words words) {
        List<String> texts = null;
        if (words.accept("@")) {
            texts = variables.get(variable(words));
        } else if (words.kind() == Lexer.Kind.STRING) {
            texts = List.of(words.text());
        } else if (words.accept("IF") && words.accept("(")) {
            for (int depth = 0; !words.atEnd() && (depth > 0 || !words.is(",")); words.advance()) {
                depth += words.is("(") ? 1 : words.is(")") ? -1 : 0;
            }
            List<String> branches = new ArrayList<>();
            while (words.accept(",") && words.kind() == Lexer.Kind.STRING) {
                branches.add(words.text());
            }
            texts = branches.size() == 2 && words.accept(")") ? branches : null;
        }
        return Optional.ofNullable(words.atEnd() || words.is("USING") ? texts : null);
    }

    private static String variable(Words words) {
        return words.text().toLowerCase(Locale.ROOT);
    }
}
