package dev.lifeboat.cli;

import dev.lifeboat.cli.output.TextTable;
import dev.lifeboat.core.config.Setting;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.operations.BackupSummary;
import dev.lifeboat.core.operations.ListBackups;
import java.io.PrintWriter;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "list", description = "List the backups in a repository, oldest first.")
final class ListCommand extends Subcommand<List<BackupSummary>> {
    @Mixin
    RepositoryMixin repository;

    @Mixin
    SeriesMixin series;

    @Override
    List<BackupSummary> run(Job job) {
        // A profile's series would hide the rest of the repository, so only the flag narrows the list.
        return ListBackups.run(
                new ListBackups.Options(repository.settings(job), Optional.ofNullable(series.series)), job);
    }

    @Override
    Output output() {
        return Output.ANSWER;
    }

    @Override
    void print(List<BackupSummary> backups, PrintWriter out) {
        if (backups.isEmpty()) {
            out.printf(
                    "No backups%s in %s. If you expected some, check the whole location: folders below it are not searched.%n",
                    series.series == null ? "" : " of the series " + series.series,
                    repository.settings().get(Setting.LOCATION).orElseThrow());
            return;
        }
        TextTable table = new TextTable(
                        "NAME", "KIND", "STATE", "FINISHED", "STORED", "SERIES", "PROVEN", "RECOVERABLE", "NOTES")
                .alignRight(4);
        for (BackupSummary backup : backups) {
            table.row(
                    backup.name(),
                    backup.kind(),
                    backup.state(),
                    BackupText.time(backup.finished()),
                    backup.finished() == null ? null : Units.size(backup.storedBytes()),
                    backup.series().isEmpty() ? null : backup.series(),
                    BackupText.time(backup.lastProven()),
                    BackupText.window(backup),
                    String.join(", ", BackupText.notes(backup)));
        }
        table.print(out);
    }
}
