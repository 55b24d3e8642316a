package dev.lifeboat.core.catalog;

/** A schema, with its CREATE DATABASE statement in utf8mb4 and its default collation. */
public record Schema(String name, RawSql create, String collation) {}
