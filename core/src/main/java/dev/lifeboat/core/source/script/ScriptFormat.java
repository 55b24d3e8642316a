package dev.lifeboat.core.source.script;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.azure.core.util.Context;
import dev.lifeboat.core.dump.Dump;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.load.RestoreOptions;
import dev.lifeboat.core.load.plan.RenameRules;
import dev.lifeboat.core.load.policy.ScriptOrigin;
import dev.lifeboat.core.source.Format;
import dev.lifeboat.core.source.ImportTarget;
import dev.lifeboat.core.source.input.DumpFile;
import dev.lifeboat.core.source.input.Input;
import dev.lifeboat.core.sql.Renames;
import dev.lifeboat.core.sql.ScriptSplitter;
import dev.lifeboat.core.sql.ScriptStatement;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.commons.codec.digest.DigestUtils;

/** One SQL script, or a folder of them, from any program or from a person. */
public final class ScriptFormat implements Format {
    /** A pipe that ends within this is read through before it runs, like a file. */
    private static final int SMALL_PIPE_BYTES = 4 * Units.MIB;

    private static final Pattern FIRST_WORD = Pattern.compile(
            "(?is)(/\\*M?!|(ALTER|ANALYZE|BEGIN|CALL|CHANGE|COMMIT|CREATE|DELETE|DO|DROP|EXECUTE|FLUSH|GRANT|INSERT|LOAD|LOCK|PREPARE|RENAME|REPLACE"
                    + "|ROLLBACK|SELECT|SET|SHOW|START|STOP|TRUNCATE|UPDATE|USE|WITH)([\\s`@(]|/\\*|$)).*");
    private static final Pattern DEFINITIONS = Pattern.compile("(?i)schema|structure");

    private final ScriptOptions options;

    public ScriptFormat(ScriptOptions options) {
        this.options = options;
    }

    @Override
    public String name() {
        return "sql";
    }

    @Override
    public boolean recognises(Input input) {
        return input.single()
                .map(ScriptFormat::looksLikeSql)
                .orElseGet(() -> !files(input).isEmpty());
    }

    @Override
    public Dump open(Input input, Context context, Job job) {
        RestoreOptions restore = context.restore();
        ImportTarget destination = context.destination();
        Renames renames = RenameRules.parse(restore.renames(), List.of());
        String schema =
                destination.schema().or(() -> onlyRenamedSchema(renames)).orElse(null);
        Script script = new Script(input, files(input), options, context.server(), schema, Map.of());
        if (script.files().isEmpty()) {
            throw Failure.usage("%s holds no .sql file.".formatted(input.description()), "Name the script itself.");
        }
        if (input.single().isEmpty()) {
            reportIgnored(input, script.files(), job);
        }
        String identity = input.identity();
        if (!script.isRepeatable()) {
            script = script.withFile(fromPipe(script, renames, context, job));
            identity = script.isRepeatable() ? digest(script.files().get(0)) : identity;
        }
        StatementFilter filter = new StatementFilter(
                destination.selection(), !destination.excludes().isEmpty(), renames, restore.users());
        DumpFile first = script.files().get(0);
        DumpHeader header = DumpHeader.of(first);
        if (!script.isRepeatable()) {
            boolean silent = firstSchema(first.name(), first.head(SMALL_PIPE_BYTES), script)
                    .filter(statement -> !statement.isAboutSchema())
                    .isPresent();
            ScriptOrigin origin = origin(script, header, silent, true);
            return dump(
                    new ScriptPlan(
                            script.withMoved(origin.moved()), filter, null, header, origin, context, new Tally()),
                    identity);
        }
        ScriptScan scan = ScriptScan.of(script, job);
        if (scan.statements() == 0) {
            throw Failure.damaged(
                    Subject.INPUT,
                    "%s holds no statement.".formatted(input.description()),
                    "Check that the program which wrote it succeeded.");
        }
        List<String> named = scan.contents().schemas().stream()
                .filter(name -> !StatementFilter.isSystem(name) || name.equals(schema))
                .toList();
        if (schema != null && !destination.choose(named).renames().isEmpty()) {
            job.note("The script's schema %s goes into %s.".formatted(named.get(0), schema));
            script = script.withMoved(Map.of(named.get(0), schema));
        }
        ScriptOrigin origin = origin(script, header, !scan.choosesSchema(), scan.preparesServer() || restore.users());
        script = script.withMoved(origin.moved());
        ScriptPlan plan = new ScriptPlan(script, filter, scan, header, origin, context, new Tally());
        plan.requireMatches(scan.contents(), script.moved());
        return dump(plan, identity);
    }

    /** A dump of one schema has no USE. Only its header shows that another destination makes it a copy. */
    private static ScriptOrigin origin(
            Script script, DumpHeader header, boolean choosesNoSchema, boolean preparesServer) {
        String destination = script.schema();
        String dumped = header.schema();
        if (destination == null || !choosesNoSchema || !script.moved().isEmpty() || destination.equals(dumped)) {
            return new ScriptOrigin(script.moved(), null, preparesServer);
        }
        return dumped == null
                ? new ScriptOrigin(Map.of(), destination, preparesServer)
                : new ScriptOrigin(Map.of(dumped, destination), null, preparesServer);
    }

    private static Dump dump(ScriptPlan plan, String identity) {
        return new Dump(ScriptSource.of(plan, identity), List.of(), plan.tally()::addedTo);
    }

    /** The pipe as a file if it is small or must be known in advance; else still a pipe. */
    private static DumpFile fromPipe(Script script, Renames renames, Context context, Job job) {
        DumpFile pipe = script.files().get(0);
        RestoreOptions restore = context.restore();
        byte[] head = pipe.head(SMALL_PIPE_BYTES);
        if (head.length < SMALL_PIPE_BYTES) {
            return DumpFile.of(pipe.name(), head);
        }
        if (restore.resume()) {
            throw Failure.usage(
                    "An import from a pipe cannot be resumed, since nothing shows that the same rows come again.",
                    "Start again with %s. An import from a file can be resumed.".formatted(Option.OVERWRITE));
        }
        boolean mayMove = !context.destination().databases().isEmpty()
                && script.schema() != null
                && namesOtherSchema(pipe.name(), head, script);
        // A misspelt old name, or a schema that is not renamed, must show before anything is overwritten.
        boolean mayMiss = restore.existing() != RestoreOptions.Existing.REFUSE
                && !renames.equals(Renames.NONE)
                && (context.destination().selection().isUnrestricted()
                        || !startShowsAll(renames, pipe.name(), head, script));
        if (mayMove || mayMiss || restore.setGtidPurged() || restore.existing() == RestoreOptions.Existing.DROP_FIRST) {
            return script.input().setAside(pipe.name(), pipe.open(), job);
        }
        return pipe;
    }

    /** Whether its start is enough to tell that every rename applies to something. */
    private static boolean startShowsAll(Renames renames, String name, byte[] head, Script script) {
        return renames.tables().isEmpty()
                && renames.schemas().keySet().stream()
                        .allMatch(old -> old.equals(script.schema()) && !namesOtherSchema(name, head, script));
    }

    /** Whether its start chooses a schema other than the destination. What that means shows only at its end. */
    private static boolean namesOtherSchema(String name, byte[] head, Script script) {
        return firstSchema(name, head, script)
                .map(first -> first.isAboutSchema()
                        ? first.subjectSchema()
                        : first.subject().schema())
                .filter(schema -> schema.equals(script.schema()))
                .isEmpty();
    }

    /** The first statement that chooses a schema, or works in one. */
    private static Optional<Statement> firstSchema(String name, byte[] head, Script script) {
        ScriptSplitter splitter = new ScriptSplitter(ScriptText.of(name, new ByteArrayInputStream(head)));
        SessionSettings plain = new SessionSettings(Map.of("character_set_client", "utf8mb4"), true);
        for (ScriptStatement next = splitter.next(); next != null; next = splitter.next()) {
            byte[] sql = next.command().equals("use")
                    ? plain.encode("USE " + new String(next.bytes(), UTF_8))
                    : next.bytes();
            Statement statement = new Statement(
                    new SourcePosition(name, next.line()),
                    sql,
                    plain,
                    script.server().version(),
                    script.schema(),
                    Map.of());
            if (statement.isAboutSchema() || statement.verb() == Verb.CREATE_TABLE || statement.verb() == Verb.INSERT) {
                return Optional.of(statement);
            }
        }
        return Optional.empty();
    }

    /** A script without USE is taken to be the schema that is renamed. */
    private static Optional<String> onlyRenamedSchema(Renames renames) {
        Set<String> schemas = new HashSet<>(renames.schemas().keySet());
        renames.tables().keySet().forEach(table -> schemas.add(table.schemaOr("")));
        return schemas.size() == 1 ? schemas.stream().findFirst() : Optional.empty();
    }

    /** A folder's scripts run by name, but those that are named for definitions run first. */
    private static List<DumpFile> files(Input input) {
        return input.single()
                .map(List::of)
                .orElseGet(() -> input.files().stream()
                        .filter(ScriptFormat::isNamedSql)
                        .sorted(Comparator.comparing(
                                file -> !DEFINITIONS.matcher(file.name()).find()))
                        .toList());
    }

    private static void reportIgnored(Input input, List<DumpFile> scripts, Job job) {
        int others = input.files().size() - scripts.size() + input.folders().size();
        if (others > 0) {
            job.note("%s also holds %s. Only its own .sql files run."
                    .formatted(input.description(), Units.count(others, "other item")));
        }
    }

    private static boolean isNamedSql(DumpFile file) {
        return file.plainName().toLowerCase(Locale.ROOT).endsWith(".sql");
    }

    /** A CSV header can start like SQL, so a file that is named for CSV must start as only a dump does. */
    private static boolean looksLikeSql(DumpFile file) {
        boolean namedCsv = file.plainName().matches("(?i).*\\.[ct]sv");
        Optional<ScriptStatement> first = firstStatement(file);
        if (first.isEmpty()) {
            return !namedCsv;
        }
        String text = new String(first.get().bytes(), ISO_8859_1);
        if (namedCsv) {
            return text.startsWith("/*!");
        }
        // A command has an argument, and only a comment that is cut has neither.
        boolean commandOrComment = first.get().command().isEmpty() == text.isEmpty();
        return commandOrComment || FIRST_WORD.matcher(text).matches() || isNamedSql(file);
    }

    private static Optional<ScriptStatement> firstStatement(DumpFile file) {
        try {
            return Optional.ofNullable(
                    new ScriptSplitter(ScriptText.of(file.name(), new ByteArrayInputStream(file.head()))).next());
        } catch (Failure unreadable) {
            return Optional.empty(); // Reading it as a script says what is wrong.
        }
    }

    private static String digest(DumpFile file) {
        try (InputStream content = file.open()) {
            return DigestUtils.sha256Hex(content);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
