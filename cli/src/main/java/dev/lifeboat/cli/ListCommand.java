package dev.lifeboat.cli;

import dev.lifeboat.cli.output.Text;
import dev.lifeboat.cli.output.TextTable;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.operations.BackupSummary;
import dev.lifeboat.core.operations.ListBackups;
import dev.lifeboat.core.repository.RepositorySettings;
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

    private List<String> repositoriesBelow = List.of();

    @Override
    List<BackupSummary> run(Job job) {
        RepositorySettings settings = repository.settings(job);
        // A profile's series would hide the rest of the repository, so only the flag narrows the list.
        List<BackupSummary> backups =
                ListBackups.run(new ListBackups.Options(settings, Optional.ofNullable(series.series)), job);
        if (backups.isEmpty() && !json) {
            repositoriesBelow = ListBackups.repositoriesBelow(settings, job);
        }
        return backups;
    }

    @Override
    Output output() {
        return Output.ANSWER;
    }

    @Override
    void print(List<BackupSummary> backups, PrintWriter out) {
        if (!repositoriesBelow.isEmpty()) {
            out.printf(
                    "These repositories lie below %s. List one, or see them all with `lifeboat status`.%n",
                    repository.settings().location());
            repositoriesBelow.forEach(location -> out.println(Text.oneLine(location)));
            return;
        }
        if (backups.isEmpty()) {
            out.printf(
                    "No backups%s in %s. If you expected some, check the whole location.%n",
                    series.series == null ? "" : " of the series " + series.series,
                    repository.settings().location());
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
                    BackupText.proven(backup),
                    BackupText.window(backup),
                    String.join(", ", BackupText.notes(backup)));
        }
        table.print(out);
    }
}
