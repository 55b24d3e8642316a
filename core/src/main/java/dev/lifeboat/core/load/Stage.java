package dev.lifeboat.core.load;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.load.policy.Policy;
import dev.lifeboat.core.server.Session;
import java.io.IOException;
import java.util.function.Function;

/**
 * The operations through which a script loads tables and runs statements, from one thread. Names are the source's own
 * unless a method says otherwise. Any call throws the restore's first {@link Failure}, if there has been one: a script
 * stops at its first error.
 */
public interface Stage {
    /** A table whose rows are on their way. */
    interface TableLoad {
        /** Where the table is on the target now: renamed, or under a shadow name until {@link Stage#settle()}. */
        ObjectName place();

        /** Queues a batch, and waits while memory is full. */
        void add(Batch batch);

        /** No more batches follow, so the indexes can be built. To add more later, open the table again. */
        void complete();
    }

    /** Statements that the engine does not understand. */
    interface Work {
        void run(Session session) throws IOException;
    }

    /**
     * Creates the table in the background, without the indexes and foreign keys that are better added later. One that
     * exists needs {@code --overwrite}, and is replaced only when all is loaded, so skip the script's DROP TABLE.
     *
     * <p>Without a definition, this waits as {@link #barrier()} does and then opens a table that exists.
     */
    TableLoad open(SourceTable table);

    /** Asks the policy about a definition that does not go through {@link #open}, and reports what it finds. */
    <T> T decide(Function<Policy, T> question);

    /** Runs a RENAME TABLE on the script's own connection, and lets it end even if the job is cancelled. */
    void uninterrupted(Runnable rename);

    /** Waits for every batch so far, and for the indexes of the tables that are complete. */
    void barrier();

    /**
     * Completes every table so far, adds its foreign keys and gives it its real name, as a statement that could read
     * or change anything needs. Tables that they replace are then gone.
     */
    void settle();

    /** From {@link #settle()} until this call, a request to stop waits, so that the tables get their triggers. */
    void allowCancel();

    /** Drops the triggers that keep other clients from replaced tables. Call it after {@link #settle()}. */
    void liftGuards();

    /**
     * Runs statements alone, after a {@link #barrier()}, on the script's own connection, and records that they ran. They
     * get the target's names from the caller. A resume skips them, and is refused if a crash left it unknown whether
     * they ran, which can happen only to statements that commit by themselves.
     */
    void once(String description, Work work);

    /** Runs statements that only change the state of the script's own connection, such as SET and USE. Never skipped. */
    void always(Work work);

    /**
     * Asks the server something on the script's own connection, after a {@link #barrier()}. A resume gets the answer
     * that the first run got, so that a script whose steps depend on it takes the same steps.
     */
    String remember(Function<Session, String> look);
}
