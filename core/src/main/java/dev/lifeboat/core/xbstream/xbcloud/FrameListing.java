package dev.lifeboat.core.xbstream.xbcloud;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.storage.ObjectInfo;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The objects of one backup, by file and in frame order, and the keys of any {@link NameLock} on its name. */
record FrameListing(String name, SortedMap<String, List<Part>> files, List<String> locks) {
    record Part(FrameKey frame, ObjectInfo object) {}

    /** Names may hold slashes, so a listing can include other backups, such as {@code a/b} in {@code a}. They are left out. */
    static FrameListing of(String name, List<ObjectInfo> objects) {
        SortedMap<String, List<Part>> files = new TreeMap<>();
        List<String> locks = new ArrayList<>();
        Set<String> nested = new HashSet<>();
        for (ObjectInfo object : objects) {
            NameLock.nameLockedBy(object.key()).ifPresent(locked -> {
                if (locked.equals(name)) {
                    locks.add(object.key());
                } else {
                    nested.add(locked.substring(name.length() + 1));
                }
            });
            FrameKey.parse(object.key().substring(name.length() + 1))
                    .ifPresent(frame -> files.computeIfAbsent(frame.path(), path -> new ArrayList<>())
                            .add(new Part(frame, object)));
        }
        files.values()
                .forEach(parts ->
                        parts.sort(Comparator.comparingLong(part -> part.frame().index())));
        files.values().forEach(parts -> foreignFolder(last(parts)).ifPresent(nested::add));
        return new FrameListing(name, files, locks).without(nested);
    }

    /** Leaves out the folders of other backups. One in which a file of this backup ends is this backup's after all. */
    FrameListing without(Set<String> folders) {
        SortedMap<String, List<Part>> rest = new TreeMap<>(files);
        for (String folder : folders) {
            SortedMap<String, List<Part>> inside = rest.subMap(folder + "/", folder + (char) ('/' + 1));
            if (inside.values().stream().noneMatch(FrameListing::hasEnd)) {
                inside.clear();
            }
        }
        return new FrameListing(name, rest, locks);
    }

    static boolean hasEnd(List<Part> parts) {
        return last(parts).object().size()
                == FrameKey.endFrameSize(last(parts).frame().path());
    }

    static Part last(List<Part> parts) {
        return parts.get(parts.size() - 1);
    }

    /** The files that were asked for by their exact paths, or all if none was. */
    FrameListing select(Collection<String> paths) {
        if (paths.isEmpty()) {
            return this;
        }
        SortedMap<String, List<Part>> chosen = new TreeMap<>();
        for (String path : paths) {
            List<Part> parts = files.get(path);
            if (parts == null) {
                throw Failure.usage(
                        "Backup %s has no file %s.".formatted(name, path),
                        "Give the path as it is in the stream, with any suffix such as .zst or .delta.");
            }
            chosen.put(path, parts);
        }
        return new FrameListing(name, chosen, List.of());
    }

    List<Part> parts() {
        return files.values().stream().flatMap(List::stream).toList();
    }

    /** The keys of the frames that {@link FrameKey#sealsBackup}. */
    Set<String> seals() {
        return files.entrySet().stream()
                .filter(file -> FrameKey.sealsBackup(file.getKey()) && hasEnd(file.getValue()))
                .map(file -> last(file.getValue()).object().key())
                .collect(Collectors.toSet());
    }

    String key(FrameKey frame) {
        return name + "/" + frame;
    }

    /** An end frame holds only its path, so its size tells where in the key that path starts. */
    private static Optional<String> foreignFolder(Part last) {
        String path = last.frame().path();
        for (int slash = path.indexOf('/'); slash >= 0; slash = path.indexOf('/', slash + 1)) {
            if (last.object().size() == FrameKey.endFrameSize(path.substring(slash + 1))) {
                return Optional.of(path.substring(0, slash));
            }
        }
        return Optional.empty();
    }
}
