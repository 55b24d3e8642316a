package dev.lifeboat.it.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lifeboat.core.storage.StorageException;
import dev.lifeboat.core.storage.StorageSettings;
import dev.lifeboat.it.fixture.Scratch;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;

class LocalStoreIT extends ObjectStoreContract {
    private final Path root = Scratch.folder().resolve("new/repo");

    @Override
    StorageSettings.Builder newLocation() {
        return StorageSettings.builder(root + "/");
    }

    @Test
    void whatAKilledPutLeftIsHiddenAndCanBeCleared() throws Exception {
        put("a/kept", new byte[1]);
        Files.createFile(Files.createDirectory(root.resolve("a/b")).resolve(".lifeboat-partial-1"));
        assertThat(store.list("", false, null).listing().objects()).hasSize(1);
        store.clearLeftovers("a/");
        store.clearLeftovers("absent/");
        assertThat(root.resolve("a").toFile().list()).containsExactly("kept");
    }

    @Test
    void aPutThatFailsBecauseAnObjectIsInItsWayLeavesThatObject() throws Exception {
        put("a", new byte[1]);
        assertThatThrownBy(() -> put("a/b", new byte[2])).isInstanceOf(StorageException.class);
        assertThat(root.resolve("a")).hasSize(1);
    }

    @Test
    void filesArePrivateAndADeleteLeavesNoFolders() throws Exception {
        put("a/b/c", new byte[1]);
        assertThat(Files.getPosixFilePermissions(root.resolve("a/b/c")))
                .isEqualTo(PosixFilePermissions.fromString("rw-------"));
        assertThat(Files.getPosixFilePermissions(root.resolve("a")))
                .isEqualTo(PosixFilePermissions.fromString("rwx------"));
        store.delete("a/b/c");
        assertThat(root).isEmptyDirectory();
    }
}
