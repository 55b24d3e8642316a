package dev.lifeboat.core.catalog;

/** A function, a procedure, or one half of a MariaDB package. */
public record Routine(Kind kind, ObjectName name, Definition definition) {
    /** In the order of creation. */
    public enum Kind {
        FUNCTION,
        PROCEDURE,
        PACKAGE,
        PACKAGE_BODY;

        /** The words that follow CREATE and DROP. */
        public String keyword() {
            return name().replace('_', ' ');
        }
    }
}
