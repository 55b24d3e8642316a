package dev.lifeboat.core.load;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.load.plan.RestorePlan;
import dev.lifeboat.core.load.tuning.TuningLevel;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;

/**
 * How to restore, whatever the source. Start from {@link #builder()}.
 *
 * @param renames each as {@code OLD=NEW}, for a schema or a table
 * @param threads connections that load at once, or 0 to let the engine choose
 * @param memory the most that rows waiting for a connection may hold
 * @param serverMemory the memory that the server may use in all, or 0 to find out where that is possible
 * @param setGtidPurged whether to tell the target that it holds the source's transactions, to seed a replica
 * @param stateFolder where the journal goes if the account may not create a schema for it
 * @param only the kinds of object to restore without any table; empty for everything
 * @param privateServer whether the target runs only for as long as the job
 */
public record RestoreOptions(
        List<String> renames,
        Existing existing,
        boolean resume,
        boolean verify,
        TuningLevel tuning,
        Binlog binlog,
        Accounts accounts,
        Definer definer,
        Events events,
        boolean setGtidPurged,
        int threads,
        long memory,
        long serverMemory,
        Path stateFolder,
        Set<RestorePlan.Kind> only,
        boolean privateServer) {
    static final int MAX_THREADS = 256;

    /** What to do about objects that the target already has. */
    public enum Existing {
        REFUSE,
        /** Load under shadow names, and swap when all is loaded. */
        OVERWRITE,
        /** Verify the source, drop, and then load: for when there is no room for both. */
        DROP_FIRST
    }

    /** Whether the restore goes into the target's binary log. */
    public enum Binlog {
        /** Yes, unless the tuning level allows otherwise and the server is empty, alone and has never logged anything. */
        AUTO,
        ON,
        OFF
    }

    /** Which of the source's accounts are restored. */
    public enum Accounts {
        /** None, unless {@code DefaultAccounts} makes it {@link #MISSING}. */
        AUTO,
        NONE,
        /** Those that the target lacks. */
        MISSING,
        /** One that exists and differs is named or, if existing objects may be replaced, replaced. */
        ALL
    }

    /** Whose privileges stored code runs with. */
    public enum Definer {
        KEEP,
        /** The restoring account's. */
        CURRENT
    }

    /** The state in which scheduled events arrive. Those of a renamed schema are always disabled. */
    public enum Events {
        KEEP,
        DISABLE,
        /** Like {@code KEEP}, but those that a replica had from its primary are enabled. */
        ENABLE
    }

    public RestoreOptions {
        renames = List.copyOf(renames);
        only = Set.copyOf(only);
        if (threads < 0 || threads > MAX_THREADS) {
            throw Failure.usage("Cannot restore with %d threads.".formatted(threads), "Use 1 to " + MAX_THREADS + ".");
        }
        if (memory < 1 || serverMemory < 0) {
            throw Failure.usage("A restore cannot work without memory.", "Give a size such as 256M.");
        }
    }

    public boolean users() {
        return accounts == Accounts.MISSING || accounts == Accounts.ALL;
    }

    public boolean restores(RestorePlan.Kind kind) {
        return only.isEmpty() || only.contains(kind);
    }

    public static Builder builder() {
        return new Builder();
    }

    public Builder toBuilder() {
        return builder()
                .renames(renames)
                .existing(existing)
                .resume(resume)
                .verify(verify)
                .tuning(tuning)
                .binlog(binlog)
                .accounts(accounts)
                .only(only)
                .privateServer(privateServer)
                .definer(definer)
                .events(events)
                .setGtidPurged(setGtidPurged)
                .threads(threads)
                .memory(memory)
                .serverMemory(serverMemory)
                .stateFolder(stateFolder);
    }

    /** Starts with the defaults of the command line. */
    public static final class Builder {
        private List<String> renames = List.of();
        private Existing existing = Existing.REFUSE;
        private boolean resume;
        private boolean verify;
        private TuningLevel tuning = TuningLevel.AUTO;
        private Binlog binlog = Binlog.AUTO;
        private Accounts accounts = Accounts.AUTO;
        private Set<RestorePlan.Kind> only = Set.of();
        private boolean privateServer;
        private Definer definer = Definer.KEEP;
        private Events events = Events.KEEP;
        private boolean setGtidPurged;
        private int threads;
        private long memory = 96L * Units.MIB;
        private long serverMemory;
        private Path stateFolder = Path.of(System.getProperty("user.home"), ".local", "state", "lifeboat");

        private Builder() {}

        public Builder renames(List<String> value) {
            renames = value;
            return this;
        }

        public Builder existing(Existing value) {
            existing = value;
            return this;
        }

        public Builder resume(boolean value) {
            resume = value;
            return this;
        }

        public Builder verify(boolean value) {
            verify = value;
            return this;
        }

        public Builder tuning(TuningLevel value) {
            tuning = value;
            return this;
        }

        public Builder binlog(Binlog value) {
            binlog = value;
            return this;
        }

        public Builder users(boolean value) {
            return accounts(value ? Accounts.ALL : Accounts.NONE);
        }

        public Builder accounts(Accounts value) {
            accounts = value;
            return this;
        }

        public Builder only(Set<RestorePlan.Kind> value) {
            only = value;
            return this;
        }

        public Builder privateServer(boolean value) {
            privateServer = value;
            return this;
        }

        public Builder definer(Definer value) {
            definer = value;
            return this;
        }

        public Builder events(Events value) {
            events = value;
            return this;
        }

        public Builder setGtidPurged(boolean value) {
            setGtidPurged = value;
            return this;
        }

        public Builder threads(int value) {
            threads = value;
            return this;
        }

        public Builder memory(long value) {
            memory = value;
            return this;
        }

        public Builder serverMemory(long value) {
            serverMemory = value;
            return this;
        }

        public Builder stateFolder(Path value) {
            stateFolder = value;
            return this;
        }

        public RestoreOptions build() {
            return new RestoreOptions(
                    renames,
                    existing,
                    resume,
                    verify,
                    tuning,
                    binlog,
                    accounts,
                    definer,
                    events,
                    setGtidPurged,
                    threads,
                    memory,
                    serverMemory,
                    stateFolder,
                    only,
                    privateServer);
        }
    }
}
