package dev.lifeboat.gui.common;

import atlantafx.base.theme.Styles;
import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import java.util.function.Consumer;
import java.util.function.Function;
import javafx.application.Platform;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.ReadOnlyBooleanProperty;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.beans.property.SimpleStringProperty;
import javafx.beans.property.StringProperty;
import javafx.scene.Node;
import javafx.scene.control.Label;
import org.jspecify.annotations.Nullable;

/** A question whose newest asking alone counts, so that a slow answer never replaces a later one. */
public final class Query {
    private final Background background;
    private final BooleanProperty pending = new SimpleBooleanProperty();
    private final StringProperty phase = new SimpleStringProperty("");
    private @Nullable Job current;
    private int asking;

    public Query(Background background) {
        this.background = background;
    }

    public <T> void ask(Function<Job, T> work, Consumer<T> answer, Consumer<Failure> failed) {
        drop();
        int mine = asking;
        pending.set(true);
        phase.set("");
        current = background.start(event -> follow(mine, event), work, ifStill(mine, answer), ifStill(mine, failed));
    }

    /** Cancels the question, and ignores its answer. */
    public void drop() {
        asking++;
        pending.set(false);
        if (current != null) {
            background.cancel(current);
            current = null;
        }
    }

    public ReadOnlyBooleanProperty pending() {
        return pending;
    }

    /** What to show in the place of the answer meanwhile. */
    public Node waiting(String title) {
        Label step = Ui.muted("");
        step.textProperty().bind(phase);
        return Ui.grow(
                Ui.styled(Ui.stack(Ui.spinner(32), Ui.styled(Ui.text(title), Styles.TITLE_4), step), "empty-state"));
    }

    private void follow(int mine, Event event) {
        if (event instanceof Event.Phase next) {
            Platform.runLater(() -> phase.set(mine == asking ? next.title() : phase.get()));
        }
    }

    private <T> Consumer<T> ifStill(int mine, Consumer<T> receiver) {
        return value -> {
            if (mine == asking) {
                current = null;
                pending.set(false);
                receiver.accept(value);
            }
        };
    }
}
