package dev.lifeboat.core.io;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import com.github.luben.zstd.ZstdOutputStreamNoFinalizer;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.job.Units;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** A compressed file in a {@link PrivateFolder}, for data that does not fit in memory. */
public final class ScratchFile {
    private static final int BUFFER = 64 * Units.KIB;

    private final Path file;

    public ScratchFile(Path folder) {
        try {
            this.file = Files.createTempFile(folder, "rows", ".zst");
        } catch (IOException e) {
            throw failure(folder, e);
        }
    }

    public OutputStream write() throws IOException {
        return new BufferedOutputStream(
                new ZstdOutputStreamNoFinalizer(Files.newOutputStream(file), 1).setChecksum(true), BUFFER);
    }

    public InputStream read() {
        try {
            return new BufferedInputStream(new ZstdInputStreamNoFinalizer(Files.newInputStream(file)), BUFFER);
        } catch (IOException e) {
            throw failure(e);
        }
    }

    public void delete() throws IOException {
        Files.deleteIfExists(file);
    }

    public Failure failure(IOException cause) {
        return failure(file, cause);
    }

    private static Failure failure(Path path, IOException cause) {
        return Failure.failed(
                        Subject.DISK,
                        "Could not use the temporary file %s: %s.".formatted(path, IoErrors.reason(cause)),
                        "Make room there, or name another folder with %s.".formatted(Option.WORK_DIR))
                .because(cause);
    }
}
