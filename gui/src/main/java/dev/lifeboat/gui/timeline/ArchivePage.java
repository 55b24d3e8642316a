package dev.lifeboat.gui.timeline;

import dev.lifeboat.core.binlog.archive.Archiver;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.operations.ArchiveBinlogs;
import dev.lifeboat.gui.common.Banner;
import dev.lifeboat.gui.common.Page;
import dev.lifeboat.gui.common.Times;
import dev.lifeboat.gui.common.Ui;
import dev.lifeboat.gui.connections.Parties;
import dev.lifeboat.gui.connections.Picker;
import dev.lifeboat.gui.connections.Workspace;
import dev.lifeboat.gui.progress.Activity;
import dev.lifeboat.gui.progress.Outcome;
import dev.lifeboat.gui.progress.ProgressPage;
import javafx.scene.Node;
import javafx.scene.control.Button;

/** Archives what a server has logged since the last time, for an accident that the archive does not have yet. */
final class ArchivePage {
    private ArchivePage() {}

    static Page of(Workspace workspace, String repository) {
        Picker server = Picker.ofServers(workspace, () -> {});
        Banner complaint = new Banner("refusal");
        Button start = Ui.primary(
                "start", "A_rchive", () -> complaint.guard(() -> start(workspace, repository, server.require())));
        Node form = Ui.stack(
                Ui.muted(
                        "Copies the binary logs that the server still has, and %s lacks, into that repository. Nothing on the server changes."
                                .formatted(repository)),
                server.row(),
                complaint);
        return Page.of(
                Ui.formPage("Archive the binary logs now", form, workspace.back(), Ui.spacer(), start),
                server.control());
    }

    private static void start(Workspace workspace, String repository, String server) {
        ProgressPage.start(
                workspace,
                Activity.of(
                        "Archiving of the logs of " + server, Parties.of(repository, server), (connections, job) -> {
                            Archiver.Shipped shipped = ArchiveBinlogs.run(
                                    new ArchiveBinlogs.Options(
                                            connections.server(server).server(job),
                                            connections.repository(repository).repository(job),
                                            false,
                                            ArchiveBinlogs.DEFAULT_INTERVAL),
                                    job);
                            return new Outcome(
                                    "Archived up to %s.".formatted(Times.second(shipped.until())),
                                    Units.size(shipped.rawBytes()) + " was new.");
                        }));
    }
}
