package dev.lifeboat.core.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lifeboat.core.sql.References.Reference;
import dev.lifeboat.core.sql.References.Role;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One statement, or a clause of one, as bytes in its dialect. Each change gives a new text that differs only where it
 * must, and never inside a string or a comment. A change that does not apply gives the same text. Safe for many threads.
 */
public final class SqlText {
    /** What a CREATE statement creates. */
    public enum Creates {
        SCHEMA,
        TABLE,
        SEQUENCE,
        VIEW,
        TRIGGER,
        FUNCTION,
        PROCEDURE,
        PACKAGE,
        PACKAGE_BODY,
        EVENT
    }

    private final byte[] bytes;
    private final Dialect dialect;
    private volatile @Nullable Tokens tokens;

    private SqlText(byte[] bytes, Dialect dialect) {
        this.bytes = bytes;
        this.dialect = dialect;
    }

    public static SqlText of(byte[] bytes, Dialect dialect) {
        return new SqlText(bytes.clone(), dialect);
    }

    /** In the default dialect. */
    public static SqlText of(String sql) {
        return new SqlText(sql.getBytes(UTF_8), Dialect.DEFAULT);
    }

    public byte[] bytes() {
        return bytes.clone();
    }

    public Dialect dialect() {
        return dialect;
    }

    public Optional<Creates> creates() {
        return header().map(Header::creates);
    }

    /** The name of what it creates. */
    public Optional<QualifiedName> name() {
        return header().map(header -> tokens().name(header.name()));
    }

    /** Creates the object under another name, and changes nothing else. */
    public SqlText withName(QualifiedName name) {
        return header().map(header -> withNameAt(header.name(), name)).orElse(this);
    }

    public Optional<QualifiedName> triggerTable() {
        return triggerTableToken().map(tokens()::name);
    }

    public SqlText withTriggerTable(QualifiedName table) {
        return triggerTableToken().map(first -> withNameAt(first, table)).orElse(this);
    }

    /** Empty if it names none, or says CURRENT_USER. */
    public Optional<Definer> definer() {
        return header().filter(header -> header.definer() >= 0)
                .filter(header -> !tokens().is(header.definer() + 2, "CURRENT_USER", "CURRENT_ROLE"))
                .map(header -> new Definer(
                        tokens().text(header.definer() + 2),
                        IntStream.rangeClosed(header.definer() + 4, header.definerEnd())
                                .mapToObj(tokens()::text)
                                .collect(Collectors.joining())));
    }

    /** Without its DEFINER clause, so that whoever runs it becomes the definer. */
    public SqlText withoutDefiner() {
        return header().filter(header -> header.definer() >= 0)
                .map(header -> new Edits(this)
                        .replace(header.definer(), header.definerEnd(), "")
                        .apply())
                .orElse(this);
    }

    /** Whether it creates an event that the scheduler will run. */
    public boolean createsEnabledEvent() {
        int status = eventStatusToken();
        return status >= 0 && !tokens().is(status, "DISABLE");
    }

    /** Whether it creates an event as a replica has it, where it may be enabled or disabled on the primary. */
    public boolean createsReplicatedEvent() {
        int status = eventStatusToken();
        return status >= 0 && tokens().is(status, "DISABLE") && tokens().is(status + 1, "ON");
    }

    /** Creates such an event enabled. */
    public SqlText withReplicatedEventEnabled() {
        int status = eventStatusToken();
        return createsReplicatedEvent()
                ? new Edits(this).replace(status, status + 2, "ENABLE").apply()
                : this;
    }

    /** Creates an enabled event with another status, such as {@code DISABLE}. */
    public SqlText withEventStatus(String disabled) {
        if (!createsEnabledEvent()) {
            return this;
        }
        int status = eventStatusToken();
        return tokens().is(status, "ENABLE")
                ? new Edits(this).replace(status, status, disabled).apply()
                : new Edits(this).insertBefore(status, " " + disabled + " ").apply();
    }

    /**
     * With new names for the schemas and tables that it creates, reads, writes or refers to.
     *
     * @param oldHome the schema that was current when it was written
     * @param newHome the schema that will be current when it runs
     */
    public SqlText renamed(Renames renames, String oldHome, String newHome) {
        return Renamer.rename(this, renames, oldHome, newHome);
    }

    /** The same for a statement that goes wherever its schema goes. */
    public SqlText renamed(Renames renames, String home) {
        return renamed(renames, home, renames.schema(home));
    }

    /** The tables, views and sequences that it names, its own among them, each with its schema. */
    public Set<QualifiedName> tables(String home) {
        Set<QualifiedName> tables = new LinkedHashSet<>();
        for (Reference reference : References.in(tokens())) {
            if (reference.role() == Role.TABLE) {
                tables.add(reference.name().in(home));
            }
        }
        return tables;
    }

    /** The schemas of all that it names. */
    public Set<String> schemas(String home) {
        Set<String> schemas = new LinkedHashSet<>();
        for (Reference reference : References.in(tokens())) {
            if (reference.role() != Role.QUALIFIER) {
                schemas.add(
                        reference.role() == Role.SCHEMA
                                ? reference.name().name()
                                : reference.name().schemaOr(home));
            }
        }
        return schemas;
    }

    /**
     * Whether it spells out this schema, in any letter case. Strings count only where it runs dynamic SQL, and there
     * any string that has the name as a word does.
     */
    public boolean namesSchema(String schema) {
        for (Reference reference : References.in(tokens())) {
            QualifiedName name = reference.name();
            if (schema.equalsIgnoreCase(reference.role() == Role.SCHEMA ? name.name() : name.schema())) {
                return true;
            }
        }
        Tokens all = tokens();
        Pattern word = Pattern.compile("(?iu)(?<![\\w$])" + Pattern.quote(schema) + "(?![\\w$])");
        return runsDynamicSql()
                && IntStream.range(0, all.size())
                        .anyMatch(i -> all.kind(i) == Lexer.Kind.STRING
                                && word.matcher(all.text(i)).find());
    }

    /** Whether it has a PREPARE or an EXECUTE IMMEDIATE. */
    public boolean runsDynamicSql() {
        Tokens all = tokens();
        return hasPair("EXECUTE", "IMMEDIATE")
                || IntStream.range(0, all.size()).anyMatch(i -> all.is(i, "PREPARE") && all.is(i + 2, "FROM"));
    }

    /** Every keyword and name in it, in lower case. */
    public Set<String> words() {
        return IntStream.range(0, tokens().size())
                .filter(tokens()::isName)
                .mapToObj(this::lowerCase)
                .collect(Collectors.toCollection(LinkedHashSet::new));
    }

    /** The names, in lower case, that its updates assign to: after SET, and after ON DUPLICATE KEY UPDATE. */
    public Set<String> assignedNames() {
        Tokens all = tokens();
        Set<String> names = new HashSet<>();
        boolean inserting = false;
        for (int i = 0; i < all.size(); i++) {
            if (all.is(i, "INSERT", "REPLACE", "UPDATE", ";") && !all.is(i + 1, "(", "ON")) {
                inserting = all.is(i, "INSERT", "REPLACE");
            }
            if ((all.is(i, "SET") && !inserting) || (all.is(i, "UPDATE") && all.is(i - 1, "KEY"))) {
                for (int at = i; at < all.size() && !all.is(at, "WHERE", "ORDER", ";", ")"); at = all.after(at)) {
                    if ((at == i || all.is(at, ",")) && all.isName(at + 1)) {
                        names.add(lowerCase(all.lastOfName(at + 1)));
                    }
                }
            }
        }
        return names;
    }

    /** When a trigger fires, such as {@code BEFORE INSERT}. */
    public Optional<String> triggerMoment() {
        return triggerTableToken().map(table -> tokens().keyword(table - 3) + " " + tokens().keyword(table - 2));
    }

    /** With words such as IF NOT EXISTS before the name of what it creates, unless it has those. */
    public SqlText withCondition(String condition) {
        return header().filter(header -> !tokens().is(header.name() - 1, "EXISTS"))
                .map(header -> new Edits(this)
                        .insertBefore(header.name(), condition + " ")
                        .apply())
                .orElse(this);
    }

    /** Whether stored code says SQL SECURITY INVOKER, and so runs without its definer. */
    public boolean runsAsInvoker() {
        return hasPair("SECURITY", "INVOKER");
    }

    /** A view, as SHOW CREATE prints one, that runs with its reader's rights. */
    public SqlText asInvoker() {
        int security = tokens().find(0, "SECURITY");
        return security >= 0 && tokens().is(security + 1, "DEFINER")
                ? new Edits(this).replace(security + 1, security + 1, "INVOKER").apply()
                : this;
    }

    /** Whether it creates a stored function that is declared neither DETERMINISTIC, NO SQL nor READS SQL DATA. */
    public boolean createsUndeclaredFunction() {
        return creates().equals(Optional.of(Creates.FUNCTION))
                && tokens().find(0, "SONAME") < 0
                && (tokens().find(0, "DETERMINISTIC") < 0 || hasPair("NOT", "DETERMINISTIC"))
                && !hasPair("NO", "SQL")
                && !hasPair("READS", "SQL");
    }

    /** A column's definition with parentheses around a default that calls a function or, if asked, is a string. */
    public SqlText withDefaultAsExpression(boolean stringToo) {
        Tokens all = tokens();
        int first = all.find(1, "DEFAULT") + 1;
        boolean call = all.kind(first) == Lexer.Kind.WORD
                && all.is(first + 1, "(")
                && !all.is(first, "CURRENT_TIMESTAMP", "NOW", "LOCALTIME", "LOCALTIMESTAMP");
        if (first == 0 || !(call || (stringToo && all.kind(first) == Lexer.Kind.STRING))) {
            return this;
        }
        int end = all.end(call ? all.closing(first + 1) : first);
        return new Edits(this)
                .insertBefore(first, "(")
                .replaceBytes(end, end, new byte[] {')'})
                .apply();
    }

    /** An ALTER TABLE without those of its ADD FOREIGN KEY clauses that are unwanted. */
    public SqlText withoutAddedForeignKeys(Predicate<TablePart.ForeignKey> unwanted) {
        Edits edits = new Edits(this);
        boolean anyKept = false;
        boolean follows = false;
        for (Clause clause : clauses()) {
            boolean goes = clause.added() instanceof TablePart.ForeignKey key && unwanted.test(key);
            if (follows && (goes || !anyKept)) {
                edits.replace(clause.first() - 1, clause.first() - 1, "");
            }
            if (goes) {
                edits.replace(clause.first(), clause.last(), "");
            }
            anyKept |= !goes;
            follows = true;
        }
        return edits.apply();
    }

    /** The keys and checks that an ALTER TABLE adds. Empty if it does anything else. */
    public Optional<List<TablePart>> addedConstraints() {
        List<TablePart> added = new ArrayList<>();
        for (Clause clause : clauses()) {
            TablePart part = clause.added();
            if (part == null || part instanceof TablePart.Column) {
                return Optional.empty();
            }
            added.add(part);
        }
        return Optional.of(added);
    }

    /** One clause of an ALTER TABLE, by its first and last token. */
    private record Clause(int first, int last, @Nullable TablePart added) {}

    private List<Clause> clauses() {
        Tokens all = tokens();
        List<Clause> clauses = new ArrayList<>();
        int table = all.find(0, "TABLE");
        int first = all.lastOfName(all.is(table + 1, "IF") ? table + 3 : table + 1) + 1;
        while (first < all.size()) {
            int comma = all.find(first, ",");
            int last = (comma < 0 ? all.size() : comma) - 1;
            // A key may end in a versioned comment, whose closing mark follows its last token.
            int end = comma < 0 ? bytes().length : all.start(comma);
            clauses.add(new Clause(
                    first,
                    last,
                    last > first && all.is(first, "ADD") ? TableParts.parse(slice(all.start(first + 1), end)) : null));
            first = last + 2;
        }
        return clauses;
    }

    /** The collations that it names, in lower case. */
    public Set<String> collations() {
        return collationTokens().mapToObj(this::lowerCase).collect(Collectors.toCollection(LinkedHashSet::new));
    }

    /** With each collation replaced by what {@code replacement} gives for its name in lower case. */
    public SqlText withCollations(UnaryOperator<String> replacement) {
        Edits edits = new Edits(this);
        collationTokens().forEach(i -> {
            String fresh = replacement.apply(lowerCase(i));
            if (!fresh.equals(lowerCase(i))) {
                edits.replace(i, i, Sql.name(fresh));
            }
        });
        return edits.apply();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof SqlText text && Arrays.equals(bytes, text.bytes) && dialect.equals(text.dialect);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(bytes);
    }

    /** For people only: binary strings do not survive it. */
    @Override
    public String toString() {
        return new String(bytes, dialect.charset());
    }

    Tokens tokens() {
        Tokens lexed = tokens;
        if (lexed == null) {
            lexed = new Tokens(bytes, dialect);
            tokens = lexed;
        }
        return lexed;
    }

    SqlText slice(int from, int to) {
        return new SqlText(Arrays.copyOfRange(bytes, from, to), dialect);
    }

    private SqlText withNameAt(int first, QualifiedName name) {
        return new Edits(this)
                .replace(first, tokens().lastOfName(first), name.sql())
                .apply();
    }

    private Optional<Header> header() {
        return Optional.ofNullable(Header.of(tokens()));
    }

    private Optional<Integer> triggerTableToken() {
        return header().map(header -> header.triggerTable(tokens())).filter(first -> first >= 0);
    }

    /** An event's ENABLE or DISABLE, or else what would follow it; -1 in any other statement. */
    private int eventStatusToken() {
        return header().filter(header -> header.creates() == Creates.EVENT)
                .map(header -> tokens().find(header.name() + 1, "ENABLE", "DISABLE", "COMMENT", "DO"))
                .orElse(-1);
    }

    private IntStream collationTokens() {
        Tokens all = tokens();
        return IntStream.range(0, all.size())
                .filter(i -> all.is(i, "COLLATE") && !all.is(i - 1, ".", "@"))
                .map(i -> all.is(i + 1, "=") ? i + 2 : i + 1)
                .filter(i -> (all.isName(i) || all.kind(i) == Lexer.Kind.STRING) && !all.is(i, "DEFAULT", "COLLATE"));
    }

    private String lowerCase(int token) {
        return tokens().text(token).toLowerCase(Locale.ROOT);
    }

    boolean hasPair(String first, String second) {
        return IntStream.range(0, tokens().size()).anyMatch(i -> tokens().is(i, first) && tokens().is(i + 1, second));
    }
}
