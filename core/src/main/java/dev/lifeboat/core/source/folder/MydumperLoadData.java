package dev.lifeboat.core.source.folder;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lifeboat.core.rows.delimited.TextFormat;
import dev.lifeboat.core.source.RowLayout;
import dev.lifeboat.core.source.input.DumpFile;
import dev.lifeboat.core.sql.Dialect;
import dev.lifeboat.core.sql.TablePart;
import dev.lifeboat.core.sql.Words;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;

/** The LOAD DATA statement beside one of mydumper's .dat files, which is the only record of that file's format. */
final class MydumperLoadData {
    private MydumperLoadData() {}

    /** The statement is read for its facts, and never run. */
    static TextFile.Description describe(DumpFile script, List<TablePart.Column> columns, SessionState state) {
        MydumperStatements statements =
                new MydumperStatements(new ByteArrayInputStream(script.read(Definitions.MAX_FILE_BYTES)));
        try {
            for (byte[] sql = statements.next(); sql != null; sql = statements.next()) {
                if (!state.follow(sql)) {
                    return describe(script, new String(sql, UTF_8), columns, state);
                }
            }
        } catch (IOException e) {
            throw Incomplete.file(script, e);
        }
        throw Incomplete.file(script, "it has no LOAD DATA statement");
    }

    private static TextFile.Description describe(
            DumpFile script, String sql, List<TablePart.Column> columns, SessionState state) {
        Words words = new Words(sql.getBytes(UTF_8), new Dialect(state.dialect().ansiQuotes(), true, "utf8mb4"));
        if (!words.accept("LOAD") || !words.seek("TABLE")) {
            throw Incomplete.file(script, "it has no LOAD DATA statement");
        }
        words.text();
        Map<String, String> said = new HashMap<>();
        String clause = "";
        while (!words.atEnd() && !words.accept("(")) {
            String word = words.text().toUpperCase(Locale.ROOT);
            if (word.equals("FIELDS") || word.equals("LINES")) {
                clause = word + " ";
            } else if (words.accept("BY", "SET") || word.equals("IGNORE")) {
                said.put(word.equals("TERMINATED") ? clause + word : word, words.text());
            }
        }
        TextFormat format = new TextFormat(
                said.getOrDefault("FIELDS TERMINATED", "\t"),
                said.getOrDefault("ENCLOSED", ""),
                said.getOrDefault("ESCAPED", "\\"),
                said.getOrDefault("STARTING", ""),
                said.getOrDefault("LINES TERMINATED", "\n"));
        String characterSet = said.getOrDefault("CHARACTER", "binary").toLowerCase(Locale.ROOT);
        List<RowLayout.Field> fields = fields(words, columns);
        if (fields.isEmpty() || !RowLayout.isCharacterSet(characterSet)) {
            throw Incomplete.file(script, "its LOAD DATA statement is not one that mydumper writes");
        }
        return TextFile.Description.bytewise(
                format,
                said.containsKey("IGNORE") ? 1 : 0,
                new RowLayout(characterSet, fields),
                List.of(state.timeZone()));
    }

    /** A field that needs converting goes through a variable with its column's name. */
    private static List<RowLayout.Field> fields(Words words, List<TablePart.Column> columns) {
        List<String> names = new ArrayList<>();
        while (!words.atEnd() && !words.accept(")")) {
            words.accept("@");
            StringJoiner name = new StringJoiner(" ");
            while (!words.atEnd() && !words.is(",", ")")) {
                name.add(words.text());
            }
            names.add(name.toString());
            words.accept(",");
        }
        Map<String, String> conversions = new HashMap<>();
        while (words.accept("SET", ",")) {
            String column = words.text();
            words.accept("=");
            if (!words.is("UNHEX", "CONVERT")) {
                return List.of();
            }
            conversions.put(column, words.is("UNHEX") ? "UNHEX(" + RowLayout.VALUE + ")" : RowLayout.AS_UTF8);
            words.seek(")");
        }
        return names.stream()
                .map(name -> {
                    Optional<TablePart.Column> column = columns.stream()
                            .filter(each -> each.name().equals(name))
                            .findFirst();
                    boolean packed = column.filter(each -> InsertFile.PACKED_TYPES.contains(each.type()))
                            .isPresent();
                    return new RowLayout.Field(
                            name,
                            conversions.getOrDefault(name, packed ? RowLayout.AS_UTF8 : RowLayout.VALUE),
                            column.filter(TablePart.Column::autoIncrement).isPresent());
                })
                .toList();
    }
}
