package dev.lifeboat.gui.connections;

import dev.lifeboat.core.config.Setting;
import dev.lifeboat.core.config.Settings;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.storage.Location;
import dev.lifeboat.core.storage.StorageSettings;
import dev.lifeboat.gui.common.Form;
import dev.lifeboat.gui.common.Ui;
import javafx.beans.value.ObservableValue;
import javafx.scene.Node;
import javafx.scene.control.TextField;

final class RepositoryFields implements ConnectionFields {
    private final Settings original;
    private final TextField location = Ui.field("location", "");
    private final TextField endpoint = Ui.field("endpoint", "Amazon S3");
    private final TextField region = Ui.field("region", "As your AWS settings say");
    private final TextField accessKey = Ui.field("access-key", "As your AWS settings say");
    private final SecretField secretKey;
    private final ObservableValue<Boolean> isS3 =
            location.textProperty().map(text -> text.strip().regionMatches(true, 0, "s3://", 0, 5));

    RepositoryFields(Settings original) {
        this.original = original;
        secretKey = new SecretField(original.get(Setting.S3_SECRET_KEY));
        location.setText(original.get(Setting.LOCATION).map(Location::toString).orElse(""));
        endpoint.setText(original.get(Setting.S3_ENDPOINT).orElse(""));
        region.setText(original.get(Setting.S3_REGION).orElse(""));
        accessKey.setText(original.get(Setting.S3_ACCESS_KEY).orElse(""));
    }

    @Override
    public Node view() {
        return Ui.stack(
                Form.row(
                        "Location",
                        location,
                        "A folder, s3://bucket/prefix or gs://bucket/prefix: what your backup job gives to -r.",
                        Form.chooseFolder(location)),
                Ui.shownWhen(
                        isS3,
                        Ui.stack(
                                Form.row("Endpoint", endpoint, "For MinIO and other services that speak S3."),
                                Form.row("Region", region, ""),
                                Form.row("Access key", accessKey, ""),
                                secretKey.row("Secret key"))));
    }

    @Override
    public Settings settings() {
        Settings settings = original.with(
                Setting.LOCATION,
                Form.typed(location)
                        .map(Form::expandHome)
                        .map(Location::parse)
                        .orElseThrow(() -> Failure.usage("The location is empty.", "Say where the backups are.")));
        if (!isS3.getValue()) {
            return settings;
        }
        Form.typed(endpoint).ifPresent(StorageSettings::parseEndpoint);
        return settings.with(Setting.S3_ENDPOINT, Form.typed(endpoint).orElse(null))
                .with(Setting.S3_REGION, Form.typed(region).orElse(null))
                .with(Setting.S3_ACCESS_KEY, Form.typed(accessKey).orElse(null))
                .with(Setting.S3_SECRET_KEY, secretKey.value().orElse(null));
    }
}
