package dev.lifeboat.core.physical;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.physical.clone.CloneMethod;
import dev.lifeboat.core.physical.tool.BackupTool;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.server.Capability;
import dev.lifeboat.core.server.ServerSettings;
import dev.lifeboat.core.server.ServerVersion;
import dev.lifeboat.core.xbstream.BackupInfo;
import java.nio.file.Path;
import java.util.Optional;

/** Chooses between the vendor's program and CLONE. */
public final class PhysicalMethods {
    private PhysicalMethods() {}

    /** Refuses if the server cannot be backed up in the chosen way or, for AUTO, in either. */
    public static PhysicalMethod.Capture plan(
            PhysicalMethod.Choice choice,
            SourceServer server,
            PhysicalMethod.Request request,
            Optional<Path> toolFolder,
            Job job) {
        if (choice == PhysicalMethod.Choice.CLONE) {
            return new CloneMethod().plan(server, request, job);
        }
        BackupTool tool;
        try {
            tool = localTool(server, request.settings(), toolFolder, job);
        } catch (Failure noTool) {
            if (!fallsBackToClone(choice, server.version(), noTool)) {
                throw noTool;
            }
            return cloneInstead(noTool, server, request, job);
        }
        return tool.plan(server, request, job);
    }

    /** The vendor's program, provided that it fits the server and can read its files. */
    public static BackupTool localTool(
            SourceServer server, ServerSettings settings, Optional<Path> toolFolder, Job job) {
        server.requireFilesHere(settings);
        return BackupTool.find(server.version(), toolFolder, job);
    }

    /** Whether CLONE takes over when {@link #localTool} has failed in this way. */
    public static boolean fallsBackToClone(PhysicalMethod.Choice choice, ServerVersion version, Failure noTool) {
        return choice == PhysicalMethod.Choice.AUTO
                && noTool.kind() == Failure.Kind.REFUSED
                && version.has(Capability.CLONE_PLUGIN);
    }

    /** The method that prepares a backup which says this about itself. */
    static PhysicalMethod ofBackup(BackupInfo info, ServerVersion server, Optional<Path> toolFolder, Job job) {
        return info.value("tool_name").equals(Manifest.Physical.CLONE)
                ? new CloneMethod()
                : BackupTool.find(server, toolFolder, job);
    }

    private static PhysicalMethod.Capture cloneInstead(
            Failure noTool, SourceServer server, PhysicalMethod.Request request, Job job) {
        try {
            return new CloneMethod().plan(server, request, job);
        } catch (Failure noClone) {
            if (noClone.kind() != Failure.Kind.REFUSED) {
                throw noClone;
            }
            throw Failure.refused(
                            Subject.SERVER,
                            "%s The vendor's program cannot be used either. %s"
                                    .formatted(noClone.problem(), noTool.problem()),
                            noClone.remedy())
                    .because(noClone);
        }
    }
}
