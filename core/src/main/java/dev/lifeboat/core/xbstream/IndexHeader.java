package dev.lifeboat.core.xbstream;

import dev.lifeboat.core.job.Units;
import java.util.HexFormat;

/** The start of a MyISAM or Aria index file, as far as it tells one life of a table from the next. */
public final class IndexHeader {
    /** Enough for the most keys that a table can have. */
    public static final int BYTES = 2 * Units.KIB;

    private static final int KEYS = 18;
    private static final int MYISAM_BLOCK_SIZES = 21;
    /** These two follow eight bytes for each key, and in MyISAM for each block size. */
    private static final int MYISAM_CREATE_TIME = 144;

    private static final int ARIA_CREATE_TIME = 183;
    private static final int ARIA_CREATE_LSN = 28;
    private static final int LSN_BYTES = 7;

    private IndexHeader() {}

    public static boolean isIndex(String path) {
        return path.endsWith(".MYI") || path.endsWith(".MAI");
    }

    /** Changes when the table is truncated, and not when it is written to. Empty if the bytes are too few. */
    public static String creation(String path, byte[] start) {
        if (start.length <= MYISAM_BLOCK_SIZES) {
            return "";
        }
        boolean aria = path.endsWith(".MAI");
        int time = Long.BYTES * (start[KEYS] & 0xFF)
                + (aria ? ARIA_CREATE_TIME : MYISAM_CREATE_TIME + Long.BYTES * (start[MYISAM_BLOCK_SIZES] & 0xFF));
        if (start.length < time + Long.BYTES) {
            return "";
        }
        HexFormat hex = HexFormat.of();
        return hex.formatHex(start, time, time + Long.BYTES)
                + (aria ? hex.formatHex(start, ARIA_CREATE_LSN, ARIA_CREATE_LSN + LSN_BYTES) : "");
    }
}
