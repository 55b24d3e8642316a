package dev.lifeboat.core.repository;

/** The copying of one backup to another repository. */
public interface BackupCopy {
    /** Whether the target holds the complete backup already. Refuses if anything else has its name there. */
    boolean isThere();

    /** Copies it with its drills' results or, if it is there, checks it. */
    ObjectCopier.Tally copy();
}
