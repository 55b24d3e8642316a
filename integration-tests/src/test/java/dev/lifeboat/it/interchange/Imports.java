package dev.lifeboat.it.interchange;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.load.RestoreOptions;
import dev.lifeboat.core.load.tuning.TuningLevel;
import dev.lifeboat.core.operations.Import;
import dev.lifeboat.core.server.ServerSettings;
import dev.lifeboat.core.source.ImportTarget;
import dev.lifeboat.core.source.csv.CsvOptions;
import dev.lifeboat.core.source.input.Input;
import dev.lifeboat.core.source.script.ScriptOptions;
import dev.lifeboat.it.fixture.Core;
import dev.lifeboat.it.fixture.Database;
import java.io.ByteArrayInputStream;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** An import in this process, in small batches so that several connections take part. */
final class Imports {
    final List<Event> events = new CopyOnWriteArrayList<>();

    private final Database server;
    private final RestoreOptions.Builder restore =
            RestoreOptions.builder().threads(3).tuning(TuningLevel.SESSION);
    private ServerSettings login;
    private ImportTarget destination = ImportTarget.UNSTATED;
    private CsvOptions csv = CsvOptions.DEFAULTS;
    private Consumer<Job> watcher = job -> {};

    private Imports(Database server) {
        this.server = server;
        this.login = Core.root(server);
    }

    static Imports into(Database server) {
        return new Imports(server);
    }

    Imports as(String user, String password) {
        login = Core.account(server, user, password);
        return this;
    }

    Imports database(String name) {
        return destination(ImportTarget.database(name));
    }

    Imports destination(ImportTarget value) {
        destination = value;
        return this;
    }

    /** As {@code --fields-terminated-by}, {@code --fields-enclosed-by} and {@code --lines-terminated-by}. */
    Imports fields(String delimiter, String quote, String lineEnd) {
        csv = new CsvOptions(
                delimiter, quote, null, lineEnd, null, null, List.of(), null, null, null, null, null, null, null, true,
                false);
        return this;
    }

    /** With the tuning that the command line has by default. */
    Imports tuned() {
        return with(options -> options.tuning(TuningLevel.AUTO));
    }

    Imports overwrite() {
        return with(options -> options.existing(RestoreOptions.Existing.OVERWRITE));
    }

    Imports with(Consumer<RestoreOptions.Builder> change) {
        change.accept(restore);
        return this;
    }

    /** The action runs after every event. */
    Imports watching(Consumer<Job> action) {
        watcher = action;
        return this;
    }

    Import.Result file(Path path) {
        return run(job -> Input.open(path, job));
    }

    Import.Result pipe(byte[] bytes) {
        return run(job -> Input.open("pipe", new ByteArrayInputStream(bytes), job));
    }

    Import.Result pipe(String script) {
        return pipe(script.getBytes(UTF_8));
    }

    List<String> omissions() {
        return events.stream()
                .filter(Event.Omission.class::isInstance)
                .map(Object::toString)
                .toList();
    }

    /** Returns the problem and the remedy. */
    static String fails(Failure.Kind kind, ThrowingCallable action) {
        Failure failure = catchThrowableOfType(Failure.class, action);
        assertThat(failure).as("a failure").isNotNull();
        assertThat(failure.kind()).as(failure.problem()).isEqualTo(kind);
        return failure.problem() + " " + failure.remedy();
    }

    private Import.Result run(Function<Job, Input> input) {
        AtomicReference<Job> job = new AtomicReference<>();
        job.set(new Job(
                event -> {
                    events.add(event);
                    watcher.accept(job.get());
                },
                Clock.systemUTC()));
        return Import.run(
                new Import.Options(
                        input,
                        Optional.empty(),
                        destination,
                        ScriptOptions.DEFAULTS,
                        csv,
                        128 * Core.KIB,
                        login,
                        restore.build()),
                plan -> {},
                job.get());
    }
}
