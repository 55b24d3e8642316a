package dev.lifeboat.core.config;

import dev.lifeboat.core.job.Failure;

/** How many backups of each series to keep: the last ones, and one a day, week, month and year. 0 turns a rule off. */
public record Retention(int last, int daily, int weekly, int monthly, int yearly) {
    public static final Retention NONE = new Retention(0, 0, 0, 0, 0);

    public Retention {
        if (last < 0 || daily < 0 || weekly < 0 || monthly < 0 || yearly < 0) {
            throw Failure.usage("Cannot keep a negative number of backups.", "Give each --keep option 0 or more.");
        }
    }

    public boolean hasRule() {
        return !equals(NONE);
    }
}
