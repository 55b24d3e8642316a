package dev.lifeboat.core.catalog;

/** A view. Its definition names the view and what it reads with their schemas. */
public record View(ObjectName name, Definition definition) {}
