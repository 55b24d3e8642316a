package dev.lifeboat.cli;

import dev.lifeboat.core.config.Setting;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.operations.doctor.Doctor;
import dev.lifeboat.core.operations.doctor.Doctor.Purpose;
import dev.lifeboat.core.operations.doctor.Finding;
import dev.lifeboat.core.physical.PhysicalMethod;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "doctor", description = "Check that a server and a repository are ready for backups.")
final class DoctorCommand extends Subcommand<Doctor.Result> {
    @Mixin
    RepositoryMixin repository;

    @Mixin
    ServerMixin server;

    @Mixin
    SelectionMixin selection;

    @Mixin
    ServerBinMixin serverBin;

    @Option(
            names = "--for",
            paramLabel = "JOB",
            split = ",",
            order = 1,
            description = "Any of backup (default), physical, binlog, restore and drill.")
    List<Purpose> purposes = new ArrayList<>();

    @Override
    Doctor.Result run(Job job) {
        Purpose usual = profile.settings().get(Setting.PHYSICAL).orElse(false) ? Purpose.PHYSICAL : Purpose.BACKUP;
        return Doctor.run(
                new Doctor.Options(
                        server.server(job),
                        repository.isGiven() ? Optional.of(repository.settings(job)) : Optional.empty(),
                        purposes.isEmpty() ? Set.of(usual) : Set.copyOf(purposes),
                        selection.selection(),
                        serverBin.folder(),
                        profile.settings().get(Setting.METHOD).orElse(PhysicalMethod.Choice.AUTO)),
                job);
    }

    @Override
    Optional<Failure> verdict(Doctor.Result result) {
        return result.verdict();
    }

    @Override
    void print(Doctor.Result result, PrintWriter out) {
        for (Finding finding : result.findings()) {
            String status = switch (finding.status()) {
                case OK -> "ok";
                case WARNING -> "warning";
                case PROBLEM, UNREACHABLE -> "PROBLEM";
            };
            out.printf("%-8s %-11s %s%n", status, finding.subject(), finding.detail());
            finding.remedy().lines().forEach(line -> out.println(" ".repeat(21) + line));
        }
    }
}
