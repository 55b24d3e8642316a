package dev.lifeboat.core.catalog;

/** An event of the server's scheduler. */
public record ScheduledEvent(ObjectName name, Definition definition) {}
