package dev.lifeboat.core.transfer;

import dev.lifeboat.core.storage.Md5;

/** An object that is now in storage. Size and digest are those of the stored bytes. */
public record Stored(String key, long size, Md5 md5) {}
