package dev.lifeboat.gui.timeline;

import dev.lifeboat.core.binlog.archive.Archiver;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.operations.ArchiveBinlogs;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.gui.backups.EncryptionFields;
import dev.lifeboat.gui.common.Page;
import dev.lifeboat.gui.common.Query;
import dev.lifeboat.gui.common.Refusals;
import dev.lifeboat.gui.common.Times;
import dev.lifeboat.gui.common.Ui;
import dev.lifeboat.gui.connections.Parties;
import dev.lifeboat.gui.connections.Picker;
import dev.lifeboat.gui.connections.Trouble;
import dev.lifeboat.gui.connections.Workspace;
import dev.lifeboat.gui.progress.Activity;
import dev.lifeboat.gui.progress.Outcome;
import java.util.function.Function;
import javafx.scene.Node;
import javafx.scene.control.Button;

/** Archives what a server has logged since the last time, for an accident that the archive does not have yet. */
final class ArchivePage implements Page {
    private final String repository;
    private final Picker server;
    private final EncryptionFields encryption;
    private final Refusals refusals;
    private final Query check;
    private final Node view;

    ArchivePage(Workspace workspace, String repository) {
        this.repository = repository;
        check = workspace.query();
        server = Picker.ofServers(workspace, check::drop);
        encryption = new EncryptionFields(workspace, repository);
        refusals = new Refusals(
                (failure, retry) -> Trouble.of(workspace, failure, Parties.ofRepository(repository), retry));
        Button start = Ui.primary("start", "A_rchive", () -> refusals.guard(this::start));
        start.disableProperty().bind(check.pending());
        Node form = Ui.stack(
                Ui.muted(
                        "Copies the binary logs that the server still has, and %s lacks, into that repository. Nothing on the server changes."
                                .formatted(repository)),
                refusals.underServer(server.row()),
                encryption.view(refusals),
                refusals.general());
        view = Ui.formPage("Archive the binary logs now", Ui.scrolling(form), workspace.back(), Ui.spacer(), start);
    }

    @Override
    public Node view() {
        return view;
    }

    @Override
    public Node focus() {
        return server.control();
    }

    @Override
    public void closed() {
        check.drop();
    }

    private void start() {
        String source = server.require();
        Function<Job, RepositorySettings> storage = encryption.storage();
        Activity archiving = Activity.of(
                "Archiving of the logs of " + source, Parties.of(repository, source), (connections, job) -> {
                    Archiver.Shipped shipped = ArchiveBinlogs.run(
                            new ArchiveBinlogs.Options(
                                    connections.server(source).server(job),
                                    storage.apply(job),
                                    false,
                                    ArchiveBinlogs.DEFAULT_INTERVAL),
                            job);
                    return new Outcome(
                            "Archived up to %s.".formatted(Times.second(shipped.until())),
                            Units.size(shipped.rawBytes()) + " was new.");
                });
        encryption.start(archiving, check, failure -> refusals.show(failure, () -> refusals.guard(this::start)));
    }
}
