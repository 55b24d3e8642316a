package dev.lifeboat.core.rows;

import dev.lifeboat.core.catalog.Column;

/** How the values of one type leave a server and return to one without changing by a bit. */
enum ColumnCodec {
    /** The server's own text or bytes are exact. */
    DIRECT("%s", "%s"),
    /** A FLOAT prints with six digits, and as a DOUBLE with all. Adding zero instead would lose a negative zero. */
    FLOAT("%s * 1e0", "%s"),
    /** ENUM and SET go by number: their text cannot tell an empty member from the error value. */
    NUMBERED("CAST(%s AS UNSIGNED)", "CAST(%s AS UNSIGNED)"),
    /** MySQL will not parse JSON from a binary string. */
    JSON("%s", "CONVERT(%s USING utf8mb4)"),
    /** MariaDB takes a binary string for the packed form of a UUID or an address. */
    PACKED("CAST(%s AS BINARY)", "%s");

    private final String select;
    private final String load;

    ColumnCodec(String select, String load) {
        this.select = select;
        this.load = load;
    }

    static ColumnCodec of(Column column) {
        return switch (column.type()) {
            case "float" -> FLOAT;
            case "enum", "set" -> NUMBERED;
            case "json" -> JSON;
            case "uuid", "inet4", "inet6" -> PACKED;
            default -> DIRECT;
        };
    }

    /** The expression whose bytes are stored. */
    String select(String column) {
        return select.replace("%s", column);
    }

    /** The expression that turns the stored bytes, as a binary string, into the column's value. */
    String load(String value) {
        return load.replace("%s", value);
    }

    boolean loadsDirectly() {
        return load.equals("%s");
    }
}
