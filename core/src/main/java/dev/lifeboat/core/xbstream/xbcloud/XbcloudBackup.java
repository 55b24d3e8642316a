package dev.lifeboat.core.xbstream.xbcloud;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.repository.Layout;
import dev.lifeboat.core.storage.Md5;
import dev.lifeboat.core.storage.ObjectInfo;
import dev.lifeboat.core.storage.Provider;
import dev.lifeboat.core.storage.StorageException;
import dev.lifeboat.core.transfer.Download;
import dev.lifeboat.core.transfer.Fetch;
import dev.lifeboat.core.transfer.Fetched;
import dev.lifeboat.core.transfer.Transfer;
import dev.lifeboat.core.xbstream.StreamContents;
import dev.lifeboat.core.xbstream.xbcloud.FrameListing.Part;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** A backup in Percona's layout, whichever program wrote it. Wherever paths are asked for, none means all. */
public final class XbcloudBackup {
    /** Something wrong with a backup. {@code problem} is a sentence that names the object. */
    public record Fault(String key, String problem) {}

    private static final String REMEDY = "Use another backup, or a copy in another repository.";

    /** Both vendors write frames of 10 MiB by default. */
    private static final long USUAL_OBJECT_LIMIT = 32L * Units.MIB;

    private final Transfer transfer;
    private final FrameListing listing;

    private XbcloudBackup(Transfer transfer, FrameListing listing) {
        this.transfer = transfer;
        this.listing = listing;
    }

    /** Lists the objects under the name, and reads none. Empty if none of them is a frame. */
    public static Optional<XbcloudBackup> find(Transfer transfer, String name) {
        return of(transfer, name, transfer.list(name + "/"));
    }

    /** As {@link #find}, for a caller that has listed {@code name/} already. */
    public static Optional<XbcloudBackup> of(Transfer transfer, String name, List<ObjectInfo> objects) {
        FrameListing listing = FrameListing.of(name, objects);
        return listing.files().isEmpty() ? Optional.empty() : Optional.of(new XbcloudBackup(transfer, listing));
    }

    public String name() {
        return listing.name();
    }

    public List<String> paths() {
        return List.copyOf(listing.files().keySet());
    }

    public List<ObjectInfo> objects() {
        return listing.parts().stream().map(Part::object).toList();
    }

    /** Also the length of the stream that {@link #read} gives for these paths. */
    public long storedBytes(Collection<String> paths) {
        return listing.select(paths).parts().stream()
                .mapToLong(part -> part.object().size())
                .sum();
    }

    public Instant started() {
        return objects().stream()
                .map(ObjectInfo::modified)
                .min(Comparator.naturalOrder())
                .orElseThrow();
    }

    /** The seals do not count, because a deletion that gives way to a reader stores them again. */
    public Instant finished() {
        Set<String> seals = listing.seals();
        return objects().stream()
                .filter(object -> !seals.contains(object.key()))
                .map(ObjectInfo::modified)
                .max(Comparator.naturalOrder())
                .orElseGet(this::started);
    }

    /** Whether an upload has reserved the name. It may have died since. */
    public boolean isLocked() {
        return !listing.locks().isEmpty();
    }

    /** Whether it is a server's files, as opposed to any other xbstream. */
    public boolean isPhysical() {
        return hasCheckpoints() || !StreamContents.missingClosingFiles(paths()).isEmpty();
    }

    /** The backup programs write that file last but a few. */
    public boolean hasCheckpoints() {
        return paths().stream().anyMatch(path -> path.matches("(xtrabackup|mariadb_backup)_checkpoints"));
    }

    /**
     * A digest of its objects' names, sizes and recorded MD5s, which is the same for a copy. Fails unless the listing
     * and the sidecar show it to be whole.
     */
    public String fingerprint() {
        List<Fault> faults = new ArrayList<>();
        Map<FrameKey, Md5> digests = digests(listing, faults);
        faults.addAll(gaps(listing, true, digests));
        requireNone(faults);
        return Layout.sha256(listing.parts().stream()
                .map(part -> part.frame() + " " + part.object().size() + " " + digests.get(part.frame()))
                .collect(Collectors.joining("\n"))
                .getBytes(StandardCharsets.UTF_8));
    }

    /** Makes it incomplete for every reader, and whole again if {@code secondLook} then fails. */
    public void unseal(Runnable secondLook) {
        Map<String, byte[]> seals = new HashMap<>();
        listing.files().forEach((path, parts) -> {
            if (FrameKey.sealsBackup(path) && FrameListing.hasEnd(parts)) {
                String key = FrameListing.last(parts).object().key();
                transfer.getIfPresent(key, FrameKey.endFrameSize(path)).ifPresent(bytes -> seals.put(key, bytes));
            }
        });
        transfer.deleteAll(seals.keySet());
        try {
            secondLook.run();
        } catch (Failure failure) {
            seals.forEach(transfer.forCleanUp()::put);
            throw failure;
        }
    }

    /** By the listing alone: every file has all its frames, and the closing files are there. */
    public boolean isComplete() {
        return gaps(listing, true, Map.of()).isEmpty();
    }

    /** Fails unless it {@link #isComplete()}, and names what is missing. */
    public void requireComplete() {
        requireNone(gaps(listing, true, Map.of()));
    }

    /**
     * Gives {@code sink} a valid xbstream of the files, one after another. What the listing and the sidecar show to be
     * missing fails before the first byte, and no object is passed on before its MD5 and CRC are checked.
     *
     * @param onObject hears of each object once it is passed on; progress is for it to report
     */
    public StreamContents read(Collection<String> paths, OutputStream sink, Consumer<ObjectInfo> onObject)
            throws IOException {
        FrameListing chosen = listing.select(paths);
        List<Fault> faults = new ArrayList<>();
        Map<FrameKey, Md5> digests = digests(chosen, faults);
        faults.addAll(gaps(chosen, paths.isEmpty(), digests));
        requireNone(faults);
        List<Part> parts = downloadable(chosen, faults);
        requireNone(faults);
        FrameCheck check = new FrameCheck();
        try (Download<Part> download = download(parts, digests)) {
            for (Fetched<Part> next = download.next(); next != null; next = download.next()) {
                try (Fetched<Part> fetched = next) {
                    Optional<Fault> fault = inspect(fetched, check);
                    if (fault.isPresent()) {
                        throw Failure.damaged(Subject.STORAGE, fault.get().problem(), remedy());
                    }
                    fetched.bytes().writeTo(sink);
                    onObject.accept(fetched.item().object());
                }
            }
        }
        return check.finish();
    }

    /** Reads every object, and returns all that is wrong. */
    public List<Fault> verify(Consumer<ObjectInfo> onObject) {
        List<Fault> faults = new ArrayList<>();
        Map<FrameKey, Md5> digests = digests(listing, faults);
        faults.addAll(gaps(listing, true, digests));
        FrameCheck check = new FrameCheck();
        FrameKey expected = null;
        boolean inStep = true;
        try (Download<Part> download = download(downloadable(listing, faults), digests)) {
            for (Fetched<Part> next = download.next(); next != null; next = download.next()) {
                try (Fetched<Part> fetched = next) {
                    FrameKey frame = fetched.item().frame();
                    // After a fault the offsets of a file's later frames prove nothing, but their CRCs still do.
                    inStep = frame.index() == 0 || (inStep && frame.equals(expected));
                    if (frame.index() == 0 || !inStep) {
                        check = inStep ? new FrameCheck() : FrameCheck.ofFramesAlone();
                    }
                    Optional<Fault> fault = inspect(fetched, check);
                    fault.ifPresent(faults::add);
                    inStep &= fault.isEmpty();
                    expected = new FrameKey(frame.path(), frame.index() + 1);
                    onObject.accept(fetched.item().object());
                }
            }
        }
        return faults;
    }

    /** Without it, nothing records which files the backup had. */
    public boolean hasSidecar() {
        return transfer.find(Md5File.key(name())).isPresent();
    }

    /**
     * Deletes the files' objects, and with the whole backup its sidecar. Needs no right to read.
     *
     * @param objects a listing of {@code name/}
     * @return how many frames and locks it deleted
     */
    public static int delete(
            Transfer transfer, String name, List<ObjectInfo> objects, Collection<String> paths, Job job) {
        FrameListing listed = FrameListing.of(name, objects);
        FrameListing listing = listed.without(unfinishedBackupsInside(transfer, listed));
        if (listing.files().isEmpty() && listing.locks().isEmpty()) {
            return 0;
        }
        FrameListing chosen = listing.select(paths);
        Set<String> seals = chosen.seals();
        List<String> keys =
                chosen.parts().stream().map(part -> part.object().key()).toList();
        transfer.deleteAll(chosen.locks());
        transfer.deleteAll(seals);
        // The files at the top go last, since they are what shows a listing that the rest is there.
        Map<Boolean, List<String>> byTop = keys.stream()
                .filter(key -> !seals.contains(key))
                .collect(Collectors.partitioningBy(key -> key.lastIndexOf('/') == name.length()));
        transfer.deleteAll(byTop.getOrDefault(false, List.of()));
        transfer.deleteAll(byTop.getOrDefault(true, List.of()));
        if (chosen.files().size() == listing.files().size()) {
            try {
                transfer.delete(Md5File.key(name));
            } catch (Failure failure) {
                if (!StorageException.caused(failure, StorageException.Kind.DENIED)) {
                    throw failure;
                }
                job.warn(failure.problem());
            }
        }
        int deleted = keys.size() + chosen.locks().size();
        if (deleted == objects.size()) {
            transfer.clearLeftovers(name + "/");
        }
        return deleted;
    }

    /**
     * A backup that another program has just begun in a folder of this one has no lock and no ended file to show it.
     * But its frames hold a shorter path than their keys do.
     */
    private static Set<String> unfinishedBackupsInside(Transfer transfer, FrameListing listing) {
        Map<String, Part> samples = new HashMap<>();
        listing.files().forEach((path, parts) -> {
            if (path.contains("/") && !FrameListing.hasEnd(parts)) {
                samples.putIfAbsent(path.substring(0, path.lastIndexOf('/')), parts.get(0));
            }
        });
        Set<String> folders = new HashSet<>();
        try {
            for (Part part : samples.values()) {
                String path = part.frame().path();
                FrameHeader.read(transfer, part.object())
                        .map(frame -> "/" + frame.path())
                        .filter(path::endsWith)
                        .ifPresent(inner -> folders.add(path.substring(0, path.length() - inner.length())));
            }
        } catch (Failure failure) {
            if (!StorageException.caused(failure, StorageException.Kind.DENIED)) {
                throw failure;
            }
        }
        return folders;
    }

    private void requireNone(List<Fault> faults) {
        if (!faults.isEmpty()) {
            String more =
                    faults.size() == 1 ? "" : " It has %s.".formatted(Units.count(faults.size() - 1L, "more fault"));
            throw Failure.damaged(
                    Subject.STORAGE,
                    "Backup %s is incomplete or damaged. %s%s"
                            .formatted(name(), faults.get(0).problem(), more),
                    remedy());
        }
    }

    /** Empty without a sidecar. */
    private Map<FrameKey, Md5> digests(FrameListing chosen, List<Fault> faults) {
        String key = Md5File.key(name());
        Optional<ObjectInfo> found = transfer.find(key);
        if (found.isPresent()
                && found.get().size()
                        > Md5File.mostBytes(listing.parts().stream().map(Part::frame))) {
            faults.add(fault(key, "is far too large for a list of this backup's objects"));
            return Map.of();
        }
        Optional<byte[]> sidecar = found.flatMap(object -> transfer.getIfPresent(key, object.size()));
        Map<FrameKey, Md5> digests = sidecar.flatMap(Md5File::parse).orElse(Map.of());
        if (sidecar.isPresent() && digests.isEmpty()) {
            faults.add(fault(key, "is not a list of MD5 digests"));
        } else if (sidecar.isPresent()) {
            chosen.parts().stream()
                    .filter(part -> !digests.containsKey(part.frame()))
                    .forEach(part -> faults.add(fault(part.object().key(), "is not listed in " + key)));
        }
        return digests;
    }

    private List<Fault> gaps(FrameListing chosen, boolean whole, Map<FrameKey, Md5> digests) {
        Set<FrameKey> missing = new LinkedHashSet<>();
        chosen.files().forEach((path, parts) -> {
            long expected = 0;
            for (Part part : parts) {
                if (part.frame().index() != expected) {
                    missing.add(new FrameKey(path, expected));
                }
                expected = part.frame().index() + 1;
            }
            if (!FrameListing.hasEnd(parts)) {
                missing.add(new FrameKey(path, expected));
            }
        });
        Set<FrameKey> present = chosen.parts().stream().map(Part::frame).collect(Collectors.toSet());
        digests.keySet().stream()
                .filter(frame ->
                        !present.contains(frame) && (whole || chosen.files().containsKey(frame.path())))
                .forEach(missing::add);
        if (whole) {
            StreamContents.missingClosingFiles(paths()).forEach(path -> missing.add(new FrameKey(path, 0)));
        }
        return missing.stream()
                .map(frame -> fault(chosen.key(frame), "is missing"))
                .toList();
    }

    /** A download holds each object whole, so an unusually large one must first show that it is a frame of that size. */
    private List<Part> downloadable(FrameListing chosen, List<Fault> faults) {
        List<Part> parts = chosen.parts();
        long archived = parts.stream().filter(part -> part.object().archived()).count();
        if (archived > 0) {
            throw Failure.refused(
                    Subject.STORAGE,
                    "Backup %s has %s in an archive tier.".formatted(name(), Units.count(archived, "object")),
                    transfer.location().cloud().map(Provider::archiveRemedy).orElse(REMEDY));
        }
        List<Part> plausible = new ArrayList<>();
        for (Part part : parts) {
            long size = part.object().size();
            if (size <= USUAL_OBJECT_LIMIT
                    || FrameHeader.read(transfer, part.object())
                            .filter(frame -> frame.size() == size)
                            .isPresent()) {
                plausible.add(part);
            } else {
                faults.add(
                        fault(part.object().key(), "is damaged: its %s are not one frame".formatted(Units.size(size))));
            }
        }
        return plausible;
    }

    private Download<Part> download(List<Part> parts, Map<FrameKey, Md5> digests) {
        return transfer.download(
                parts, part -> new Fetch(part.object().key(), part.object().size(), digests.get(part.frame())));
    }

    private Optional<Fault> inspect(Fetched<Part> fetched, FrameCheck check) {
        String key = fetched.item().object().key();
        if (fetched.damage().isPresent()) {
            return fetched.damage().map(damage -> new Fault(key, damage.problem()));
        }
        return check.problemWith(fetched.item().frame().path(), fetched.bytes())
                .map(problem -> fault(key, "is damaged: " + problem));
    }

    private Fault fault(String key, String problem) {
        return new Fault(key, "Object %s %s.".formatted(transfer.location().describe(key), problem));
    }

    /** Percona's delete leaves the sidecar behind, and its next put without {@code --md5} does not notice. */
    private String remedy() {
        return transfer.find(Md5File.key(name()))
                .filter(sidecar -> sidecar.modified().isBefore(started()))
                .map(sidecar ->
                        "%s is older than the backup. If it is left from an earlier one of this name, delete it. %s"
                                .formatted(sidecar.key(), REMEDY))
                .orElse(REMEDY);
    }
}
