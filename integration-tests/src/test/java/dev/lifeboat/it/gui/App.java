package dev.lifeboat.it.gui;

import static org.awaitility.Awaitility.await;

import dev.lifeboat.gui.MainWindow;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.Minio;
import dev.lifeboat.it.fixture.Repo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeoutException;
import java.util.function.Predicate;
import java.util.stream.Stream;
import javafx.scene.Node;
import javafx.scene.Parent;
import javafx.scene.control.CheckBox;
import javafx.scene.control.Labeled;
import javafx.scene.control.TextInputControl;
import javafx.scene.input.KeyCode;
import javafx.stage.Stage;
import javafx.stage.WindowEvent;
import org.awaitility.core.ConditionTimeoutException;
import org.testfx.api.FxRobot;
import org.testfx.api.FxToolkit;
import org.testfx.util.WaitForAsyncUtils;

/** The app in a real window, worked with the mouse and the keyboard. Every step waits for its control to appear. */
final class App implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(90);

    private final FxRobot robot = new FxRobot();
    private final Stage stage;

    App(Path config) throws TimeoutException {
        System.setProperty("testfx.robot.write_sleep", "1");
        FxToolkit.registerPrimaryStage();
        stage = onUiThread(() -> {
            Stage window = new Stage();
            window.setX(0);
            window.setY(0);
            Map<String, String> environment = Map.of(
                    "HOME", config.getParent().toString(),
                    "LIFEBOAT_CONFIG", config.toString(),
                    "SECRET_KEY", Minio.SECRET_KEY);
            new MainWindow(window, config, environment);
            return window;
        });
        robot.targetWindow(stage);
    }

    /** Opens with this repository, named {@code nightly}, and this server, named {@code production}. */
    static App with(Path folder, Repo repo, Database server, String user) throws IOException, TimeoutException {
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
                [repositories.nightly]
                location = "%s"
                """.formatted(server.port(), user, repo.location());
        return new App(Files.writeString(
                folder.resolve("lifeboat.toml"), config + (repo.environment().isEmpty() ? "" : s3)));
    }

    Stage stage() {
        return stage;
    }

    App click(String id) {
        return click(usable(id));
    }

    App clickText(String text) {
        return click(find("the text " + text, node -> node instanceof Labeled label && text.equals(label.getText())));
    }

    App tick(String name) {
        return click(find("a box for " + name, node -> node instanceof CheckBox box && name.equals(box.getText())));
    }

    /** Replaces the field's text. */
    App type(String id, Object text) {
        click(id);
        robot.push(KeyCode.SHORTCUT, KeyCode.A).push(KeyCode.DELETE).write(text.toString());
        return this;
    }

    App write(String text) {
        robot.write(text);
        return this;
    }

    App press(KeyCode... together) {
        robot.push(together);
        return this;
    }

    /** What the node says, once it is in view. */
    String text(String id) {
        Node node = visible(id);
        return onUiThread(() -> words(node));
    }

    App waitFor(String id, String text) {
        find(
                id + " saying " + text,
                node -> id.equals(node.getId()) && words(node).contains(text));
        return this;
    }

    boolean isDisabled(String id) {
        return onUiThread(visible(id)::isDisabled);
    }

    Node usable(String id) {
        return find(id + " enabled", node -> id.equals(node.getId()) && !node.isDisabled());
    }

    /** As the window's own close button does. */
    @Override
    public void close() {
        robot.interact(() -> stage.fireEvent(new WindowEvent(stage, WindowEvent.WINDOW_CLOSE_REQUEST)));
        await().atMost(PATIENCE).until(() -> !onUiThread(stage::isShowing));
    }

    static <T> T onUiThread(Callable<T> work) {
        return WaitForAsyncUtils.waitForAsyncFx(PATIENCE.toMillis(), work);
    }

    private App click(Node node) {
        // A node has its place only after a layout pass.
        robot.interact(() -> {
            stage.getScene().getRoot().applyCss();
            stage.getScene().getRoot().layout();
        });
        robot.clickOn(node);
        return this;
    }

    private Node visible(String id) {
        return find(id, node -> id.equals(node.getId()));
    }

    private Node find(String what, Predicate<Node> wanted) {
        Parent root = stage.getScene().getRoot();
        try {
            return await().atMost(PATIENCE)
                    .pollDelay(Duration.ZERO)
                    .until(() -> onUiThread(() -> inView(root).filter(wanted).findFirst()), Optional::isPresent)
                    .orElseThrow();
        } catch (ConditionTimeoutException e) {
            throw new AssertionError("Never saw " + what + ". The window says: " + onUiThread(() -> words(root)), e);
        }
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
        return String.join(
                " ",
                inView(root)
                        .map(node -> node instanceof Labeled label
                                ? label.getText()
                                : node instanceof TextInputControl field ? field.getText() : null)
                        .filter(text -> text != null && !text.isEmpty())
                        .toList());
    }
}
