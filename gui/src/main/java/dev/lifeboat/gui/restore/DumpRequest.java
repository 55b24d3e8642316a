package dev.lifeboat.gui.restore;

import static java.util.Objects.requireNonNull;

import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.operations.Import;
import dev.lifeboat.core.source.ImportTarget;
import dev.lifeboat.core.source.csv.CsvOptions;
import dev.lifeboat.core.source.input.Input;
import dev.lifeboat.core.source.script.ScriptOptions;
import dev.lifeboat.gui.connections.Connection;
import dev.lifeboat.gui.connections.Connections;
import dev.lifeboat.gui.connections.Parties;
import dev.lifeboat.gui.csv.CsvAnswers;
import dev.lifeboat.gui.progress.Outcome;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Another program's dump or, with {@code csv}, a CSV file, into a running server. */
record DumpRequest(Path dump, String server, Optional<String> schema, Optional<String> table, Optional<CsvAnswers> csv)
        implements Request {
    @Override
    public String title() {
        return "Import of %s to %s".formatted(Objects.requireNonNullElse(dump.getFileName(), dump), server);
    }

    @Override
    public Parties parties() {
        return Parties.ofServer(server);
    }

    @Override
    public String target() {
        return server;
    }

    @Override
    public String source() {
        return "The data is from %s.".formatted(dump);
    }

    @Override
    public boolean mayReplace() {
        return csv.isEmpty();
    }

    @Override
    public Preview plan(Connections connections, Mode mode, Job job) {
        return Preview.of(Import.plan(options(connections, mode, job), job).plan(), null);
    }

    @Override
    public Outcome run(Connections connections, Mode mode, Job job) {
        return ResultText.outcome(
                requireNonNull(Import.run(options(connections, mode, job), mode::check, job)
                        .report()),
                server);
    }

    @Override
    public List<String> arguments(Connections connections, Mode mode) {
        List<String> words = new ArrayList<>(List.of("import", dump.toString()));
        schema.ifPresent(name -> words.addAll(List.of("--database", name)));
        table.ifPresent(name -> words.addAll(List.of("--table", name)));
        csv.ifPresent(answers -> words.addAll(answers.arguments()));
        words.addAll(mode.arguments());
        words.addAll(Connection.arguments(connections.server(server)));
        return words;
    }

    private Import.Options options(Connections connections, Mode mode, Job job) {
        Connection target = connections.server(server);
        return new Import.Options(
                own -> Input.open(dump, own),
                Optional.empty(),
                new ImportTarget(schema.stream().toList(), table.stream().toList(), List.of()),
                ScriptOptions.DEFAULTS,
                csv.map(CsvAnswers::options).orElse(CsvOptions.DEFAULTS),
                Import.DEFAULT_BATCH_BYTES,
                target.server(job),
                mode.options(target).build());
    }
}
