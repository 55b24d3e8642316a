package dev.lifeboat.core.server;

/** One line of {@code SHOW WARNINGS}. The level is Note, Warning or Error. */
public record ServerWarning(String level, int number, ErrorCode errorCode, String message) {}
