package dev.lifeboat.gui.common;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A question whose newest asking alone counts, so that a slow answer never replaces a later one. */
public final class Query {
    private final Background background;
    private @Nullable Job current;
    private int asking;

    public Query(Background background) {
        this.background = background;
    }

    public <T> void ask(Function<Job, T> work, Consumer<T> answer, Consumer<Failure> failed) {
        drop();
        int mine = asking;
        current = background.start(work, ifStill(mine, answer), ifStill(mine, failed));
    }

    /** Cancels the question, and ignores its answer. */
    public void drop() {
        asking++;
        if (current != null) {
            background.cancel(current);
            current = null;
        }
    }

    private <T> Consumer<T> ifStill(int mine, Consumer<T> receiver) {
        return value -> {
            if (mine == asking) {
                current = null;
                receiver.accept(value);
            }
        };
    }
}
