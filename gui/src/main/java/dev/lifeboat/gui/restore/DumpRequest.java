package dev.lifeboat.gui.restore;

import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.operations.Import;
import dev.lifeboat.core.source.ImportTarget;
import dev.lifeboat.gui.connections.Connection;
import dev.lifeboat.gui.progress.Outcome;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Another program's dump, into a running server. */
record DumpRequest(Path dump, Connection server, Optional<String> schema, Optional<String> table) implements Request {
    @Override
    public String subject() {
        return Objects.requireNonNullElse(dump.getFileName(), dump).toString();
    }

    @Override
    public String targetName() {
        return server.name();
    }

    @Override
    public Preview plan(Mode mode, Job job) {
        return new Preview(Import.plan(options(mode, job), job).plan(), Optional.empty());
    }

    @Override
    public Outcome run(Mode mode, Job job) {
        return ResultText.outcome(Objects.requireNonNull(
                Import.run(options(mode, job), mode::check, job).report()));
    }

    @Override
    public List<String> arguments(Mode mode) {
        List<String> words = new ArrayList<>(List.of("import", dump.toString()));
        schema.ifPresent(name -> words.addAll(List.of("--database", name)));
        table.ifPresent(name -> words.addAll(List.of("--table", name)));
        words.addAll(mode.arguments());
        words.addAll(Connection.arguments(server));
        return words;
    }

    private Import.Options options(Mode mode, Job job) {
        ImportTarget destination =
                new ImportTarget(schema.stream().toList(), table.stream().toList(), List.of());
        return Import.Options.of(
                dump, destination, server.server(job), mode.options(server).build());
    }
}
