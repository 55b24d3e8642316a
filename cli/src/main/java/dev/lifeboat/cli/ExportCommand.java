package dev.lifeboat.cli;

import dev.lifeboat.core.export.CsvStyle;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.operations.Export;
import java.io.PrintWriter;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "export", description = "Write a backup out as SQL or CSV.")
final class ExportCommand extends Subcommand<Export.Result> {
    private static final String STANDARD_OUTPUT = "-";

    @Parameters(paramLabel = "NAME", description = "A backup's name, or latest.")
    String name = "";

    @Option(
            names = "--format",
            required = true,
            paramLabel = "sql|csv",
            order = 1,
            description = "One script for the mysql client, or a CSV file for each table.")
    Export.Format format = Export.Format.SQL;

    @Option(
            names = {"-o", "--output"},
            required = true,
            paramLabel = "DIR",
            order = 2,
            description = "A new or empty folder, or - to send SQL to standard output.")
    String folder = "";

    @Option(names = "--users", order = 3, description = "SQL: also create the backup's accounts.")
    boolean users;

    @Option(names = "--null", paramLabel = "TEXT", order = 4, description = "CSV: the spelling of NULL. Default: \\N.")
    String nullText = CsvStyle.DEFAULT.nullText();

    @Option(
            names = "--guard-formulas",
            order = 5,
            description = "CSV: exit 0 even if text that a spreadsheet would run as a formula got an apostrophe.")
    boolean guardFormulas;

    @Option(
            names = "--no-guard-formulas",
            order = 6,
            description = "CSV: write such text exactly, for a database or an archive.")
    boolean keepFormulas;

    @Mixin
    RepositoryMixin repository;

    @Mixin
    SeriesMixin series;

    @Mixin
    SelectionMixin selection;

    @Mixin
    RowFilterMixin filter;

    @Mixin
    IdentityMixin identity;

    @Override
    Export.Result run(Job job) {
        return Export.run(
                new Export.Options(
                        repository.settings(job),
                        name,
                        series.series(),
                        selection.flagsOnly().with(filter.flagsOnly()),
                        format,
                        new CsvStyle(nullText, formulas()),
                        users,
                        folder.equals(STANDARD_OUTPUT) ? Optional.empty() : Optional.of(RootCommand.path(folder)),
                        standardOutput()),
                job);
    }

    private CsvStyle.Formulas formulas() {
        if (guardFormulas && keepFormulas) {
            throw Failure.usage("--guard-formulas and --no-guard-formulas contradict each other.", "Give one of them.");
        }
        if (keepFormulas) {
            return CsvStyle.Formulas.KEEP;
        }
        return guardFormulas ? CsvStyle.Formulas.GUARD : CsvStyle.Formulas.GUARD_AND_NAME;
    }

    @Override
    Output output() {
        return folder.equals(STANDARD_OUTPUT) ? Output.DATA : Output.SUMMARY;
    }

    @Override
    void print(Export.Result result, PrintWriter out) {
        out.printf(
                "Exported %s and %s of %s",
                Units.count(result.tables(), "table"), Units.count(result.rows(), "row"), result.name());
        if (result.folder() != null) {
            out.printf(
                    " into %s: %s, %s",
                    result.folder(), Units.count(result.files().size(), "file"), Units.size(result.bytes()));
        }
        out.println(".");
    }
}
