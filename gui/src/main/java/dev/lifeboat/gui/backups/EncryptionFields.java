package dev.lifeboat.gui.backups;

import dev.lifeboat.core.config.Setting;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.repository.Recipient;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.gui.common.Form;
import dev.lifeboat.gui.common.Query;
import dev.lifeboat.gui.common.Refusals;
import dev.lifeboat.gui.common.Ui;
import dev.lifeboat.gui.connections.Workspace;
import dev.lifeboat.gui.progress.Activity;
import dev.lifeboat.gui.progress.ProgressPage;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javafx.scene.Node;
import javafx.scene.control.CheckBox;
import javafx.scene.control.TextField;

/** For whom a job encrypts what it writes to a repository. It starts with the recipients of the repository's profiles. */
public final class EncryptionFields {
    private static final Pattern SEPARATOR = Pattern.compile("\\s*,\\s*");

    private final Workspace workspace;
    private final String repository;
    private final TextField recipients = Ui.field("recipients", "Nobody: it is stored without encryption");
    private final CheckBox inTheClear =
            Ui.withId("no-encrypt", new CheckBox("Store without encryption, even beside encrypted backups"));

    public EncryptionFields(Workspace workspace, String repository) {
        this.workspace = workspace;
        this.repository = repository;
        recipients.setText(workspace.connections().repository(repository).settings().list(Setting.RECIPIENTS).stream()
                .map(Recipient::toString)
                .collect(Collectors.joining(", ")));
        inTheClear.disableProperty().bind(recipients.textProperty().isNotEmpty());
    }

    public Node view(Refusals refusals) {
        return refusals.under(
                Ui.stack(
                        Form.row("Encrypt for", recipients, "Public keys (age1…), with commas between them."),
                        Form.row("", inTheClear, "")),
                recipients,
                Option.RECIPIENT,
                Option.NO_ENCRYPT);
    }

    /** The repository's settings, with what the fields say now. */
    public Function<Job, RepositorySettings> storage() {
        List<Recipient> keys = Form.typed(recipients).stream()
                .flatMap(SEPARATOR::splitAsStream)
                .map(Recipient::new)
                .toList();
        boolean noEncrypt = inTheClear.isSelected() && keys.isEmpty();
        return job -> workspace
                .connections()
                .repository(repository)
                .repository(job)
                .withRecipients(keys)
                .with(RepositorySettings.Consent.NO_ENCRYPT, noEncrypt);
    }

    /** Asks the repository first, so that its refusal to mix encrypted objects with others stands by the keys. */
    public void start(Activity activity, Query check, Consumer<Failure> refused) {
        Function<Job, RepositorySettings> storage = storage();
        check.ask(
                job -> {
                    try (Repository open = Repository.open(storage.apply(job), job)) {
                        open.requireEncryptionAsBefore();
                    }
                    return activity;
                },
                ready -> ProgressPage.start(workspace, ready),
                refused);
    }
}
