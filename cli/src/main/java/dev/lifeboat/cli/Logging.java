package dev.lifeboat.cli;

/** Sets up the libraries' logging, which must happen before any of them loads. */
final class Logging {
    private static final String PREFIX = "org.slf4j.simpleLogger.";

    private Logging() {}

    static void configure(boolean verbose) {
        System.setProperty("slf4j.internal.verbosity", "ERROR");
        // Never below info: at debug, the HTTP clients and request signers log credentials and the data itself.
        System.setProperty(PREFIX + "defaultLogLevel", verbose ? "info" : "off");
        if (verbose) {
            System.setProperty(PREFIX + "log.dev.lifeboat", "debug");
            System.setProperty(PREFIX + "showDateTime", "true");
            System.setProperty(PREFIX + "showShortLogName", "true");
            System.setProperty(PREFIX + "dateTimeFormat", "HH:mm:ss.SSS");
        } else {
            // Google's libraries use java.util.logging, to which an empty configuration gives no handler.
            System.setProperty("java.util.logging.config.file", "/dev/null");
        }
    }
}
