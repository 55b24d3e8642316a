package dev.lifeboat.core.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchIOException;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class IoErrorsTest {
    @Test
    void saysWhatIsWrongWithoutJavasClassNames(@TempDir Path folder) throws IOException {
        Path file = Files.createFile(folder.resolve("file"));

        assertThat(reason(() -> Files.readString(folder.resolve("absent")))).isEqualTo("no such file or folder");
        assertThat(reason(() -> Files.createDirectory(file))).isEqualTo(file + " is in the way");
        assertThat(IoErrors.reason(new NotDirectoryException(file.toString()))).isEqualTo(file + " is not a folder");
        assertThat(reason(() -> Files.delete(folder))).isEqualTo(folder + " is not empty");
        assertThat(reason(() -> Files.createFile(file.resolve("below")))).isEqualTo("Not a directory");
        assertThat(IoErrors.reason(new IOException("No space left on device"))).isEqualTo("No space left on device");
    }

    private static String reason(ThrowingCallable action) {
        return IoErrors.reason(catchIOException(action));
    }
}
