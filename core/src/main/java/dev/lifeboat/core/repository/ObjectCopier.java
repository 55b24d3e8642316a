package dev.lifeboat.core.repository;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.storage.Md5;
import dev.lifeboat.core.storage.ObjectInfo;
import dev.lifeboat.core.storage.Tier;
import dev.lifeboat.core.transfer.Buffer;
import dev.lifeboat.core.transfer.Codec;
import dev.lifeboat.core.transfer.Download;
import dev.lifeboat.core.transfer.Fetch;
import dev.lifeboat.core.transfer.Fetched;
import dev.lifeboat.core.transfer.Transfer;
import dev.lifeboat.core.transfer.Upload;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Moves objects of known digest from one storage to another, through memory, and checks that they arrived. */
public final class ObjectCopier {
    public record Item(String key, long size, Md5 md5, Tier tier) {
        Fetch fetch() {
            return new Fetch(key, size, md5);
        }
    }

    /** {@code alreadyThere} counts the objects that an earlier copy had stored. */
    public record Tally(long copiedObjects, long copiedBytes, long alreadyThere) {}

    private final Transfer source;
    private final Transfer target;
    private final boolean readBack;
    private final Job job;

    public ObjectCopier(Transfer source, Transfer target, boolean readBack, Job job) {
        this.source = source;
        this.target = target;
        this.readBack = readBack;
        this.job = job;
    }

    /**
     * Sends the items that the target lacks or holds in a damaged state.
     *
     * @param subject what they make up, for the progress display
     * @param prefix what all their keys start with
     */
    public Tally copy(String subject, String prefix, List<Item> items) {
        Set<Item> unsound = faults("Checking the earlier copy of " + subject, prefix, items, readBack)
                .keySet();
        List<Item> wanted = items.stream().filter(unsound::contains).toList();
        send(subject, wanted);
        // Sound objects are not read twice, but all of them must still be there.
        requireNone(faults("Reading back " + subject, prefix, wanted, readBack));
        requireNone(faults(subject, prefix, items, false));
        return new Tally(wanted.size(), bytes(wanted), items.size() - wanted.size());
    }

    /** Fails unless the target holds the items. */
    public Tally check(String subject, String prefix, List<Item> items) {
        requireNone(faults("Checking the copy of " + subject, prefix, items, readBack));
        return new Tally(0, 0, items.size());
    }

    private void send(String subject, List<Item> items) {
        job.phase("Copying " + subject, bytes(items));
        try (Download<Item> download = source.download(items, Item::fetch);
                Upload upload = target.upload()) {
            for (Fetched<Item> next = download.next(); next != null; next = download.next()) {
                try (Fetched<Item> fetched = next) {
                    Item item = fetched.item();
                    Buffer original = fetched.bytes();
                    Buffer copy = upload.buffer(item.size());
                    original.writeTo(copy);
                    upload.submit(item.key(), copy, item.tier(), Codec.NONE, stored -> job.advance(stored.size()));
                }
            }
            upload.finish();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** What is wrong with the items in the target, by its listing and, if {@code read}, by their content. */
    private Map<Item, String> faults(String phase, String prefix, List<Item> items, boolean read) {
        Map<String, ObjectInfo> listed =
                target.list(prefix).stream().collect(Collectors.toMap(ObjectInfo::key, object -> object));
        Map<Item, String> faults = new LinkedHashMap<>();
        List<Item> readable = new ArrayList<>();
        for (Item item : items) {
            ObjectInfo object = listed.get(item.key());
            if (object == null || object.size() != item.size()) {
                faults.put(item, object == null ? "is missing" : "has the wrong size");
            } else if (!object.archived()) {
                readable.add(item);
            }
        }
        if (read && !readable.isEmpty()) {
            job.phase(phase, bytes(readable));
            try (Download<Item> download = target.download(readable, Item::fetch)) {
                for (Fetched<Item> next = download.next(); next != null; next = download.next()) {
                    try (Fetched<Item> fetched = next) {
                        fetched.damage().ifPresent(damage -> faults.put(fetched.item(), "does not match its MD5"));
                        job.advance(fetched.item().size());
                    }
                }
            }
        }
        return faults;
    }

    private void requireNone(Map<Item, String> faults) {
        faults.forEach((item, fault) -> {
            throw Failure.damaged(
                    Subject.STORAGE,
                    "The copy is damaged: %s %s.".formatted(target.location().describe(item.key()), fault),
                    "Remove it from %s with `lifeboat delete`, and copy again.".formatted(target.location()));
        });
    }

    private static long bytes(List<Item> items) {
        return items.stream().mapToLong(Item::size).sum();
    }
}
