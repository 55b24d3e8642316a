package dev.lifeboat.core.server;

/**
 * What a statement did.
 *
 * @param warnings how many; {@link Session#warnings()} has their text
 * @param info the server's summary, such as {@code Records: 3 Deleted: 0 Skipped: 0 Warnings: 0}; often empty
 */
public record StatementResult(long affectedRows, long lastInsertId, int warnings, String info) {}
