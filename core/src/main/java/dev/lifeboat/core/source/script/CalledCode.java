package dev.lifeboat.core.source.script;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.Suppliers;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.Multimap;
import com.google.common.collect.SetMultimap;
import dev.lifeboat.core.server.Row;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import dev.lifeboat.core.sql.Dialect;
import dev.lifeboat.core.sql.QualifiedName;
import dev.lifeboat.core.sql.Sql;
import dev.lifeboat.core.sql.SqlText;
import dev.lifeboat.core.sql.Words;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Follows a script's calls and compound statements through its own routines and the target's, to the schemas in which they
 * could change or remove something. Code that only reads and inserts is harmless, as the script's own INSERTs are.
 */
final class CalledCode {
    /** A quick test of a function's text that errs towards harm. */
    private static final Pattern MAY_HARM = Pattern.compile("(?i)\\b(UPDATE|DELETE|CALL|REPLACE(?!\\s*\\())\\b");

    /** {@code name} is in lower case, and {@code kind} is FUNCTION or PROCEDURE. */
    private record Routine(String kind, String schema, String name) {
        Routine {
            name = name.toLowerCase(Locale.ROOT);
        }

        Routine in(String other) {
            return new Routine(kind, other, name);
        }
    }

    /** {@code home} is the schema that must be chosen for it to run, if any. */
    private record Call(String home, Routine routine) {}

    /** Under the target's names. {@code sql} is null if the account may not see it. */
    private record Body(String schema, @Nullable SqlText sql) {}

    /** By each one with its schema in lower case too. */
    private final SetMultimap<Routine, Routine> existing = HashMultimap.create();

    private final Set<String> names = new HashSet<>();
    private final List<Statement> defined = new ArrayList<>();
    private final List<Statement> compounds = new ArrayList<>();
    private final Set<Call> calls = new HashSet<>();
    private final NestedStatements nested = new NestedStatements();
    /** Rows are most of a script, and are searched for calls only if one could matter. */
    private boolean anyFunctionMayHarm;

    private boolean changed;

    /** The session must be in utf8mb4. */
    CalledCode(Session target) {
        for (Row row : target.query(
                "SELECT ROUTINE_TYPE, ROUTINE_SCHEMA, ROUTINE_NAME, IF(ROUTINE_TYPE = 'FUNCTION', ROUTINE_DEFINITION, '')"
                        + " FROM information_schema.ROUTINES WHERE ROUTINE_SCHEMA NOT IN ('sys', 'mysql') LIMIT 18446744073709551615")) {
            Routine routine = new Routine(row.text(0), row.text(1), row.text(2));
            existing.put(folded(routine), routine);
            names.add(routine.name());
            anyFunctionMayHarm |= row.isNull(3) || MAY_HARM.matcher(row.text(3)).find();
        }
    }

    /** Call it for all statements. Says whether this one runs code, and {@link #schemasAtRisk} may have grown. */
    boolean note(Statement statement) {
        boolean runs = add(statement) && changed;
        changed &= !runs;
        return runs;
    }

    /** Under the target's names. They need not be chosen: code reaches whatever it names. */
    Set<String> schemasAtRisk(Script script, StatementFilter filter, Session session) {
        UnaryOperator<String> moved = schema -> script.moved().getOrDefault(schema, schema);
        Function<Statement, Body> asOnTarget = statement -> {
            Statement placed = statement.moved(script.moved());
            return new Body(filter.target(homeOf(placed)), placed.renamed(placed.text(), filter.renames()));
        };
        Predicate<String> runsIn =
                home -> home.isEmpty() || StatementFilter.isSystem(home) || filter.reaches(moved.apply(home));
        Multimap<Routine, Statement> own = ArrayListMultimap.create();
        defined.forEach(code -> own.put(
                folded(new Routine(
                        code.noun(),
                        filter.target(moved.apply(homeOf(code))),
                        code.subject().name())),
                code));

        Deque<Body> left = new ArrayDeque<>();
        Set<Routine> seen = new HashSet<>();
        Consumer<Routine> follow = routine -> {
            if (seen.add(folded(routine))) {
                own.get(folded(routine)).forEach(code -> left.add(asOnTarget.apply(code)));
                existing.get(folded(routine)).forEach(there -> left.add(read(there, session)));
            }
        };
        compounds.stream()
                .filter(statement -> runsIn.test(homeOf(statement)))
                .map(asOnTarget)
                .forEach(left::add);
        calls.stream()
                .filter(call -> runsIn.test(call.home()))
                .forEach(call -> follow.accept(call.routine()
                        .in(filter.target(moved.apply(call.routine().schema())))));

        Supplier<List<String>> schemas = Suppliers.memoize(() -> Existing.schemas("", session));
        Set<String> atRisk = new TreeSet<>();
        for (Body body = left.poll(); body != null; body = left.poll()) {
            SqlText sql = body.sql();
            if (sql == null || harms(new Words(sql.bytes(), sql.dialect()))) {
                atRisk.add(body.schema());
                if (sql != null) {
                    schemas.get().stream().filter(sql::namesSchema).forEach(atRisk::add);
                }
            }
            if (sql != null) {
                forEachCall(new Words(sql.bytes(), sql.dialect()), body.schema(), follow);
            }
        }
        atRisk.removeIf(schema -> schema.isEmpty() || StatementFilter.isSystem(schema));
        return atRisk;
    }

    private boolean add(Statement statement) {
        Optional<List<Statement>> inner = nested.in(statement);
        boolean[] runs = {false};
        inner.orElse(List.of()).forEach(each -> runs[0] |= add(each));
        Verb verb = statement.verb();
        if (verb == Verb.CREATE_CODE && statement.noun().matches("FUNCTION|PROCEDURE")) {
            changed = true;
            defined.add(statement);
            names.add(statement.subject().name().toLowerCase(Locale.ROOT));
            anyFunctionMayHarm |= statement.noun().equals("FUNCTION")
                    && MAY_HARM.matcher(new String(statement.sql(), ISO_8859_1)).find();
        } else if (inner.isEmpty() && !statement.noun().equals("CALL")) {
            changed = true;
            compounds.add(statement);
            return true;
        } else if (verb == Verb.UNKNOWN
                || (anyFunctionMayHarm
                        && (verb.isTransactional() || verb == Verb.CREATE_TABLE || verb == Verb.CREATE_TEMPORARY))) {
            forEachCall(statement.words(), statement.currentSchema().orElse(""), routine -> {
                runs[0] = true;
                changed |= calls.add(new Call(homeOf(statement), routine));
            });
        }
        return runs[0];
    }

    private void forEachCall(Words words, String home, Consumer<Routine> action) {
        String before = "";
        while (!words.atEnd()) {
            if (!words.isName()) {
                before = words.keyword();
                continue;
            }
            QualifiedName name = words.name();
            boolean procedure = before.equalsIgnoreCase("CALL");
            if ((procedure || words.is("("))
                    && names.contains(name.name().toLowerCase(Locale.ROOT))
                    && !before.matches("(?i)INTO|TABLE|EXISTS|FUNCTION|PROCEDURE")) {
                action.accept(new Routine(procedure ? "PROCEDURE" : "FUNCTION", name.schemaOr(home), name.name()));
            }
            before = name.name();
        }
    }

    private static boolean harms(Words words) {
        if (words.accept("CREATE")) {
            words.skip("OR", "REPLACE");
        }
        while (!words.atEnd()) {
            String word = words.keyword();
            if (word.equals("FOR")) {
                words.accept("UPDATE");
            } else if (word.matches("UPDATE|DELETE|DROP|ALTER|RENAME|PREPARE|EXECUTE")
                    || (word.matches("REPLACE|TRUNCATE") && !words.is("("))) {
                return true;
            }
        }
        return false;
    }

    /** Not from information_schema, which drops the escapes in strings. */
    private static Body read(Routine routine, Session session) {
        try {
            Row row = session.row(
                    "SHOW CREATE %s %s".formatted(routine.kind(), Sql.name(routine.schema(), routine.name())));
            return new Body(
                    routine.schema(),
                    row.isNull(2) ? null : SqlText.of(row.bytes(2), Dialect.of(row.text(1), "utf8mb4")));
        } catch (SqlError e) {
            if (e.connectionLost()) {
                throw e;
            }
            return new Body(routine.schema(), null);
        }
    }

    private static String homeOf(Statement statement) {
        return statement.meaning().subjects().isEmpty()
                ? statement.currentSchema().orElse("")
                : statement.subject().schema();
    }

    private static Routine folded(Routine routine) {
        return routine.in(routine.schema().toLowerCase(Locale.ROOT));
    }
}
