package dev.lifeboat.core.physical;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.lifeboat.core.io.PrivateFolder;
import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.xbstream.StreamContents;
import dev.lifeboat.core.xbstream.TablePaths;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.io.FilenameUtils;

/** Fetches and prepares the backups of a chain, and holds the result against the tables that they had. */
public final class ChainPreparer {
    private final ChainPlan plan;
    private final Job job;
    private final Map<String, Event.Omission> lost = new LinkedHashMap<>();

    public ChainPreparer(ChainPlan plan, Job job) {
        this.plan = plan;
        this.job = job;
    }

    /** Makes a data directory inside {@code work}, and says where. */
    public Path prepare(Path work) throws IOException {
        Path base = work.resolve("base");
        List<StoredStream> chain = plan.chain();
        StreamContents last = fetch(chain.get(0), base);
        prepare(0, base, Optional.empty());
        for (int i = 1; i < chain.size(); i++) {
            try (PrivateFolder increment = PrivateFolder.in(work)) {
                last = fetch(chain.get(i), increment.path());
                prepare(i, base, Optional.of(increment.path()));
            }
        }
        detachFromSource(base);
        Descriptions.omissions(chain.get(chain.size() - 1).name(), last, absent(last, base))
                .forEach(omission -> lost.put(omission.object(), omission));
        plan.omissions().forEach(known -> lost.remove(known.object()));
        return base;
    }

    /** What did not come back, apart from what the backups had named themselves. */
    public List<Event.Omission> lost() {
        return List.copyOf(lost.values());
    }

    private StreamContents fetch(StoredStream link, Path folder) throws IOException {
        job.phase("Fetching " + link.name(), link.size());
        StreamContents contents = link.extract(Set.of(), folder, job).contents();
        removeLinks(folder);
        return contents;
    }

    private void prepare(int link, Path base, Optional<Path> increment) {
        job.phase("Preparing " + plan.chain().get(link).name(), 0);
        plan.method().prepare(base, increment, link == plan.chain().size() - 1, plan.prepareOptions(), job);
    }

    /** The tables of which the last backup has a file that the prepared directory has not. */
    private static Map<String, String> absent(StreamContents last, Path base) {
        Set<String> files = last.preparedFiles();
        Set<String> defined = last.ddl().tables();
        Map<String, String> reasons = new HashMap<>();
        for (String file : files) {
            String stem = FilenameUtils.removeExtension(file);
            // These say that the tablespace was renamed or dropped after it had been copied.
            boolean moved = files.contains(stem + ".ren") || files.contains(stem + ".del");
            TablePaths.table(file)
                    .filter(table -> defined.isEmpty() || defined.contains(table))
                    .filter(table -> !moved && !Files.exists(base.resolve(file)))
                    .ifPresent(table -> reasons.put(table, "preparing the backup did not leave " + file));
        }
        return reasons;
    }

    /** Nothing in the directory may lead a server on the source's host to the source's files. */
    private static void detachFromSource(Path base) throws IOException {
        removeLinks(base);
        // Preparing has applied it.
        Files.deleteIfExists(base.resolve("xtrabackup_logfile"));
        // MySQL 8's backup has the index of the binary logs. A server would purge the files that it names.
        for (Path index : find(base, 1, ".index")) {
            List<String> names = Files.readAllLines(index, ISO_8859_1).stream()
                    .map(line -> "./" + line.substring(line.lastIndexOf('/') + 1))
                    .toList();
            Files.write(index, names, ISO_8859_1, StandardOpenOption.TRUNCATE_EXISTING, StandardOpenOption.SYNC);
        }
    }

    /**
     * A table with a DATA DIRECTORY comes with a link to where its file was. On the source's host, that is the live file,
     * which neither the prepare nor the restored server may open. Without the link they use the copy.
     */
    private static void removeLinks(Path folder) throws IOException {
        for (Path link : find(folder, 2, ".isl")) {
            Files.delete(link);
        }
    }

    private static List<Path> find(Path folder, int depth, String suffix) throws IOException {
        try (Stream<Path> files = Files.find(
                folder,
                depth,
                (file, attributes) ->
                        attributes.isRegularFile() && file.toString().endsWith(suffix))) {
            return files.toList();
        }
    }
}
