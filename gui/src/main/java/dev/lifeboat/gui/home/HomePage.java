package dev.lifeboat.gui.home;

import static java.util.Objects.requireNonNull;

import dev.lifeboat.core.config.Group;
import dev.lifeboat.gui.common.Banner;
import dev.lifeboat.gui.common.Page;
import dev.lifeboat.gui.common.Query;
import dev.lifeboat.gui.common.Section;
import dev.lifeboat.gui.common.Tone;
import dev.lifeboat.gui.common.Ui;
import dev.lifeboat.gui.common.Words;
import dev.lifeboat.gui.connections.Parties;
import dev.lifeboat.gui.connections.Trouble;
import dev.lifeboat.gui.connections.Workspace;
import dev.lifeboat.gui.state.JobEntry;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javafx.beans.binding.Bindings;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.ScrollPane;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;

/** Am I safe? One answer, and a card for each series of each repository. */
public final class HomePage implements Page {
    private static final int CARD_WIDTH = 380;

    private static final int MOST_CARDS = 24;

    private final Workspace workspace;
    private final Banner overall = Ui.styled(new Banner("overall"), "lead");
    private final Banner unfinished = new Banner("unfinished");
    private final VBox troubles = Ui.stack();
    private final CardGrid cards = new CardGrid(CARD_WIDTH);
    private final Button more = Ui.button("more-series", "", this::showMore);
    private final Map<String, Query> queries = new LinkedHashMap<>();
    private final Map<String, List<Series>> answers = new HashMap<>();
    private final Map<String, Node> failures = new LinkedHashMap<>();
    private final HBox ways;
    private final Node view;
    private int shown = MOST_CARDS;

    public HomePage(Workspace workspace) {
        this.workspace = workspace;
        workspace.connections().names(Group.REPOSITORIES).forEach(name -> queries.put(name, workspace.query()));
        ways = WaysBack.of(workspace.navigator());
        ScrollPane body = Ui.scrolling(Ui.stack(
                overall,
                unfinished,
                Ui.shownWhen(Bindings.isNotEmpty(troubles.getChildren()), troubles),
                cards,
                Ui.shownWhen(more.textProperty().isNotEmpty(), more)));
        view = Ui.withId(
                "home",
                Ui.page(
                        Ui.header("Am I safe?", Ui.refresh(this::refresh)),
                        Ui.stack(body, Ui.heading("If something has gone wrong"), ways)));
        refresh();
    }

    @Override
    public Node view() {
        return view;
    }

    @Override
    public Node focus() {
        return ways.getChildren().get(0);
    }

    @Override
    public void refresh() {
        List<JobEntry> jobs = workspace.history().unfinished();
        unfinished.clear();
        if (!jobs.isEmpty()) {
            unfinished.show(
                    Tone.CAUTION,
                    "Unfinished: "
                            + Words.some(jobs.stream().map(JobEntry::title).toList()),
                    "",
                    Ui.button(
                            "see-unfinished",
                            "Resume or discard…",
                            () -> workspace.navigator().show(Section.HISTORY)));
        }
        queries.keySet().forEach(this::read);
    }

    @Override
    public void closed() {
        queries.values().forEach(Query::drop);
    }

    private void read(String repository) {
        answers.remove(repository);
        failures.remove(repository);
        requireNonNull(queries.get(repository))
                .ask(
                        job -> Series.read(workspace.connections(), repository, job),
                        series -> {
                            answers.put(repository, series);
                            draw();
                        },
                        failure -> {
                            Node trouble = Trouble.of(workspace, failure, Parties.ofRepository(repository), () -> {
                                focus().requestFocus();
                                read(repository);
                            });
                            failures.put(repository, trouble);
                            draw();
                        });
        draw();
    }

    private void draw() {
        troubles.getChildren().retainAll(failures.values());
        failures.values().stream().filter(node -> node.getParent() == null).forEach(troubles.getChildren()::add);
        List<Map.Entry<String, Series>> all = queries.keySet().stream()
                .flatMap(name -> answers.getOrDefault(name, List.of()).stream().map(series -> Map.entry(name, series)))
                .sorted(Comparator.comparing((Map.Entry<String, Series> each) ->
                                each.getValue().health().tone())
                        .reversed())
                .toList();
        if (answers.isEmpty() && failures.isEmpty()) {
            overall.show(Tone.INFO, "Looking at the backups…", "");
        } else {
            Health health = Health.overall(
                    all.stream().map(each -> each.getValue().health()).toList(), queries.size() - answers.size());
            overall.show(health.tone(), health.verdict(), health.reason());
        }
        cards.show(all.stream()
                .limit(shown)
                .map(each -> card(each.getKey(), each.getValue()))
                .toList());
        more.setText(all.size() > shown ? "Show more of the %d series".formatted(all.size()) : "");
    }

    private Node card(String repository, Series series) {
        return SeriesCard.of(
                workspace,
                workspace.connections().nameOf(repository, series.line().repository()),
                series);
    }

    private void showMore() {
        shown += MOST_CARDS;
        draw();
    }
}
