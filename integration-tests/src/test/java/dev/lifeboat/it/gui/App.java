package dev.lifeboat.it.gui;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.collect.Lists;
import dev.lifeboat.gui.MainWindow;
import dev.lifeboat.gui.common.Focus;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.Minio;
import dev.lifeboat.it.fixture.Repo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javafx.geometry.Bounds;
import javafx.geometry.Point2D;
import javafx.scene.Node;
import javafx.scene.Parent;
import javafx.scene.control.Button;
import javafx.scene.control.CheckBox;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Labeled;
import javafx.scene.control.ListCell;
import javafx.scene.control.ListView;
import javafx.scene.control.TextInputControl;
import javafx.scene.control.Tooltip;
import javafx.scene.control.skin.ComboBoxListViewSkin;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyEvent;
import javafx.scene.input.MouseButton;
import javafx.scene.input.MouseEvent;
import javafx.stage.PopupWindow;
import javafx.stage.Stage;
import javafx.stage.Window;
import javafx.stage.WindowEvent;
import org.awaitility.core.ConditionTimeoutException;
import org.testfx.api.FxRobot;
import org.testfx.api.FxToolkit;
import org.testfx.robot.BaseRobot;
import org.testfx.util.WaitForAsyncUtils;

/** The app in a real window, worked with the mouse and the keyboard. Every step waits for its control to appear. */
public final class App implements AutoCloseable {
    static final KeyCode SHORTCUT = System.getProperty("os.name").startsWith("Mac") ? KeyCode.META : KeyCode.CONTROL;

    private static final Duration PATIENCE = Duration.ofSeconds(90);
    private static final Duration POLL = Duration.ofMillis(30);

    private final FxRobot robot = new FxRobot();
    private final AtomicLong releases = new AtomicLong();
    private final StringBuilder typed = new StringBuilder();
    private final List<Throwable> crashes = new CopyOnWriteArrayList<>();
    private final Stage stage;
    private int clicks;

    /** For the user whose home folder this is, with its {@code lifeboat.toml}. Programs in its {@code bin} come first. */
    public App(Path home) {

        try {
            FxToolkit.registerPrimaryStage();
        } catch (TimeoutException e) {
            throw new IllegalStateException(e);
        }
        stage = onUiThread(() -> {
            Thread.currentThread().setUncaughtExceptionHandler((thread, thrown) -> crashes.add(thrown));
            Stage window = new Stage();
            window.setX(0);
            window.setY(0);
            Map<String, String> environment = Map.of(
                    "HOME", home.toString(),
                    "PATH", home.resolve("bin").toString(),
                    "LIFEBOAT_CONFIG", home.resolve("lifeboat.toml").toString(),
                    "SECRET_KEY", Minio.SECRET_KEY);
            new MainWindow(window, home.resolve("lifeboat.toml"), environment);
            window.getScene().addEventFilter(MouseEvent.MOUSE_RELEASED, event -> releases.incrementAndGet());
            window.getScene().addEventFilter(KeyEvent.KEY_RELEASED, event -> releases.incrementAndGet());
            return window;
        });
        robot.targetWindow(stage);
    }

    /** Saves this repository as {@code nightly} and this server as {@code production}, with {@code more} after them. */
    public static Path configure(Path home, Repo repo, Database server, String user, String more) throws IOException {
        String s3 = """
                s3-endpoint = "%s"
                s3-region = "%s"
                s3-access-key = "%s"
                s3-secret-key-env = "SECRET_KEY"
                """.formatted(repo.environment().get("AWS_ENDPOINT_URL"), Minio.REGION, Minio.ACCESS_KEY);
        String config = """
                [servers.production]
                host = "127.0.0.1"
                port = %d
                user = "%s"
                no-defaults = true
                [repositories.nightly]
                location = "%s"
                """.formatted(server.port(), user, repo.location());
        Files.writeString(
                home.resolve("lifeboat.toml"), config + (repo.environment().isEmpty() ? "" : s3) + more);
        return home;
    }

    public Stage stage() {
        return stage;
    }

    /** How often the mouse has been clicked. */
    int clicks() {
        return clicks;
    }

    /** All that has been typed, with a line for each other key. */
    String typed() {
        return typed.toString();
    }

    public App click(String id) {
        return click(id, node -> id.equals(node.getId()) && !node.isDisabled());
    }

    App clickIn(String container, String id) {
        return click(
                id + " in " + container,
                node -> id.equals(node.getId())
                        && Stream.iterate(node, Objects::nonNull, Node::getParent)
                                .anyMatch(above -> container.equals(above.getId())));
    }

    /** Clicks a label, a cell or a tab whose text starts like this. */
    public App clickText(String text) {
        return click(
                "the text " + text,
                node -> node instanceof Labeled label
                        && String.valueOf(label.getText()).startsWith(text));
    }

    App clickStyled(String... classes) {
        return click(List.of(classes).toString(), node -> node.getStyleClass().containsAll(List.of(classes)));
    }

    public App tick(String name) {
        return click(
                "a box for " + name,
                node -> (node instanceof CheckBox box && name.equals(box.getText()))
                        || (node instanceof CheckBox
                                && node.getParent() instanceof ListCell<?> cell
                                && name.equals(cell.getText())));
    }

    /** Opens a list, and clicks the item. */
    public App choose(String id, String item) {
        ComboBox<?> list = (ComboBox<?>) usable(id);
        click(id);
        ListView<?> popup = (ListView<?>) ((ComboBoxListViewSkin<?>) list.getSkin()).getPopupContent();
        until("the list " + id + " open", list::isShowing);
        robot.interact(() -> popup.scrollTo(
                list.getItems().stream().map(String::valueOf).toList().indexOf(item)));
        click(
                "the item " + item,
                node -> node instanceof ListCell<?> cell
                        && popup.equals(cell.getListView())
                        && item.equals(cell.getText()));
        until("the list " + id + " closed", () -> !list.isShowing());
        return this;
    }

    /** As the second click of a double click, whose first went to the page before. */
    App secondClick(String id) {
        Node node = usable(id);
        robot.interact(() -> Stream.of(MouseEvent.MOUSE_PRESSED, MouseEvent.MOUSE_RELEASED)
                .forEach(type -> node.fireEvent(new MouseEvent(
                        type,
                        0,
                        0,
                        0,
                        0,
                        MouseButton.PRIMARY,
                        2,
                        false,
                        false,
                        false,
                        false,
                        true,
                        false,
                        false,
                        false,
                        false,
                        true,
                        null))));
        return this;
    }

    /** Drags across a node, between two fractions of its width. */
    App drag(String id, double from, double to) {
        Node node = usable(id);
        Bounds bounds = onUiThread(() -> node.localToScreen(node.getLayoutBounds()));
        robot.drag(bounds.getMinX() + from * bounds.getWidth(), bounds.getMaxY() - 10)
                .dropTo(bounds.getMinX() + to * bounds.getWidth(), bounds.getMaxY() - 10);
        return this;
    }

    /** Replaces the field's text. */
    public App type(String id, Object value) {
        String text = value.toString();
        TextInputControl field = (TextInputControl) usable(id);
        // A new field can have the focus before its first frame, but only its skin handles keys.
        until(id + " drawn", () -> field.getSkin() != null);
        if (!onUiThread(field::isFocused)) {
            click(id);
        }
        if (!onUiThread(field::getText).isEmpty()) {
            press(SHORTCUT, KeyCode.A).press(KeyCode.DELETE);
        }
        write(text);
        until(id + " holding " + text, () -> field.getText().equals(text));
        return this;
    }

    App write(String text) {
        typed.append(text);
        BaseRobot keyboard = robot.robotContext().getBaseRobot();
        text.chars()
                .forEach(letter ->
                        keyboard.typeKeyboard(stage.getScene(), KeyCode.UNDEFINED, Character.toString(letter)));
        WaitForAsyncUtils.waitForFxEvents(1);
        return this;
    }

    /** With no wait between pressing and releasing, in which a busy machine would repeat the key. */
    public App press(KeyCode... together) {
        typed.append('\n');
        BaseRobot keyboard = robot.robotContext().getBaseRobot();
        long expected = releases.get() + together.length;
        robot.interact(() -> {
            List.of(together).forEach(keyboard::pressKeyboard);
            Lists.reverse(List.of(together)).forEach(keyboard::releaseKeyboard);
        });
        until("the keys " + List.of(together), () -> releases.get() >= expected);
        return this;
    }

    /** What the node says, once it is in view. */
    String text(String id) {
        Node node = visible(id);
        return onUiThread(() -> {
            node.getScene().getRoot().applyCss();
            node.getScene().getRoot().layout();
            return words(node);
        });
    }

    /** What the node and its neighbours say, up to the enclosing node that also holds {@code other}. */
    String textBetween(String id, String other) {
        Node first = visible(id);
        Node second = visible(other);
        return onUiThread(() -> words(Stream.iterate(first, Node::getParent)
                .filter(ancestor -> inView(ancestor).anyMatch(second::equals))
                .findFirst()
                .orElseThrow()));
    }

    public App waitFor(String id, String text) {
        find(
                id + " saying " + text,
                node -> id.equals(node.getId()) && words(node).contains(text));
        return this;
    }

    App waitForFocus(String id) {
        find(id + " with the focus", node -> id.equals(node.getId()) && node.isFocused());
        return this;
    }

    boolean isDisabled(String id) {
        return onUiThread(visible(id)::isDisabled);
    }

    long count(String... classes) {
        return onUiThread(() -> everything()
                .filter(node -> node.getStyleClass().containsAll(List.of(classes)))
                .count());
    }

    public Node usable(String id) {
        return find(id + " enabled", node -> id.equals(node.getId()) && !node.isDisabled());
    }

    /** As the window's own close button does. */
    App askToClose() {
        robot.interact(() -> stage.fireEvent(new WindowEvent(stage, WindowEvent.WINDOW_CLOSE_REQUEST)));
        return this;
    }

    /** Stops whatever runs. Fails if anything was thrown on the UI thread. */
    @Override
    public void close() {
        if (onUiThread(stage::isShowing)) {
            askToClose();
            robot.interact(() -> Optional.ofNullable((Button) stage.getScene().lookup("#stop-and-close"))
                    .ifPresent(Button::fire));
            until("the window closed", () -> !stage.isShowing());
        }
        assertThat(crashes).isEmpty();
    }

    public static <T> T onUiThread(Callable<T> work) {
        return WaitForAsyncUtils.waitForAsyncFx(PATIENCE.toMillis(), work);
    }

    void until(String what, Callable<Boolean> condition) {
        try {
            await().dontCatchUncaughtExceptions()
                    .atMost(PATIENCE)
                    .pollDelay(Duration.ZERO)
                    .pollInterval(POLL)
                    .until(() -> !crashes.isEmpty() || onUiThread(condition));
        } catch (ConditionTimeoutException e) {
            throw new AssertionError(
                    "Never saw " + what + ". The window says: "
                            + onUiThread(() -> words(stage.getScene().getRoot())),
                    e);
        }
        if (!crashes.isEmpty()) {
            throw new AssertionError("Thrown on the UI thread", crashes.get(0));
        }
    }

    /** A page may still be moving, so the pointer follows the node until it is over it. */
    private App click(String what, Predicate<Node> wanted) {
        BaseRobot mouse = robot.robotContext().getBaseRobot();
        AtomicReference<Node> target = new AtomicReference<>();
        until("the pointer over " + what, () -> {
            Node node = everything().filter(wanted).findFirst().orElse(null);
            if (node == null) {
                return false;
            }
            node.getScene().getRoot().layout();
            Focus.reveal(node);
            Bounds bounds = node.localToScreen(node.getLayoutBounds());
            // The layout may have removed a table's cell, or given it another row.
            if (bounds == null || !wanted.test(node)) {
                return false;
            }
            Point2D middle = new Point2D(Math.floor(bounds.getCenterX()), Math.floor(bounds.getCenterY()));
            boolean there = mouse.retrieveMouse().distance(middle) < 2;
            if (!there || !node.isHover()) {
                mouse.moveMouse(there && mouse.retrieveMouse().equals(middle) ? middle.add(1, 0) : middle);
            }
            target.set(node);
            return there && node.isHover();
        });
        boolean inPopup = onUiThread(() -> !stage.getScene().equals(target.get().getScene()));
        long before = releases.get();
        mouse.pressMouse(MouseButton.PRIMARY);
        mouse.releaseMouse(MouseButton.PRIMARY);
        until("the click on " + what, () -> inPopup || releases.get() > before);
        clicks++;
        return this;
    }

    private Node visible(String id) {
        return find(id, node -> id.equals(node.getId()));
    }

    private Node find(String what, Predicate<Node> wanted) {
        AtomicReference<Node> found = new AtomicReference<>();
        until(what, () -> {
            everything().filter(wanted).findFirst().ifPresent(found::set);
            return found.get() != null;
        });
        return found.get();
    }

    /** Of the window and its open lists. */
    private Stream<Node> everything() {
        return Window.getWindows().stream()
                .filter(window ->
                        window.equals(stage) || (window instanceof PopupWindow && !(window instanceof Tooltip)))
                .flatMap(window -> inView(window.getScene().getRoot()));
    }

    private static Stream<Node> inView(Node node) {
        if (!node.isVisible()) {
            return Stream.of();
        }
        return node instanceof Parent parent
                ? Stream.concat(
                        Stream.of(node),
                        parent.getChildrenUnmodifiable().stream().flatMap(App::inView))
                : Stream.of(node);
    }

    private static String words(Node root) {
        return inView(root)
                .map(node -> node instanceof Labeled label
                        ? label.getText()
                        : node instanceof TextInputControl field ? field.getText() : null)
                .filter(text -> text != null && !text.isEmpty())
                .collect(Collectors.joining(" "));
    }
}
