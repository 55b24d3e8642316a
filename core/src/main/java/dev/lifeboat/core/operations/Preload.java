package dev.lifeboat.core.operations;

import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.Started;
import dev.lifeboat.core.repository.StoredJson;
import dev.lifeboat.core.server.Connector;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts the libraries that an operation will need on another core, while the front end still reads its options. */
public final class Preload {
    /** Made before any thread starts, since SLF4J complains if two threads initialise it. */
    private static final Logger LOG = LoggerFactory.getLogger(Preload.class);

    private Preload() {}

    public static void forServer() {
        inBackground(Connector::preload);
    }

    public static void forRepository() {
        inBackground(() -> StoredJson.preload(Started.class, Manifest.class));
    }

    private static void inBackground(Runnable work) {
        Thread thread = new Thread(work, "preload");
        thread.setDaemon(true);
        // The operation will meet the same failure, and report it.
        thread.setUncaughtExceptionHandler((unused, failure) -> LOG.debug("Could not preload", failure));
        thread.start();
    }
}
