package dev.lifeboat.cli;

import dev.lifeboat.cli.output.Text;
import dev.lifeboat.cli.output.TextTable;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.operations.BackupSummary;
import dev.lifeboat.core.operations.Show;
import dev.lifeboat.core.repository.Manifest;
import java.io.PrintWriter;
import java.util.List;
import java.util.function.Function;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "show", description = "Describe a backup, and list its tables or files.")
final class ShowCommand extends Subcommand<Object> {
    @Parameters(paramLabel = "NAME", description = "A backup's name, or latest.")
    String name = "";

    @Option(names = "--my-cnf", description = "Print the source's settings as an option file instead.")
    boolean myCnf;

    @Mixin
    RepositoryMixin repository;

    @Mixin
    SeriesMixin series;

    @Mixin
    IdentityMixin identity;

    @Override
    Object run(Job job) {
        Show.Options options = new Show.Options(repository.settings(job), name, series.series());
        return myCnf ? Show.optionFile(options, job) : Show.run(options, job);
    }

    @Override
    Output output() {
        return Output.ANSWER;
    }

    @Override
    void print(Object result, PrintWriter out) {
        if (result instanceof Show.OptionFile file) {
            out.print(file.myCnf());
        } else {
            describe((Show.Result) result, out);
        }
    }

    private static void describe(Show.Result result, PrintWriter out) {
        facts(result).print(out);
        if (!result.opened()) {
            out.printf("%nGive --identity to see what is in it.%n");
        }
        section(
                result.tables(),
                new TextTable("TABLE", "ENGINE", "ROWS", "SIZE").alignRight(2, 3),
                out,
                table -> List.of(
                        table.schema() + "." + table.name(),
                        table.engine(),
                        Text.number(table.rows()),
                        Units.size(table.bytes())));
        section(
                result.objects(),
                new TextTable("OBJECT", "KIND"),
                out,
                object -> List.of(object.schema() + "." + object.name(), object.kind()));
        section(
                result.leftOut(),
                new TextTable("SKIPPED OR INEXACT", "REASON"),
                out,
                omission -> List.of(omission.object(), omission.reason()));
        section(
                result.files(),
                new TextTable("FILE", "SIZE").alignRight(1),
                out,
                file -> List.of(file.path(), Units.size(file.bytes())));
    }

    private static TextTable facts(Show.Result result) {
        BackupSummary backup = result.backup();
        TextTable facts = new TextTable()
                .row("Name", backup.name())
                .row("Kind", String.join(", ", BackupText.traits(backup)))
                .row("State", backup.state())
                .row("Series", backup.series())
                .row("Started", BackupText.time(backup.started()))
                .row("Finished", BackupText.time(backup.finished()))
                .row("Size", Units.size(backup.rawBytes()) + ", stored in " + Units.size(backup.storedBytes()))
                .row("Last proven", BackupText.proven(backup))
                .row("Recoverable", BackupText.window(backup));
        Manifest manifest = result.manifest();
        if (manifest == null) {
            return facts;
        }
        if (result.filter() != null) {
            facts.row("Filter", result.filter());
        }
        if (manifest.reuse() != null) {
            facts.row("Reused", Units.size(manifest.reuse().reusedBytes()) + " of earlier backups");
        }
        facts.row("Compression", manifest.compression());
        manifest.recipients().forEach(recipient -> facts.row("Recipient", recipient));
        Manifest.Source source = manifest.source();
        if (source != null) {
            facts.row("Server", source.version()).row("Consistency", source.consistency());
            facts.row("Binary log", source.binlog() == null ? null : BackupText.binlog(source.binlog()));
        }
        Manifest.Physical physical = manifest.physical();
        if (physical != null) {
            facts.row("Program", physical.tool() + " " + physical.toolVersion());
            if (physical.toLsn() > 0) {
                facts.row("LSNs", physical.fromLsn() + " to " + physical.toLsn());
            }
        }
        return facts;
    }

    private static <T> void section(List<T> items, TextTable table, PrintWriter out, Function<T, List<String>> cells) {
        if (!items.isEmpty()) {
            items.forEach(item -> table.row(cells.apply(item).toArray()));
            out.println();
            table.print(out);
        }
    }
}
