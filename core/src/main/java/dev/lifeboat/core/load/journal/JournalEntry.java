package dev.lifeboat.core.load.journal;

import dev.lifeboat.core.job.Event;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/**
 * One fact in a restore's journal.
 *
 * @param item a table's number, from 1; or {@link #RUN} for the restore as a whole and its script's statements
 * @param step a batch's or a statement's number, from 0; or one of the negative constants
 * @param part which of a batch's transactions
 */
public record JournalEntry(int item, int step, int part, long value, String note) {
    public static final int RUN = 0;

    /** Of the run. The note is the source's description, and the value the size at which batches are split. */
    public static final int STARTED = -1;
    /** Of the run. The note is the {@link RestoreOptions.Existing} rule, and the value 1 if it is in the binlog. */
    public static final int CHOICES = -2;

    /** The bits of that value. */
    public static final int LOGGED = 1;

    public static final int MISSING_ACCOUNTS = 2;

    /** Of the run: it made the account that the note names. The part tells accounts apart. */
    public static final int ACCOUNT = -3;

    /** Of the run. The note is in the names of its write guards, and tells them from another restore's. */
    public static final int GUARDS = -4;

    /** Of a table: it is this restore's. The note is its name and its {@link TableTask.Placement}. */
    public static final int CLAIMED = -1;
    /** Of a table whose batches have no marks: all are in. The value is the count of rows. */
    public static final int LOADED = -2;
    /** Of a table: its shadow is whole, and may have taken the old one's place. */
    public static final int SWAPPING = -3;
    /** Of a table: a script's statements may since have changed it, or dropped it. */
    public static final int SETTLED = -4;

    /** Of a table: its shadow has taken the old one's place. */
    public static final int SWAPPED = -5;

    /** Of either: a loss that a resume would not meet again. The note is its object and its reason. */
    static final int OMITTED = -6;

    /** Of a dump's table: the server no longer showed whether others wrote to it after the interruption. */
    static final int UNDATED = -7;

    /** Of such a table: it has been loaded again and compared. The part is that of the entry which it answers. */
    public static final int COMPARED = -8;

    /** Of the run: it ended while the server went on. The part tells one such end from another. */
    public static final int STOPPED = -9;

    /** Of the run, in a cluster: an attempt began. The part counts them, and the value tells whose it is. */
    static final int OPENED = -10;

    /** The note on a batch's last part, and on a statement that has ended. */
    public static final String DONE = "done";

    public static JournalEntry of(int item, int step, long value, String note) {
        return new JournalEntry(item, step, 0, value, note);
    }

    /** The part only keeps them apart, also across connections and resumes. */
    public static List<JournalEntry> omitted(int item, List<Event.Omission> omissions) {
        return omissions.stream()
                .map(omission -> new JournalEntry(
                        item,
                        OMITTED,
                        ThreadLocalRandom.current().nextInt(Integer.MAX_VALUE),
                        0,
                        omission.object() + "\0" + omission.reason()))
                .toList();
    }

    boolean isDone() {
        return note.equals(DONE);
    }
}
