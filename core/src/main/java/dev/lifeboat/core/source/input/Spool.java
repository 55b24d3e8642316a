package dev.lifeboat.core.source.input;

import com.github.luben.zstd.ZstdOutputStreamNoFinalizer;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.file.PathUtils;
import org.jspecify.annotations.Nullable;

/** A private temporary folder of numbered files, made when first needed. */
final class Spool implements Closeable {
    private final Job job;
    private @Nullable Path folder;
    private int files;

    Spool(Job job) {
        this.job = job;
    }

    /** Stores the rest of a stream that reports its own errors as failures. */
    DumpFile.Seeker keep(InputStream content) {
        return keep(content, false);
    }

    DumpFile.Seeker keepCompressed(InputStream content) {
        return keep(content, true);
    }

    private DumpFile.Seeker keep(InputStream content, boolean compress) {
        try {
            if (folder == null) {
                String parent = System.getenv("TMPDIR");
                folder = parent == null || parent.isEmpty()
                        ? Files.createTempDirectory("lifeboat-import-")
                        : Files.createTempDirectory(Path.of(parent), "lifeboat-import-");
            }
            Path file = folder.resolve(Integer.toString(++files));
            try (OutputStream stored = Files.newOutputStream(file);
                    OutputStream out = compress ? new ZstdOutputStreamNoFinalizer(stored, 1) : stored) {
                byte[] buffer = new byte[64 * 1024];
                for (int count = content.read(buffer); count >= 0; count = content.read(buffer)) {
                    job.checkCancelled();
                    out.write(buffer, 0, count);
                }
            }
            return () -> Files.newByteChannel(file);
        } catch (IOException e) {
            throw Failure.failed(
                            Subject.DISK,
                            "Cannot keep the input in a temporary folder: %s.".formatted(e.getMessage()),
                            "Set TMPDIR to a folder with more room, or save and unpack the input yourself.")
                    .because(e);
        }
    }

    @Override
    public void close() throws IOException {
        if (folder != null) {
            PathUtils.deleteDirectory(folder);
        }
    }
}
