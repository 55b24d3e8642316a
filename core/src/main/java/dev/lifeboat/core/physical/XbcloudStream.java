package dev.lifeboat.core.physical;

import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.xbstream.xbcloud.XbcloudBackup;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** A stream in Percona's layout of one object for each frame. */
public record XbcloudStream(XbcloudBackup backup, Job job) implements StoredStream {
    @Override
    public String name() {
        return backup.name();
    }

    @Override
    public boolean isXbstream() {
        return true;
    }

    @Override
    public Map<String, Long> files() {
        Map<String, Long> sizes = new TreeMap<>();
        backup.paths().forEach(path -> sizes.put(path, backup.storedBytes(List.of(path))));
        return sizes;
    }

    @Override
    public void requireWhole() {
        backup.requireComplete();
    }

    @Override
    public long size() {
        return backup.storedBytes(List.of());
    }

    @Override
    public void read(Set<String> paths, OutputStream sink) throws IOException {
        backup.read(paths, sink, object -> job.advance(object.size()));
    }
}
