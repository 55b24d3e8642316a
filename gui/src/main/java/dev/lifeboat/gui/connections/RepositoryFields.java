package dev.lifeboat.gui.connections;

import dev.lifeboat.core.config.Setting;
import dev.lifeboat.core.config.Settings;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.storage.Location;
import dev.lifeboat.core.storage.Provider;
import dev.lifeboat.core.storage.ProviderOption;
import dev.lifeboat.core.storage.StorageSettings;
import dev.lifeboat.gui.common.Form;
import dev.lifeboat.gui.common.Ui;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import javafx.scene.Node;
import javafx.scene.control.TextField;
import javafx.scene.layout.VBox;

/** A location, and the options of the provider that it names. */
final class RepositoryFields implements ConnectionFields {
    private final Settings original;
    private final TextField location = Ui.field("location", "");
    private final Map<ProviderOption, TextField> texts = new HashMap<>();
    private final Map<ProviderOption, SecretField> secrets = new HashMap<>();
    private final Map<Provider, List<Node>> rows = new HashMap<>();
    private final VBox shown = Ui.stack();

    RepositoryFields(Settings original) {
        this.original = original;
        location.textProperty().addListener(changed -> showRows());
        location.setText(original.get(Setting.LOCATION).map(Location::toString).orElse(""));
    }

    @Override
    public Node view() {
        String spellings = Provider.spellings().toLowerCase(Locale.ROOT);
        return Ui.stack(
                Form.row(
                        "Location",
                        location,
                        "Where your backup job writes to: a folder, " + spellings + ".",
                        Form.chooseFolder(location)),
                shown);
    }

    @Override
    public Node first() {
        return location;
    }

    @Override
    public Settings settings() {
        Location place = Form.typed(location)
                .map(Form::expandHome)
                .map(Location::parse)
                .orElseThrow(() -> Failure.usage("The location is empty.", "Say where the backups are."));
        Settings settings = original.with(Setting.LOCATION, place);
        for (ProviderOption option : place.cloud().map(Provider::options).orElse(List.of())) {
            settings = withTyped(settings, option);
        }
        return settings;
    }

    private Settings withTyped(Settings settings, ProviderOption option) {
        if (option.type() == ProviderOption.Type.SECRET) {
            SecretField field = Objects.requireNonNull(secrets.get(option));
            return settings.with(Setting.secretOf(option), field.value().orElse(null));
        }
        Optional<String> text = Form.typed(Objects.requireNonNull(texts.get(option)));
        if (option.type() == ProviderOption.Type.ENDPOINT) {
            text.ifPresent(StorageSettings::parseEndpoint);
        }
        return settings.with(Setting.textOf(option), text.orElse(null));
    }

    private void showRows() {
        List<Node> wanted = Provider.of(location.getText().strip())
                .map(provider -> rows.computeIfAbsent(provider, this::rowsOf))
                .orElse(List.of());
        if (!wanted.equals(shown.getChildren())) {
            shown.getChildren().setAll(wanted);
        }
    }

    private List<Node> rowsOf(Provider provider) {
        return provider.options().stream().map(this::row).toList();
    }

    private Node row(ProviderOption option) {
        String id = option.label().toLowerCase(Locale.ROOT).replace(' ', '-');
        if (option.type() == ProviderOption.Type.SECRET) {
            SecretField field = new SecretField(id, original.get(Setting.secretOf(option)));
            secrets.put(option, field);
            return field.row(option.label());
        }
        TextField field = Ui.field(id, option.whenUnset());
        field.setText(original.get(Setting.textOf(option)).orElse(""));
        texts.put(option, field);
        return Form.row(option.label(), field, "");
    }
}
