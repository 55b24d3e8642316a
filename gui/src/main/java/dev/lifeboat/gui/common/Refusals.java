package dev.lifeboat.gui.common;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Option;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import javafx.beans.binding.Bindings;
import javafx.scene.Node;
import javafx.scene.control.Control;
import javafx.scene.layout.VBox;

/** Shows a form's refusals, each under the control that can lift it. */
public final class Refusals {
    /** The one thing to do about a refusal, as a button. */
    public record Remedy(String title, Runnable action) {}

    private record Slot(VBox place, Control control, Function<Failure, Node> notice) {}

    private final BiFunction<Failure, Runnable, Node> trouble;
    private final Map<Option, Slot> slots = new EnumMap<>(Option.class);
    private final VBox general = place();
    private final VBox ofServer = place();
    private final List<VBox> places = new ArrayList<>(List.of(general, ofServer));

    /** @param trouble shows a failure that no control causes, with the way to try again */
    public Refusals(BiFunction<Failure, Runnable, Node> trouble) {
        this.trouble = trouble;
    }

    /** Where the refusals go that belong nowhere else. */
    public Node general() {
        return general;
    }

    /** The row that chooses the server, with room for what that server refuses. */
    public Node underServer(Node row) {
        return new VBox(6, row, ofServer);
    }

    /** The row, with room for the refusals that name one of these options. */
    public Node under(Node row, Control control, Option... options) {
        return under(row, control, failure -> new Banner("refusal").show(failure), options);
    }

    /** The same with the form's own advice in the place of the core's. */
    public Node under(Node row, Control control, String advice, Optional<Remedy> remedy, Option... options) {
        Node[] button = remedy.stream()
                .map(only -> Ui.button("remedy", only.title(), () -> {
                    clear();
                    control.requestFocus();
                    only.action().run();
                }))
                .toArray(Node[]::new);
        return under(
                row,
                control,
                failure -> new Banner("refusal").show(Tone.BAD, failure.problem(), advice, button),
                options);
    }

    public void show(Failure failure, Runnable retry) {
        clear();
        Optional<Slot> blamed = OptionWords.named(failure).stream()
                .map(slots::get)
                .filter(slot -> slot != null && Focus.isShown(slot.control()))
                .findFirst();
        boolean server = failure.subject() == Failure.Subject.SERVER && ofServer.getParent() != null;
        VBox place = blamed.map(Slot::place).orElse(server ? ofServer : general);
        place.getChildren()
                .add(blamed.map(slot -> slot.notice().apply(failure)).orElseGet(() -> trouble.apply(failure, retry)));
        blamed.ifPresent(slot -> Focus.offer(slot.control()));
        Focus.reveal(blamed.isPresent() ? place.getParent() : place);
    }

    /** Runs a step that checks the form, and shows its complaint if it has one. */
    public void guard(Runnable step) {
        clear();
        try {
            step.run();
        } catch (Failure failure) {
            show(failure, () -> guard(step));
        }
    }

    public void clear() {
        places.forEach(place -> place.getChildren().clear());
    }

    private Node under(Node row, Control control, Function<Failure, Node> notice, Option... options) {
        Slot slot = new Slot(place(), control, notice);
        places.add(slot.place());
        Stream.of(options).forEach(option -> slots.put(option, slot));
        return new VBox(6, row, slot.place());
    }

    private static VBox place() {
        VBox place = Ui.styled(new VBox(), "refusal-place");
        return Ui.shownWhen(Bindings.isNotEmpty(place.getChildren()), place);
    }
}
