package dev.lifeboat.core.source.script;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.sql.SqlText;
import java.util.Locale;
import java.util.Objects;

/** What sets stored code off: a call, or a use of a table or view. */
record CodeUse(Kind kind, ObjectName name) {

    enum Kind {
        FUNCTION,
        PROCEDURE,
        PACKAGE,
        READ,
        INSERT,
        /** May also update or delete. */
        WRITE;

        boolean isOfTable() {
            return this == READ || this == INSERT || this == WRITE;
        }
    }

    /** Equal for a use and all the code that it may run, whatever their letter case. */
    record Key(String noun, String schema, String name) {

        private Key(String noun, ObjectName name) {
            this(noun, name.schema().toLowerCase(Locale.ROOT), name.name().toLowerCase(Locale.ROOT));
        }

        static Key of(TouchedObject code) {
            return new Key(
                    code.noun().matches("TRIGGER|VIEW") ? "TABLE" : code.noun(),
                    Objects.requireNonNullElse(code.table(), code.name()));
        }
    }

    Key key() {
        return new Key(kind.isOfTable() ? "TABLE" : kind == Kind.PACKAGE ? "PACKAGE BODY" : kind.name(), name);
    }

    /** Whether it runs this code, which has its {@link Key}. Only a trigger may not be meant. */
    boolean runs(SqlText code) {
        return code.triggerMoment()
                .map(moment -> kind == Kind.WRITE
                        || (kind == Kind.INSERT && !moment.matches("(?i)(BEFORE|AFTER) (UPDATE|DELETE)")))
                .orElse(true);
    }
}
