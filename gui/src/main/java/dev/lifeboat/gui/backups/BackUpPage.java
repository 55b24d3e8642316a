package dev.lifeboat.gui.backups;

import dev.lifeboat.core.dump.DumpOptions;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.operations.Backup;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.gui.common.Page;
import dev.lifeboat.gui.common.Query;
import dev.lifeboat.gui.common.Refusals;
import dev.lifeboat.gui.common.Ui;
import dev.lifeboat.gui.connections.Connection;
import dev.lifeboat.gui.connections.Parties;
import dev.lifeboat.gui.connections.Picker;
import dev.lifeboat.gui.connections.Trouble;
import dev.lifeboat.gui.connections.Workspace;
import dev.lifeboat.gui.progress.Activity;
import dev.lifeboat.gui.progress.Outcome;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import javafx.scene.Node;
import javafx.scene.control.Button;

/** A logical backup of a server as it is now: the thing to take before mending it. */
public final class BackUpPage implements Page {

    private final Workspace workspace;
    private final String repository;
    private final Picker server;
    private final Query listing;
    private final Refusals refusals;
    private final SchemaList schemas = new SchemaList();
    private final EncryptionFields encryption;
    private final Node view;

    public BackUpPage(Workspace workspace, String repository) {
        this.workspace = workspace;
        this.repository = repository;
        listing = workspace.query();
        server = Picker.ofServers(workspace, this::refresh);
        refusals = new Refusals((failure, retry) ->
                Trouble.of(workspace, failure, new Parties(Optional.of(repository), server.chosen()), retry));
        Connection place = workspace.connections().repository(repository);
        encryption = new EncryptionFields(workspace, repository);
        Node form = Ui.stack(
                Ui.muted("A logical backup from one snapshot, to %s. The server stays in use."
                        .formatted(place.address())),
                refusals.underServer(server.row()),
                schemas.view(refusals),
                encryption.view(refusals),
                refusals.general());
        Button start = Ui.primary("start", "Back _up", () -> refusals.guard(this::start));
        start.disableProperty().bind(listing.pending());
        view = Ui.formPage("Back up to " + repository, Ui.scrolling(form), workspace.back(), Ui.spacer(), start);
        refresh();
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
    public void refresh() {
        refusals.clear();
        schemas.show(List.of());
        server.chosen()
                .ifPresent(name -> listing.ask(
                        job -> workspace.connections().server(name).tables(job).schemas(),
                        schemas::show,
                        failure -> refusals.show(failure, this::refresh)));
    }

    @Override
    public void closed() {
        listing.drop();
    }

    private void start() {
        String source = server.require();
        DumpOptions dump = DumpOptions.of(schemas.selection());
        Function<Job, RepositorySettings> storage = encryption.storage();
        Activity backup = Activity.of("Backup of " + source, Parties.of(repository, source), (connections, job) -> {
            Backup.Result saved = Backup.run(
                    new Backup.Options(
                            storage.apply(job), connections.server(source).server(job), null, null, dump),
                    job);
            return new Outcome(
                    "Saved %s.".formatted(saved.name()),
                    "%s and %s, %s stored."
                            .formatted(
                                    Units.count(saved.tables(), "table"),
                                    Units.count(saved.rows(), "row"),
                                    Units.size(saved.storedBytes())));
        });
        encryption.start(backup, listing, failure -> refusals.show(failure, () -> refusals.guard(this::start)));
    }
}
