package dev.lifeboat.gui.restore;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.load.RestoreOptions;
import dev.lifeboat.core.load.plan.RestorePlan;
import dev.lifeboat.gui.connections.Connection;
import dev.lifeboat.gui.state.StateFolder;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * What the plan, and the user's answer to it, add to a request.
 *
 * @param approved the objects that may be replaced, each with its kind
 */
record Mode(boolean overwrite, boolean resume, Set<String> approved) {
    /** Allows replacing exactly what this plan lists. */
    static Mode approving(Preview preview) {
        Set<String> replaced =
                preview.replaced().stream().map(Mode::key).collect(Collectors.toCollection(TreeSet::new));
        boolean overwrite = !replaced.isEmpty();
        preview.unforeseenIn().forEach(schema -> replaced.add(codeOf(schema)));
        return new Mode(overwrite, preview.plan().resuming(), replaced);
    }

    Mode resuming() {
        return new Mode(overwrite, true, approved);
    }

    /** The target may have changed between showing the plan and starting. */
    void check(RestorePlan plan) {
        if (resume && !plan.resuming()) {
            throw Failure.refused(
                    Failure.Subject.SERVER,
                    "The server has nothing of this restore to carry on from. Nothing was changed.",
                    "Ask for the restore again.");
        }
        // Without leave to overwrite, the core refuses in its own words, unless it finds that leave in a journal.
        boolean wouldReplace = overwrite || plan.refusals().isEmpty();
        plan.objects(RestorePlan.Action.REPLACE).stream()
                .filter(item -> wouldReplace && !allows(item))
                .findFirst()
                .ifPresent(item -> {
                    throw Failure.refused(
                            Failure.Subject.SERVER,
                            "The %s has appeared since you saw the plan. Nothing was changed.".formatted(key(item)),
                            "Ask for the restore again to see a new plan.");
                });
    }

    RestoreOptions.Builder options(Connection server) {
        return RestoreOptions.builder()
                .existing(overwrite ? RestoreOptions.Existing.OVERWRITE : RestoreOptions.Existing.REFUSE)
                .resume(resume)
                .stateFolder(StateFolder.root(server.environment()));
    }

    List<String> arguments() {
        List<String> words = new ArrayList<>();
        if (overwrite) {
            words.add("--overwrite");
        }
        if (resume) {
            words.add("--resume");
        }
        return words;
    }

    private boolean allows(RestorePlan.Item item) {
        return approved.contains(key(item))
                || (item.kind() != RestorePlan.Kind.TABLE
                        && ObjectName.parse(item.name())
                                .filter(name -> approved.contains(codeOf(name.schema())))
                                .isPresent());
    }

    private static String key(RestorePlan.Item item) {
        return item.kind().noun() + " " + item.name();
    }

    private static String codeOf(String schema) {
        return "stored code in " + schema;
    }
}
