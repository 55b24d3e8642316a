package dev.lifeboat.core.storage;

import java.time.Instant;

/** A listed object. One that is {@code archived} cannot be read until the provider has restored it. */
public record ObjectInfo(String key, long size, Instant modified, boolean archived) {}
