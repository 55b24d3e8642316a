package dev.lifeboat.core.physical.clone;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.physical.PhysicalMethod;
import dev.lifeboat.core.physical.SourceServer;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.Session;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Has a MySQL server send a consistent copy of itself. It needs no program and no access to the server's files. */
public final class CloneMethod implements PhysicalMethod {
    @Override
    public Capture plan(SourceServer source, Request request, Job job) {
        if (request.incremental()) {
            throw Failure.refused(
                    Subject.INPUT,
                    "CLONE has no increments.",
                    "Take full backups, and keep the changes between them with `lifeboat binlog archive`. %s needs xtrabackup on the server's host."
                            .formatted(Option.INCREMENTAL));
        }
        if (!request.programOptions().isEmpty()) {
            throw Failure.refused(
                    Subject.INPUT,
                    "CLONE runs no backup program to pass %s on to.".formatted(Option.BACKUP_OPTION),
                    "Leave the option out, or run xtrabackup on the server's host.");
        }
        try (Server server = Server.connect(request.settings(), job);
                Session session = server.open()) {
            CloneRequirements.require(session);
        }
        return new CloneCapture(request, job);
    }

    /** The server does it all when it first starts. */
    @Override
    public void prepare(Path base, Optional<Path> increment, boolean last, List<String> options, Job job) {
        if (!options.isEmpty()) {
            job.warn(Option.PREPARE_OPTION + " has no effect on a backup that CLONE took, which needs no preparing.");
        }
    }
}
