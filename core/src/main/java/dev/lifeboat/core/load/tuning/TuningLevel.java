package dev.lifeboat.core.load.tuning;

/** How much of the server a restore may change while it runs. */
public enum TuningLevel {
    /** Only what a faithful restore needs. */
    NONE,
    /** Settings of the restore's own connections. */
    SESSION,
    /** Also {@code local_infile} and, on an empty server alone, the binlog, memory and durability. */
    AUTO,
    /** Also the redo log off. For an empty server only: a crash meanwhile means initialising it again. */
    MAX
}
