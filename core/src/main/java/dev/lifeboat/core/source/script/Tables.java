package dev.lifeboat.core.source.script;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.RawSql;
import dev.lifeboat.core.load.SourceTable;
import dev.lifeboat.core.load.Stage;
import dev.lifeboat.core.server.Capability;
import dev.lifeboat.core.server.ServerVersion;
import dev.lifeboat.core.sql.CreateTable;
import dev.lifeboat.core.sql.Dialect;
import dev.lifeboat.core.sql.Lexer;
import dev.lifeboat.core.sql.QualifiedName;
import dev.lifeboat.core.sql.Renames;
import dev.lifeboat.core.sql.Sql;
import dev.lifeboat.core.sql.SqlText;
import dev.lifeboat.core.sql.Words;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The tables that the engine holds for a script, and the rows that are waiting to fill a batch. */
final class Tables {
    private static final class Table {
        final ObjectName name;
        final TableTraits traits;
        final boolean fresh;
        /** Until the engine has it. Waiting for the first rows shows whether the table is small. */
        @Nullable
        Definition definition;

        Stage.@Nullable TableLoad load;

        List<RowRange> waiting = new ArrayList<>();

        Table(ObjectName name, TableTraits traits, @Nullable Definition definition) {
            this.name = name;
            this.traits = traits;
            this.definition = definition;
            this.fresh = definition != null;
        }
    }

    private record Definition(RawSql create, RawSql session, SourcePosition place) {}

    private final Stage stage;
    private final InsertSender sender;
    private final int batchBytes;
    private final Map<ObjectName, Long> sizes;
    private final Map<ObjectName, Table> unsettled = new LinkedHashMap<>();
    private final Set<Table> receiving = new LinkedHashSet<>();
    private final Set<Table> withRowsWaiting = new LinkedHashSet<>();
    private long waitingBytes;

    /** @param sizes of the tables' rows, as far as they are known */
    Tables(Stage stage, InsertSender sender, int batchBytes, Map<ObjectName, Long> sizes) {
        this.stage = stage;
        this.sender = sender;
        this.batchBytes = batchBytes;
        this.sizes = sizes;
    }

    /** Takes a CREATE TABLE on, unless only the script's own connection would give it its meaning. */
    boolean define(Statement statement, ServerVersion version) {
        SessionSettings settings = statement.settings();
        Optional<SqlText> text = inDefaultDialect(statement.text())
                .map(sql -> version.has(Capability.RESTRICT_BECOMES_NO_ACTION) ? withoutRestrict(sql, version) : sql);
        Optional<CreateTable> parsed = text.flatMap(CreateTable::parse);
        Optional<TableTraits> traits = parsed.flatMap(table -> TableTraits.of(table, version));
        if (traits.isEmpty()
                || traits.get().isCheckedUnder(settings)
                || !settings.isPortable()
                || settings.imitatesAnotherProduct()) {
            return false;
        }
        SqlText create = statement
                .renamed(text.get(), Renames.NONE)
                .withName(new QualifiedName(null, statement.subject().name()));
        Definition definition = new Definition(RawSql.of(create.bytes()), settings.forDefinition(), statement.place());
        unsettled.put(statement.subject(), new Table(statement.subject(), traits.get(), definition));
        sender.generated.define(statement.subject(), parsed.orElseThrow());
        return true;
    }

    /** Takes on a table that exists, to add rows to it. */
    void adopt(ObjectName name, TableTraits traits) {
        unsettled.put(name, new Table(name, traits, null));
    }

    Optional<TableTraits> traitsOf(ObjectName name) {
        return Optional.ofNullable(unsettled.get(name)).map(table -> table.traits);
    }

    /** Whether the script has defined it, and nothing but rows has happened to it since. */
    private boolean isFresh(ObjectName name) {
        return unsettled.containsKey(name) && unsettled.get(name).fresh;
    }

    void add(ObjectName name, Insert insert) {
        Table table = Objects.requireNonNull(unsettled.get(name));
        receiving.add(table);

        if (!table.waiting.isEmpty()
                && !table.waiting
                        .get(0)
                        .statement()
                        .settings()
                        .equals(insert.statement().settings())) {
            send(table, false);
        }
        for (RowRange range : RowRange.whole(insert).cut(batchBytes)) {
            table.waiting.add(range);
            withRowsWaiting.add(table);
            waitingBytes += weight(range);
            if (waitingBytes >= batchBytes) {
                List.copyOf(withRowsWaiting).forEach(each -> send(each, false));
            }
        }
    }

    /** The script has moved on from the tables that were getting rows, so their indexes can be built. */
    void completeReceiving() {
        receiving.forEach(this::complete);
        receiving.clear();
    }

    /** Gives every table its real name, indexes and foreign keys. Returns those that the script defined. */
    Set<ObjectName> settle() {
        Set<ObjectName> defined =
                unsettled.keySet().stream().filter(this::isFresh).collect(Collectors.toSet());
        if (!unsettled.isEmpty()) {
            completeReceiving();
            unsettled.values().stream()
                    .filter(table -> table.definition != null)
                    .forEach(this::complete);
            stage.settle();

            unsettled.clear();
        }
        return defined;
    }

    private void complete(Table table) {
        send(table, true).complete();
        table.load = null;
    }

    private Stage.TableLoad send(Table table, boolean last) {
        InsertBatch batch = new InsertBatch(table.waiting, sender);
        Stage.TableLoad load = table.load;
        if (load == null) {
            Definition definition = table.definition;
            long bytes =
                    definition == null ? 0 : sizes.getOrDefault(table.name, last ? batch.bytes() : SourceTable.UNKNOWN);
            load = stage.open(new SourceTable(
                    table.name,
                    definition == null ? null : definition.create(),
                    bytes,
                    SourceTable.UNKNOWN,
                    List.of(),
                    !table.traits.clustered(),
                    null,
                    definition == null ? List.of() : List.of(definition.session()),
                    definition == null ? "" : definition.place().toString()));
            table.load = load;
            table.definition = null;
        }
        if (!table.waiting.isEmpty()) {
            waitingBytes -= table.waiting.stream().mapToLong(Tables::weight).sum();
            table.waiting = new ArrayList<>();
            withRowsWaiting.remove(table);
            load.add(batch);
        }
        return load;
    }

    private static long weight(RowRange range) {
        return (long) range.share() + InsertBatch.STATEMENT_OVERHEAD;
    }

    /** RESTRICT is the default. Where it is spelt out, MariaDB turns it into NO ACTION when it adds the key later. */
    private static SqlText withoutRestrict(SqlText create, ServerVersion version) {
        byte[] sql = create.bytes();
        Words words = new Words(create.bytes(), create.dialect(), version);
        while (!words.atEnd()) {
            int start = words.start();
            if (!words.accept("ON")) {
                words.advance();
            } else if (words.accept("DELETE", "UPDATE") && words.accept("RESTRICT")) {
                Arrays.fill(sql, start, words.previousEnd(), (byte) ' ');
            }
        }
        return SqlText.of(sql, create.dialect());
    }

    /** With backticks and backslash escapes. Empty if it would also need another character set. */
    private static Optional<SqlText> inDefaultDialect(SqlText text) {
        byte[] sql = text.bytes();
        Dialect dialect = text.dialect();
        if (!dialect.characterSet().startsWith("utf8")
                && IntStream.range(0, sql.length).anyMatch(i -> sql[i] < 0)) {
            return Optional.empty();
        }
        ByteArrayOutputStream converted = new ByteArrayOutputStream(sql.length);
        Lexer lexer = new Lexer(sql, dialect);
        for (Lexer.Kind kind = lexer.next(); kind != Lexer.Kind.END; kind = lexer.next()) {
            String token = new String(sql, lexer.start(), lexer.end() - lexer.start(), ISO_8859_1);
            if (kind == Lexer.Kind.QUOTED_NAME) {
                token = Sql.name(new String(lexer.value(), ISO_8859_1));
            } else if (kind == Lexer.Kind.STRING && !dialect.backslashEscapes()) {
                token = token.replace("\\", "\\\\");
            }
            converted.writeBytes(token.getBytes(ISO_8859_1));
        }
        return Optional.of(SqlText.of(converted.toByteArray(), Dialect.DEFAULT));
    }
}
