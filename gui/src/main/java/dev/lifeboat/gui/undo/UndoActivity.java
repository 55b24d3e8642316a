package dev.lifeboat.gui.undo;

import dev.lifeboat.core.config.Group;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.operations.Undo;
import dev.lifeboat.core.repository.Layout;
import dev.lifeboat.gui.common.OptionWords;
import dev.lifeboat.gui.common.Page;
import dev.lifeboat.gui.common.Remarks;
import dev.lifeboat.gui.connections.Connection;
import dev.lifeboat.gui.connections.Connections;
import dev.lifeboat.gui.connections.Parties;
import dev.lifeboat.gui.connections.Workspace;
import dev.lifeboat.gui.progress.Activity;
import dev.lifeboat.gui.progress.Outcome;
import dev.lifeboat.gui.state.JobEntry;
import dev.lifeboat.gui.state.Recipe;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * The undoing of some transactions on a server. Running it again does whatever is left.
 *
 * @param subject the transactions in a few words
 * @param otherServer whether the user has said that this server took over the data of the one that logged them
 */
public record UndoActivity(
        String repository,
        Optional<String> series,
        List<String> transactions,
        String subject,
        String server,
        boolean otherServer)
        implements Activity {
    static final int ROWS_LISTED = 500;

    @Override
    public String title() {
        return "Undo of %s on %s".formatted(subject, server);
    }

    @Override
    public Parties parties() {
        return Parties.of(repository, server);
    }

    @Override
    public Outcome run(Connections connections, Job job) {
        Remarks remarks = new Remarks(job);
        UndoSummary done = undo(connections, true, remarks);
        return new Outcome(
                done.changesAnything()
                        ? "Undone: %s on %s.".formatted(done.effect(true), server)
                        : "No row was changed on %s.".formatted(server),
                remarks.notes().stream().map(OptionWords::ofNote).collect(Collectors.joining("\n")));
    }

    @Override
    public Optional<Recipe> recipe() {
        return Optional.of(Recipe.of(Recipe.Kind.UNDO, this));
    }

    @Override
    public Remains remains(Connections connections, Failure failure, Optional<String> journal, boolean resumed) {
        return new Remains(
                resumed || (failure.kind() != Failure.Kind.REFUSED && failure.kind() != Failure.Kind.USAGE), "");
    }

    @Override
    public Page followUp(Workspace workspace, JobEntry entry) {
        workspace.connections().choose(Group.SERVERS, server);
        return new UndoPage(workspace, this, Optional.of(entry));
    }

    /** What the user said of one server does not hold for another. */
    UndoActivity on(String chosen) {
        return new UndoActivity(
                repository, series, transactions, subject, chosen, otherServer && chosen.equals(server));
    }

    UndoActivity takenOver() {
        return new UndoActivity(repository, series, transactions, subject, server, true);
    }

    UndoSummary undo(Connections connections, boolean apply, Remarks remarks) {
        Job job = remarks.job();
        Connection source = connections.repository(repository);
        Undo.Result result = Undo.run(
                new Undo.Options(
                        source.repository(job),
                        connections.server(server).server(job),
                        transactions,
                        Layout.LATEST,
                        series,
                        source.privateServer(),
                        Optional.empty(),
                        apply,
                        ROWS_LISTED,
                        otherServer),
                job);
        // How it is worked out does not bear on the result.
        remarks.forget(result.privateServer().describe());
        return new UndoSummary(result.report());
    }
}
