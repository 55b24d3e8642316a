package dev.lifeboat.core.source.script;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.server.ErrorCode;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import dev.lifeboat.core.source.input.DumpFile;
import dev.lifeboat.core.sql.ScriptSplitter;
import dev.lifeboat.core.sql.ScriptStatement;
import dev.lifeboat.core.sql.Sql;
import dev.lifeboat.core.sql.Words;
import java.io.InputStream;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.function.LongConsumer;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** Yields the statements of a script's files, carries out the client's commands, and throws where a file is cut short. */
final class ScriptReader implements AutoCloseable {
    private static final int MAX_SOURCE_DEPTH = 16;
    private static final int MAX_SOURCED_FILES = 100_000;
    /** Nobody types more than this, and programs end every statement. */
    private static final int TYPED_BYTES = Units.MIB;

    private static final class OpenFile {
        final String name;
        final InputStream bytes;
        final EndMarkers endMarkers;
        final ScriptSplitter splitter;
        long statementBytes;

        OpenFile(String name, InputStream bytes, EndMarkers endMarkers, @Nullable ScriptSplitter before) {
            this.name = name;
            this.bytes = bytes;
            this.endMarkers = endMarkers;
            this.splitter = before == null
                    ? new ScriptSplitter(bytes, endMarkers::remark)
                    : before.continuing(bytes, endMarkers::remark);
        }
    }

    private final Script script;
    private final Job job;
    private final LongConsumer progress;
    private final Deque<DumpFile> waiting;
    private final Deque<OpenFile> open = new ArrayDeque<>();
    private final Deque<Statement> ready = new ArrayDeque<>();
    private final Deque<OpenFile> awaitingFooter = new ArrayDeque<>();
    private int spareFooters;
    private @Nullable String schema;
    private int sourcedFiles;

    /** {@code job} hears what is left out. */
    ScriptReader(Script script, Job job, LongConsumer progress) {
        this.script = script;
        this.job = job;
        this.progress = progress;
        this.waiting = new ArrayDeque<>(script.files());
        this.schema = script.schema();
    }

    /** Null at the end. {@code settings} are those that the statements so far have left. */
    @Nullable
    Statement next(SessionSettings settings) {
        while (ready.isEmpty() && !(open.isEmpty() && waiting.isEmpty())) {
            job.checkCancelled();
            if (open.isEmpty()) {
                enter(waiting.remove(), progress);
            }
            OpenFile file = open.element();
            file.splitter.setDialect(settings.dialect());
            ScriptStatement found = file.splitter.next();
            if (found == null) {
                IOUtils.closeQuietly(open.pop().bytes);
                ended(file);
            } else {
                take(file, found, settings);
            }
        }
        return ready.poll();
    }

    boolean isFromProgram() {
        return !open.isEmpty() && open.element().endMarkers.isFromProgram();
    }

    /** Puts what is left of a pipe aside, to go on from there, and returns a second reader of the same. */
    ScriptReader setRestAside(Job quiet) {
        ScriptReader ahead = new ScriptReader(script, quiet, bytes -> {});
        ahead.waiting.clear();
        ahead.schema = schema;
        OpenFile pipe = open.poll();
        if (pipe != null) {
            DumpFile rest = script.input().setAside(pipe.name, pipe.splitter.rest(), job);
            for (ScriptReader reader : List.of(this, ahead)) {
                OpenFile copy = new OpenFile(pipe.name, rest.open(), pipe.endMarkers.copy(), pipe.splitter);
                copy.statementBytes = pipe.statementBytes;
                reader.open.push(copy);
            }
        }
        return ahead;
    }

    @Override
    public void close() {
        open.forEach(file -> IOUtils.closeQuietly(file.bytes));
    }

    private void enter(DumpFile file, LongConsumer storedBytes) {
        open.push(
                new OpenFile(file.name(), ScriptText.of(file.name(), file.open(storedBytes)), new EndMarkers(), null));
    }

    private void take(OpenFile file, ScriptStatement found, SessionSettings settings) {
        SourcePosition place = new SourcePosition(file.name, found.line());
        if (file.statementBytes == 0 && found.bytes().length > 1 && (found.bytes()[0] == 0 || found.bytes()[1] == 0)) {
            throw Failure.usage(
                    "%s has zero bytes in its first word, as UTF-16 without a byte-order mark does."
                            .formatted(file.name),
                    "Save it as UTF-8.");
        }
        file.statementBytes += found.bytes().length;
        boolean unended = found.ending() == ScriptStatement.Ending.END_OF_INPUT;
        if (found.ending() == ScriptStatement.Ending.CUT || (unended && !mayEndSo(file, found, settings))) {
            throw Failure.damaged(
                    Subject.INPUT,
                    "The script ends in the middle of the statement at %s.".formatted(place),
                    "If the file was cut short, copy or make it again. If not, look there for a mistake or an open quote.");
        }
        if (!found.command().isEmpty()) {
            command(place, found, settings);
            return;
        }
        if (unended) {
            job.warn("The last statement, at %s, has no delimiter. It runs, as it would in the client."
                    .formatted(place));
        }
        byte[] rest = found.bytes();
        // Under another delimiter the client sends several statements as one, and the server takes them apart.
        for (int end = firstEnd(file, rest, settings); end >= 0; end = firstEnd(file, rest, settings)) {
            add(place, Arrays.copyOf(rest, end), settings);
            rest = Arrays.copyOfRange(rest, end + 1, rest.length);
        }
        add(place, rest, settings);
    }

    /** Where the first of several statements ends; -1 if there is one, or if it has a body, which runs to the end. */
    private int firstEnd(OpenFile file, byte[] sql, SessionSettings settings) {
        if (file.splitter.endsAtSemicolon()) {
            return -1;
        }
        Words words = new Words(sql, settings.dialect(), script.server().version());
        if (!words.seek(";")) {
            return -1;
        }
        StatementSubject first = StatementSubject.of(
                Arrays.copyOf(sql, words.previousEnd() - 1),
                settings.dialect(),
                script.server().version());
        boolean body = first.verb() == Verb.CREATE_CODE
                || (first.verb() == Verb.ALTER && first.noun().equals("EVENT"))
                || (first.verb() == Verb.UNKNOWN && !Set.of("CALL", "EXECUTE").contains(first.noun()));
        return body ? -1 : words.previousEnd() - 1;
    }

    private void add(SourcePosition place, byte[] sql, SessionSettings settings) {
        Statement statement =
                new Statement(place, sql, settings, script.server().version(), schema, script.moved());
        if (statement.verb() == Verb.USE) {
            schema = statement.meaning().subjects().get(0).name();
        } else if (statement.verb() == Verb.CREATE_SCHEMA) {
            Words words = statement.words();
            if (words.accept("CREATE") && words.is("OR")) {
                String name = statement.meaning().subjects().get(0).sql();
                ready.add(statement.with(settings.encode("DROP DATABASE IF EXISTS " + name)));
            }
        } else if (statement.noun().equals("XA")) {
            throw place.failure("XA transactions cannot be imported.", "Run this script with the mysql client.");
        }
        open.element().endMarkers.statement(statement);
        ready.add(statement);
    }

    private void command(SourcePosition place, ScriptStatement command, SessionSettings settings) {
        String argument = new String(command.bytes(), settings.dialect().charset());
        switch (command.command()) {
            case "use" -> {
                boolean quoted = argument.matches("(?s)[`'\"].*");
                String name = quoted ? argument : Sql.name(argument.split("\\s", 2)[0]);
                add(place, settings.encode("USE " + name), settings);
            }
            case "charset" -> add(place, settings.encode("SET NAMES " + Sql.name(argument)), settings);
            case "source" -> source(place, argument);
            case "system" -> job.omit(place.toString(), "an import runs no programs");
            case "connect", "resetconnection" ->
                throw place.failure(
                        "an import cannot follow the %s command.".formatted(command.command()),
                        "Split the script there.");
            case "quit" -> {
                close();
                open.clear();
            }
            default -> {} // The others only change what the client shows.
        }
    }

    private void source(SourcePosition place, String path) {
        if (open.size() > MAX_SOURCE_DEPTH || ++sourcedFiles > MAX_SOURCED_FILES) {
            throw Failure.refused(
                    Subject.INPUT,
                    "At %s: source goes more than %d files deep, or reads more than %,d."
                            .formatted(place, MAX_SOURCE_DEPTH, MAX_SOURCED_FILES),
                    "Look for a file that names itself.");
        }
        DumpFile file = script.input()
                .find(path.replace('\\', '/'))
                .orElseThrow(() -> Failure.refused(
                        Subject.INPUT,
                        "At %s: source names %s, which is not in the script's folder.".formatted(place, path),
                        "Put the file there, and name it by a relative path. An import reads nothing else."));
        enter(file, bytes -> {});
    }

    /** A person may leave out the last delimiter, if what stands before it is a whole statement. */
    private boolean mayEndSo(OpenFile file, ScriptStatement last, SessionSettings settings) {
        if (file.endMarkers.isFromProgram() || file.statementBytes > TYPED_BYTES) {
            return false;
        }
        if (!last.command().isEmpty()) {
            return true;
        }
        try (Session session = script.server().open()) {
            session.execute("USE information_schema");
            session.execute("SET sql_mode = %s, @last = CONVERT(%s USING %s)"
                    .formatted(
                            Sql.quoted(settings.value("sql_mode")),
                            Sql.literal(last.bytes()),
                            settings.dialect().characterSet()));
            session.execute("PREPARE parsed FROM @last");
            return true;
        } catch (SqlError e) {
            return e.errorCode() != ErrorCode.SYNTAX_ERROR;
        }
    }

    private void ended(OpenFile file) {
        spareFooters += file.endMarkers.endsAnotherFile() ? 1 : 0;
        if (file.endMarkers.mayEndInAnotherFile()) {
            awaitingFooter.add(file);
        } else {
            requireKept(file);
        }
        if (open.isEmpty() && waiting.isEmpty()) {
            awaitingFooter.stream().skip(spareFooters).forEach(this::requireKept);
        }
    }

    private void requireKept(OpenFile file) {
        file.endMarkers.broken().ifPresent(footer -> {
            String problem = "%s was cut short: it lacks the closing line \"%s\".".formatted(file.name, footer);
            if (!script.options().allowUnfinished()) {
                throw Failure.damaged(
                        Subject.INPUT,
                        problem,
                        "Copy or make the dump again. If you shortened it on purpose, add %s."
                                .formatted(Option.ALLOW_UNFINISHED));
            }
            job.omit(file.name, "it lacks the closing line \"%s\", so its end may be missing".formatted(footer));
        });
    }
}
