package dev.lifeboat.core.operations;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.job.Workers;
import dev.lifeboat.core.physical.XbcloudBackups;
import dev.lifeboat.core.repository.Layout;
import dev.lifeboat.core.storage.Keys;
import dev.lifeboat.core.storage.Listing;
import dev.lifeboat.core.storage.ObjectInfo;
import dev.lifeboat.core.transfer.Transfer;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds the repositories at and below a location, one level of folders at a time. */
final class RepositorySearch {
    static final int AT_ONCE = 48;

    private static final int MOST_LEVELS = 6;
    private static final int MOST_FOLDERS = 10_000;

    private static final Set<String> NO_REPOSITORIES =
            Set.of(Layout.EVENTS, Layout.BINLOGS, Layout.BINLOG_INDEX, "lost+found/");

    /** @param problem why a folder could not be listed, which may therefore be a repository */
    record Found(Transfer storage, @Nullable Failure problem) {}

    private final Transfer root;
    private final Map<String, Found> found = new ConcurrentSkipListMap<>();
    private final Queue<String> next = new ConcurrentLinkedQueue<>(List.of(""));

    private RepositorySearch(Transfer root) {
        this.root = root;
    }

    /** In the order of their names, as read-only views of {@code root}. */
    static List<Found> run(Transfer root, Job job) {
        RepositorySearch search = new RepositorySearch(root);
        int folders = 0;
        for (int level = 0; !search.next.isEmpty(); level++) {
            List<String> current = List.copyOf(search.next);
            search.next.clear();
            folders += current.size();
            if (level > MOST_LEVELS || folders > MOST_FOLDERS) {
                job.omit(
                        "%s, such as %s"
                                .formatted(
                                        Units.count(current.size(), "folder"),
                                        root.location().describe(current.get(0))),
                        "not searched for repositories. The search ends after %d levels or %,d folders, so give a longer prefix"
                                .formatted(MOST_LEVELS, MOST_FOLDERS));
                break;
            }
            try (Workers workers = new Workers("search", job)) {
                workers.startEach(current, AT_ONCE, search::visit);
                workers.join();
            }
        }
        return List.copyOf(search.found.values());
    }

    private void visit(String folder) {
        Transfer storage = root.viewOf(folder);
        Listing top;
        try {
            top = storage.listShallow("");
        } catch (Failure failure) {
            if (failure.kind() == Failure.Kind.CANCELLED) {
                throw failure;
            }
            found.put(folder, new Found(storage, failure));
            return;
        }
        Set<String> objects = top.objects().stream().map(ObjectInfo::key).collect(Collectors.toSet());
        if (!folder.isEmpty() && (objects.contains(Layout.STARTED) || XbcloudBackups.hasFrames(top))) {
            // A backup without a manifest, which may be all that its repository has.
            String parent = folder.substring(0, folder.lastIndexOf('/', folder.length() - 2) + 1);
            found.putIfAbsent(parent, new Found(root.viewOf(parent), null));
            return;
        }
        if (objects.stream().anyMatch(key -> key.endsWith(Layout.MANIFEST_SUFFIX))
                || top.folders().contains(Layout.BINLOGS)) {
            found.put(folder, new Found(storage, null));
        }
        top.folders().stream()
                .filter(child ->
                        !NO_REPOSITORIES.contains(child) && Keys.isValid(child.substring(0, child.length() - 1)))
                .filter(child -> !objects.contains(Layout.manifest(child.substring(0, child.length() - 1))))
                .forEach(child -> next.add(folder + child));
    }
}
