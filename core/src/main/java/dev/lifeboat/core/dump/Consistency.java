package dev.lifeboat.core.dump;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** How a backup's connections were brought to one moment. Each way is exact for transactional tables. */
public enum Consistency {
    /** FLUSH TABLES WITH READ LOCK paused all writes. */
    GLOBAL_LOCK,
    /** MariaDB's BACKUP STAGE paused all commits. */
    BACKUP_STAGE,
    /** LOCK TABLES paused writes to the tables in the backup. */
    TABLE_LOCKS,
    /** Nothing was paused, and the server's logs show that nothing was committed meanwhile. */
    LOCK_FREE,
    /** Nothing was paused, and one connection read every table. */
    SINGLE_CONNECTION;

    /** As the manifest spells it. */
    @JsonValue
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
