package dev.lifeboat.core.source.folder;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lifeboat.core.catalog.Account;
import dev.lifeboat.core.catalog.Catalog;
import dev.lifeboat.core.catalog.Definition;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.RawSql;
import dev.lifeboat.core.catalog.Routine;
import dev.lifeboat.core.catalog.ScheduledEvent;
import dev.lifeboat.core.catalog.Schema;
import dev.lifeboat.core.catalog.Sequence;
import dev.lifeboat.core.catalog.Trigger;
import dev.lifeboat.core.catalog.View;
import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.source.input.DumpFile;
import dev.lifeboat.core.sql.CreateTable;
import dev.lifeboat.core.sql.Dialect;
import dev.lifeboat.core.sql.Lexer;
import dev.lifeboat.core.sql.QualifiedName;
import dev.lifeboat.core.sql.ScriptSplitter;
import dev.lifeboat.core.sql.ScriptStatement;
import dev.lifeboat.core.sql.Sql;
import dev.lifeboat.core.sql.SqlText;
import dev.lifeboat.core.sql.TablePart;
import dev.lifeboat.core.sql.Words;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Gathers what a dump's definition files create, so that the engine can create it in its own order. */
final class Definitions {
    static final int MAX_FILE_BYTES = 256 * Units.MIB;

    private final Map<String, Schema> schemas = new LinkedHashMap<>();
    private final Map<ObjectName, Sequence> sequences = new LinkedHashMap<>();
    private final List<Routine> routines = new ArrayList<>();
    private final Map<ObjectName, View> views = new LinkedHashMap<>();
    private final List<Trigger> triggers = new ArrayList<>();
    private final List<ScheduledEvent> events = new ArrayList<>();
    private final List<Account> accounts = new ArrayList<>();
    private final List<Event.Omission> omissions = new ArrayList<>();

    /** One file's statements, in order. */
    final class Reading {
        private final DumpFile file;
        private final String schema;
        private final SessionState state;
        private final Set<String> created = new LinkedHashSet<>();
        private @Nullable CreateTable table;
        private @Nullable String databaseCollation;

        private Reading(DumpFile file, String schema, SessionState state) {
            this.file = file;
            this.schema = schema;
            this.state = state;
        }

        /** The table that the file creates. */
        Optional<CreateTable> table() {
            return Optional.ofNullable(table);
        }

        boolean isInLocalTime() {
            return state.isInLocalTime();
        }

        /** The names of all that the file creates. */
        Set<String> created() {
            return created;
        }

        private void accept(byte[] sql) {
            SqlText text = SqlText.of(sql, state.dialect());
            Words words = new Words(sql, state.dialect());
            if (state.follow(sql) || words.is("DROP", "USE", "COMMIT")) {
                return;
            }
            boolean alters = words.accept("ALTER");
            if (alters && words.accept("TABLE") && addsConstraints(words.name(), text)) {
                return;
            }
            if (alters && words.accept("DATABASE")) {
                databaseCollation = words.seek("COLLATE") ? words.text() : null;
            } else if (words.accept("DO", "SELECT") && words.accept("SETVAL") && words.accept("(")) {
                ObjectName name = new ObjectName(schema, words.text());
                words.accept(",");
                String next = Sequences.number(words);
                sequences.computeIfPresent(name, (key, sequence) -> Sequences.at(sequence, next));
            } else if (text.name().isEmpty()
                    || !create(text, new ObjectName(schema, text.name().get().name()))) {
                String start = text.toString().strip().replaceAll("\\s+", " ");
                omit(
                        "a statement in " + file.name(),
                        "it is not one that such a dump holds, and was not run: "
                                + start.substring(0, Math.min(start.length(), 70)));
            }
        }

        /** Under --skip-constraints or --skip-indexes, mydumper adds those that it keeps after the table. */
        private boolean addsConstraints(QualifiedName name, SqlText alter) {
            CreateTable defined = table;
            Optional<List<TablePart>> added = withBackticks(alter).addedConstraints();
            if (defined == null || added.isEmpty() || !defined.name().name().equals(name.name())) {
                return false;
            }
            table = inUtf8(defined.with(added.get()));
            return true;
        }

        private boolean create(SqlText text, ObjectName name) {
            SqlText.Creates kind = text.creates().orElseThrow();
            Definition code = state.definition(
                    text.bytes(),
                    kind == SqlText.Creates.VIEW ? null : databaseCollation,
                    kind == SqlText.Creates.EVENT);
            created.add(name.name());
            switch (kind) {
                case SCHEMA ->
                    schemas.put(
                            name.name(),
                            new Schema(
                                    name.name(),
                                    RawSql.of(withBackticks(text).bytes()),
                                    text.collations().stream().findFirst().orElse("")));
                case TABLE -> {
                    if (table != null) {
                        return false; // These programs give each table a file of its own.
                    }
                    table = CreateTable.parse(withBackticks(text))
                            .map(Definitions::inUtf8)
                            .orElse(null);
                    return table != null;
                }
                case SEQUENCE -> add(Sequences.created(name, withBackticks(text)));
                case VIEW -> views.put(name, new View(name, code));
                case TRIGGER ->
                    triggers.add(new Trigger(
                            name,
                            new ObjectName(
                                    schema,
                                    text.triggerTable().map(QualifiedName::name).orElse("")),
                            code));
                case EVENT -> events.add(new ScheduledEvent(name, code));
                case FUNCTION, PROCEDURE, PACKAGE, PACKAGE_BODY ->
                    routines.add(new Routine(Routine.Kind.valueOf(kind.name()), name, code));
            }
            return true;
        }
    }

    /** Reads a script for the mysql client. Its objects go into {@code schema}. */
    Reading readScript(DumpFile file, String schema, Consumer<String> remarks) {
        Reading reading = new Reading(file, schema, SessionState.of("utf8mb4", ""));
        ScriptSplitter splitter = new ScriptSplitter(new ByteArrayInputStream(file.read(MAX_FILE_BYTES)), remarks);
        for (ScriptStatement statement = splitter.next(); statement != null; statement = splitter.next()) {
            if (statement.command().isEmpty()) {
                if (statement.ending() != ScriptStatement.Ending.DELIMITER) {
                    throw Incomplete.file(file, "it ends in the middle of a statement");
                }
                reading.accept(statement.bytes());
                splitter.setDialect(reading.state.dialect());
            }
        }
        return reading;
    }

    Reading readMydumper(DumpFile file, String schema, SessionState state) {
        Reading reading = new Reading(file, schema, state.copy());
        MydumperStatements statements = new MydumperStatements(new ByteArrayInputStream(file.read(MAX_FILE_BYTES)));
        try {
            for (byte[] sql = statements.next(); sql != null; sql = statements.next()) {
                // Inside a body, mydumper has put a space between each semicolon and line feed.
                reading.accept(new String(sql, ISO_8859_1)
                        .stripLeading()
                        .replace("; \n", ";\n")
                        .getBytes(ISO_8859_1));
            }
        } catch (IOException e) {
            throw Incomplete.file(file, e);
        }
        return reading;
    }

    /** For a schema that the dump may not define. */
    void addSchemaIfAbsent(String name) {
        schemas.putIfAbsent(name, new Schema(name, RawSql.of("CREATE DATABASE " + Sql.name(name)), ""));
    }

    void add(Sequence sequence) {
        sequences.put(sequence.name(), sequence);
    }

    void add(Account account) {
        accounts.add(account);
    }

    void omit(String object, String reason) {
        omissions.add(new Event.Omission(object, reason));
    }

    List<Event.Omission> omissions() {
        return List.copyOf(omissions);
    }

    Catalog catalog() {
        return new Catalog(
                List.copyOf(schemas.values()),
                List.copyOf(sequences.values()),
                List.of(),
                routines.stream().sorted(Comparator.comparing(Routine::kind)).toList(),
                List.copyOf(views.values()),
                triggers,
                events,
                accounts);
    }

    /** The engine creates tables and schemas without ANSI_QUOTES, whatever the source had. */
    private static SqlText withBackticks(SqlText text) {
        byte[] sql = text.bytes();
        ByteArrayOutputStream out = new ByteArrayOutputStream(sql.length);
        Lexer lexer = new Lexer(sql, text.dialect());
        for (Lexer.Kind kind = lexer.next(); kind != Lexer.Kind.END; kind = lexer.next()) {
            if (kind == Lexer.Kind.QUOTED_NAME) {
                // A name that is labelled binary keeps its bytes, for inUtf8 to read.
                boolean binary = text.dialect().characterSet().equals("binary");
                out.writeBytes(Sql.name(new String(
                                lexer.value(),
                                binary ? ISO_8859_1 : text.dialect().charset()))
                        .getBytes(binary ? ISO_8859_1 : UTF_8));
            } else {
                out.write(sql, lexer.start(), lexer.end() - lexer.start());
            }
        }
        return SqlText.of(out.toByteArray(), Dialect.DEFAULT);
    }

    /** Since 0.20.1, mydumper writes a definition in its table's character set, and labels it binary. */
    private static CreateTable inUtf8(CreateTable table) {
        Charset charset = new Dialect(false, true, table.option("CHARSET").orElse("utf8mb4")).charset();
        CreateTable converted = table;
        for (TablePart part : table.parts()) {
            boolean binary =
                    part instanceof TablePart.Column column && column.type().matches(".*(binary|blob)|bit");
            if (!binary && !isUtf8(part.sql().bytes()) && !charset.equals(UTF_8)) {
                converted = converted.replacing(
                        part, SqlText.of(new String(part.sql().bytes(), charset)));
            }
        }
        return converted;
    }

    private static boolean isUtf8(byte[] bytes) {
        return Arrays.equals(new String(bytes, UTF_8).getBytes(UTF_8), bytes);
    }
}
