package dev.lifeboat.core.restore;

/**
 * One fact in a restore's journal.
 *
 * @param item a table's number, from 1; or {@link #RUN} for the restore as a whole and its script's statements
 * @param step a batch's or a statement's number, from 0; or one of the negative constants
 * @param part which of a batch's transactions
 */
record JournalEntry(int item, int step, int part, long value, String note) {
    static final int RUN = 0;

    /** Of the run. The note is the source's description, and the value the size at which batches are split. */
    static final int STARTED = -1;
    /** Of the run. The note is the {@link RestoreOptions.Existing} rule, and the value 1 if it is in the binlog. */
    static final int CHOICES = -2;

    /** Of the run: it made the account that the note names. The part tells accounts apart. */
    static final int ACCOUNT = -3;

    /** Of a table: it is this restore's. The note is its name and its {@link TableTask.Placement}. */
    static final int CLAIMED = -1;
    /** Of a table whose batches have no marks: all are in. The value is the count of rows. */
    static final int LOADED = -2;
    /** Of a table: its shadow is whole, and may have taken the old one's place. */
    static final int SWAPPING = -3;
    /** Of a table: a script's statements may since have changed it, or dropped it. */
    static final int SETTLED = -4;

    /** Of a table: its shadow has taken the old one's place. */
    static final int SWAPPED = -5;

    /** The note on a batch's last part, and on a statement that has ended. */
    static final String DONE = "done";

    static JournalEntry of(int item, int step, long value, String note) {
        return new JournalEntry(item, step, 0, value, note);
    }

    boolean isDone() {
        return note.equals(DONE);
    }
}
