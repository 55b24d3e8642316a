package dev.lifeboat.core.catalog;

/** A trigger. Its definition has no FOLLOWS or PRECEDES: the order of creation gives the order of firing. */
public record Trigger(ObjectName name, ObjectName table, Definition definition) {}
