package dev.lifeboat.gui.state;

import static java.util.Objects.requireNonNull;

import dev.lifeboat.core.config.Environment;
import dev.lifeboat.core.io.TextFiles;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.load.RestoreOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javafx.application.Platform;
import org.jspecify.annotations.Nullable;

/** The app's own files. They are written in order and off the UI thread, and only their owner can read them. */
public final class StateFolder {
    private final Path folder;
    private final ExecutorService writer = Executors.newSingleThreadExecutor(work -> {
        Thread thread = new Thread(work, "state");
        thread.setDaemon(true);
        return thread;
    });
    private volatile @Nullable Failure problem;

    public StateFolder(Map<String, String> environment) {
        folder = root(environment).resolve("desktop");
    }

    /** Where the command line keeps its state too. */
    public static Path root(Map<String, String> environment) {
        return Environment.stateFolder(environment)
                .orElseGet(() -> RestoreOptions.builder().build().stateFolder());
    }

    /** Runs {@code then} on the UI thread, once all is written that has been asked for. */
    public void afterWrites(Runnable then) {
        writer.execute(() -> Platform.runLater(then));
    }

    /** Why a file could not be written or read, if one could not. No job fails for that. */
    Optional<Failure> problem() {
        return Optional.ofNullable(problem);
    }

    Optional<String> read(String name) {
        Path file = folder.resolve(name);
        return Files.exists(file) ? attempt(() -> TextFiles.read(file)) : Optional.empty();
    }

    /** The names in a subfolder, which may be absent. */
    List<String> list(String subfolder) {
        String[] names = folder.resolve(subfolder).toFile().list();
        return names == null
                ? List.of()
                : Stream.of(names).map(name -> subfolder + "/" + name).toList();
    }

    void write(String name, Supplier<String> text) {
        Path file = folder.resolve(name);
        writer.execute(() -> {
            try {
                Files.createDirectories(requireNonNull(file.getParent()));
                TextFiles.replace(file, text.get(), "rw-------");
            } catch (IOException e) {
                problem = TextFiles.cannotWrite(file, e);
            } catch (Failure failure) {
                problem = failure;
            }
        });
    }

    void delete(String name) {
        writer.execute(() -> {
            try {
                Files.deleteIfExists(folder.resolve(name));
            } catch (IOException e) {
                problem = TextFiles.cannotWrite(folder.resolve(name), e);
            }
        });
    }

    <T> Optional<T> attempt(Supplier<T> reading) {
        try {
            return Optional.of(reading.get());
        } catch (Failure failure) {
            problem = failure;
            return Optional.empty();
        }
    }
}
