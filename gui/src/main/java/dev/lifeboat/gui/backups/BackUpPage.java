package dev.lifeboat.gui.backups;

import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.config.Setting;
import dev.lifeboat.core.dump.DumpOptions;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.operations.Backup;
import dev.lifeboat.core.repository.Recipient;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.gui.common.Banner;
import dev.lifeboat.gui.common.Form;
import dev.lifeboat.gui.common.Page;
import dev.lifeboat.gui.common.Ui;
import dev.lifeboat.gui.connections.Connection;
import dev.lifeboat.gui.connections.ServerChooser;
import dev.lifeboat.gui.connections.Workspace;
import dev.lifeboat.gui.progress.Activity;
import dev.lifeboat.gui.progress.Outcome;
import dev.lifeboat.gui.progress.ProgressPage;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javafx.scene.Node;
import javafx.scene.control.CheckBox;
import javafx.scene.control.TextField;

/** A logical backup of a server as it is now: the thing to take before mending it. */
final class BackUpPage implements Page {
    private static final Pattern SEPARATOR = Pattern.compile("\\s*,\\s*");

    private final Workspace workspace;
    private final Connection repository;
    private final ServerChooser server;
    private final TextField schemas = Ui.field("schemas", "All of them");
    private final TextField recipients = Ui.field("recipients", "Nobody: it is stored without encryption");
    private final CheckBox inTheClear = new CheckBox("Store without encryption, even beside encrypted backups");
    private final Node view;

    BackUpPage(Workspace workspace, Connection repository) {
        this.workspace = workspace;
        this.repository = repository;
        server = new ServerChooser(workspace);
        recipients.setText(workspace.connections().inProfilesOf(repository, Setting.RECIPIENTS).stream()
                .map(Recipient::toString)
                .collect(Collectors.joining(", ")));
        inTheClear.setId("no-encrypt");
        inTheClear.disableProperty().bind(recipients.textProperty().isNotEmpty());
        Banner complaint = new Banner("complaint");
        Node form = Ui.stack(
                Ui.muted("A logical backup from one snapshot, to %s. The server stays in use."
                        .formatted(repository.address())),
                server.view(),
                Form.row("Schemas", schemas, "With commas between them."),
                Form.row("Encrypt for", recipients, "Public keys (age1…), with commas between them."),
                Form.row("", inTheClear, ""));
        view = Ui.page(
                "Back up to " + repository.name(),
                Ui.stack(Ui.grow(Ui.scrolling(form)), complaint),
                Ui.back("Cancel", workspace.navigator()::back),
                Ui.spacer(),
                Ui.primary("start", "Back _up", () -> complaint.guard(this::start)));
    }

    @Override
    public Node view() {
        return view;
    }

    @Override
    public void shown() {
        server.focus();
    }

    private void start() {
        Connection source = server.chosen();
        Selection selection = Selection.of(listed(schemas), List.of(), List.of());
        List<Recipient> keys = listed(recipients).stream().map(Recipient::new).toList();
        boolean noEncrypt = inTheClear.isSelected();
        ProgressPage.start(
                workspace,
                Activity.of(
                        "Backup of " + source.name(),
                        job -> run(
                                source,
                                selection,
                                repository
                                        .repository(job)
                                        .withRecipients(keys)
                                        .with(RepositorySettings.Consent.NO_ENCRYPT, noEncrypt),
                                job)));
    }

    private Outcome run(Connection source, Selection selection, RepositorySettings settings, Job job) {
        DumpOptions dump = new DumpOptions(
                selection, DumpOptions.defaultThreads(), selection.isEverything(), DumpOptions.DEFAULT_LOCK_WAIT, null);
        Backup.Result saved = Backup.run(new Backup.Options(settings, source.server(job), null, null, dump), job);
        return new Outcome(
                "Saved %s.".formatted(saved.name()),
                "%s and %s, %s stored."
                        .formatted(
                                Units.count(saved.tables(), "table"),
                                Units.count(saved.rows(), "row"),
                                Units.size(saved.storedBytes())));
    }

    private static List<String> listed(TextField field) {
        return Form.typed(field).stream().flatMap(SEPARATOR::splitAsStream).toList();
    }
}
