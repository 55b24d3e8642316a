package dev.lifeboat.core.storage;

/** Decides an object's storage class. */
public enum Tier {
    /** Bulk data, which gets the configured class. */
    DATA,
    /** Small objects that are read often, and stay in the bucket's default class. */
    METADATA
}
