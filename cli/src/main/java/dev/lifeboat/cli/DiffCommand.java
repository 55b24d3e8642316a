package dev.lifeboat.cli;

import dev.lifeboat.cli.output.Text;
import dev.lifeboat.cli.output.TextTable;
import dev.lifeboat.core.compare.Comparison;
import dev.lifeboat.core.compare.DefinitionDiff;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.operations.Diff;
import java.io.PrintWriter;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "diff", description = "Compare two backups, or one with the server. Exits 3 if they differ.")
final class DiffCommand extends Subcommand<Comparison.Result> {
    @Parameters(index = "0", paramLabel = "NAME", description = "A backup's name, or latest.")
    String name = "";

    @Parameters(index = "1", arity = "0..1", paramLabel = "NAME2", description = "Another backup. Default: the server.")
    @Nullable
    String other;

    @Option(names = "--rows", order = 1, description = "Also find the keys that differ.")
    boolean rows;

    @Option(names = "--limit", paramLabel = "N", order = 2, description = "List this many keys. Default: 1000.")
    long limit = 1000;

    @Mixin
    SelectionMixin selection;

    @Mixin
    RepositoryMixin repository;

    @Mixin
    SeriesMixin series;

    @Mixin
    IdentityMixin identity;

    @Mixin
    ServerMixin server;

    @Mixin
    WorkspaceMixin workspace;

    @Mixin
    ServerBinMixin serverBin;

    @Mixin
    ServerOptionsMixin serverOptions;

    @Override
    Comparison.Result run(Job job) {
        Diff.Against against =
                other == null ? new Diff.AgainstServer(server.server(job)) : new Diff.AgainstBackup(other);
        return Diff.run(
                new Diff.Options(
                        repository.settings(job),
                        name,
                        against,
                        series.series(),
                        selection.flagsOnly(),
                        workspace.workspace(),
                        rows,
                        limit),
                job);
    }

    @Override
    boolean differs(Comparison.Result result) {
        return !result.equal();
    }

    @Override
    Output output() {
        return Output.ANSWER;
    }

    @Override
    void print(Comparison.Result result, PrintWriter out) {
        out.printf("--- %s%n+++ %s%n", result.first(), result.second());
        for (DefinitionDiff.Difference difference : result.definitions()) {
            out.printf("%s %s %s%n", sign(difference.change()), difference.kind(), difference.name());
            difference.removed().forEach(line -> out.println("    - " + line));
            difference.added().forEach(line -> out.println("    + " + line));
        }
        for (Comparison.TableDifference table : result.tables()) {
            Comparison.Rows found = table.rows();
            out.printf(
                    "~ rows of %s: %s -> %s%s%n",
                    table.table(),
                    Text.number(table.firstRows()),
                    Text.number(table.secondRows()),
                    found == null
                            ? ""
                            : " (%s added, %s removed, %s changed)"
                                    .formatted(
                                            Text.number(found.added()),
                                            Text.number(found.removed()),
                                            Text.number(found.changed())));
            if (found != null) {
                print(found, out);
            }
        }
        out.println(
                result.equal()
                        ? "They are equal, in %s.".formatted(Units.count(result.equalTables(), "table"))
                        : "They differ in %s, and in the rows of %s. %s the same rows."
                                .formatted(
                                        Units.count(result.definitions().size(), "definition"),
                                        Units.count(result.tables().size(), "table"),
                                        Units.count(result.equalTables(), "table")
                                                + (result.equalTables() == 1 ? " has" : " have")));
    }

    private static void print(Comparison.Rows rows, PrintWriter out) {
        TextTable table = new TextTable();
        for (Comparison.RowDifference row : rows.listed()) {
            String detail = row.change() == DefinitionDiff.Change.CHANGED
                    ? row.cells().stream()
                            .map(cell -> "%s: %s -> %s"
                                    .formatted(cell.column(), Text.cell(cell.first()), Text.cell(cell.second())))
                            .collect(Collectors.joining(", "))
                    : row.copies() > 1 ? Text.number(row.copies()) + " times" : "";
            table.row("    " + sign(row.change()) + " " + row.key(), detail);
        }
        table.print(out);
        long more = rows.added()
                + rows.removed()
                + rows.changed()
                - rows.listed().stream()
                        .mapToLong(Comparison.RowDifference::copies)
                        .sum();
        if (more > 0) {
            out.printf("    and %s more, which --limit lists%n", Text.number(more));
        }
    }

    private static char sign(DefinitionDiff.Change change) {
        return switch (change) {
            case ADDED -> '+';
            case REMOVED -> '-';
            case CHANGED -> '~';
        };
    }
}
