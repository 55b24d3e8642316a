package dev.lifeboat.core.binlog.event;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.lifeboat.core.server.Gtid;
import dev.lifeboat.core.server.GtidSet;
import java.util.Optional;

/** The event near the start of each file that lists the transactions of the server's earlier files. */
public final class PreviousGtids {
    private static final int BODY = LogEvent.HEADER;

    private PreviousGtids() {}

    /** Empty for any other event. */
    public static Optional<GtidSet> of(LogEvent event) {
        return switch (event.type()) {
            case LogEvent.PREVIOUS_GTIDS -> Optional.of(mysql(event));
            case LogEvent.MARIADB_GTID_LIST -> Optional.of(mariaDb(event));
            default -> Optional.empty();
        };
    }

    private static GtidSet mariaDb(LogEvent event) {
        GtidSet set = new GtidSet();
        long count = event.unsigned(BODY, 4) & 0x0FFF_FFFF; // The rest are flags.
        for (int at = BODY + 4; count > 0; count--, at += 16) {
            set.add(new Gtid(event.unsigned(at, 4) + "-" + event.unsigned(at + 4, 4), event.unsigned(at + 8, 8), true));
        }
        return set;
    }

    /** A set with tags has a 1 in the first and the last byte of its count, and after each UUID twice a tag's length. */
    private static GtidSet mysql(LogEvent event) {
        GtidSet set = new GtidSet();
        boolean tags = event.unsigned(BODY + 7, 1) == 1;
        int at = BODY + 8;
        for (long count = tags ? event.unsigned(BODY + 1, 6) : event.unsigned(BODY, 8); count > 0; count--) {
            String source = Opening.uuid(event.bytes(at, at + 16));
            at += 16;
            if (tags) {
                int length = (int) event.unsigned(at++, 1) / 2;
                source += length == 0 ? "" : ":" + new String(event.bytes(at, at + length), US_ASCII);
                at += length;
            }
            long ranges = event.unsigned(at, 8);
            for (at += 8; ranges > 0; ranges--, at += 16) {
                set.add(source, event.unsigned(at, 8), event.unsigned(at + 8, 8) - 1);
            }
        }
        return set;
    }
}
