package dev.lifeboat.core.repository;

/**
 * A data object of a backup, as an index refers to it. Its MD5 is in the sidecar.
 *
 * @param path relative to the backup's folder, with its suffixes
 * @param rawBytes its size once decrypted and expanded
 */
public record ObjectRef(String path, long rawBytes) {}
