package dev.lifeboat.core.source.folder;

import dev.lifeboat.core.catalog.Account;
import dev.lifeboat.core.catalog.RawSql;
import dev.lifeboat.core.source.input.DumpFile;
import dev.lifeboat.core.sql.Dialect;
import dev.lifeboat.core.sql.ScriptSplitter;
import dev.lifeboat.core.sql.ScriptStatement;
import dev.lifeboat.core.sql.Words;
import java.io.ByteArrayInputStream;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads {@code @.users.sql}, in which comments mark the blocks that belong to each account. */
final class ShellAccounts {
    private static final Pattern BEGIN = Pattern.compile("(?s)\\W*begin (?:user|grants|default role) (.*)");

    private String block = "";

    private ShellAccounts() {}

    static List<Account> read(DumpFile file) {
        return new ShellAccounts().accounts(file);
    }

    private List<Account> accounts(DumpFile file) {
        Map<String, List<RawSql>> blocks = new LinkedHashMap<>();
        ScriptSplitter splitter =
                new ScriptSplitter(new ByteArrayInputStream(file.read(Definitions.MAX_FILE_BYTES)), this::remark);
        for (ScriptStatement statement = splitter.next(); statement != null; statement = splitter.next()) {
            if (statement.ending() != ScriptStatement.Ending.DELIMITER) {
                throw Incomplete.file(file, "it ends in the middle of a statement");
            }
            blocks.computeIfAbsent(block, name -> new ArrayList<>()).add(RawSql.of(statement.bytes()));
        }
        return blocks.values().stream()
                .map(statements -> account(file, statements))
                .toList();
    }

    private void remark(String remark) {
        Matcher begin = BEGIN.matcher(remark);
        if (begin.matches()) {
            block = begin.group(1).strip().replaceAll("['`]", "");
        }
    }

    private static Account account(DumpFile file, List<RawSql> statements) {
        Words words = new Words(statements.get(0).bytes(), Dialect.DEFAULT);
        if (!words.accept("CREATE") || !words.is("USER", "ROLE")) {
            throw Incomplete.file(file, "it has grants for an account that it does not create");
        }
        boolean role = words.text().equalsIgnoreCase("ROLE");
        if (words.is("IF")) {
            words.seek("EXISTS");
        }
        String user = words.text();
        return new Account(
                user,
                words.accept("@") ? words.text() : "%",
                role,
                statements.get(0),
                statements.subList(1, statements.size()));
    }
}
