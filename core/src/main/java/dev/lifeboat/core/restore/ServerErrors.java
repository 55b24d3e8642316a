package dev.lifeboat.core.restore;

import dev.lifeboat.core.server.SqlError;
import java.util.Set;
import java.util.regex.Pattern;

/** Sorts the errors of a statement by what a restore should do next. */
public final class ServerErrors {

    /** MySQL 8 cannot show a definition while another connection changes it, or a table that refers to it. */
    private static final int DEFINITION_IN_FLUX = 1684;

    /** The server could not write a file, or ran out of space or memory. */
    private static final Set<Integer> RESOURCES = Set.of(3, 1004, 1006, 1016, 1021, 1026, 1037, 1041, 1114, 3675);

    /** Other codes quote the cause: no space, a quota, an I/O error, too many open files, or an engine's own trouble with a file. */
    private static final Pattern SYSTEM_ERROR =
            Pattern.compile("(?i)\\b(errno:?|Errcode:|Got error) (5|24|28|122|135|136|168)\\b|No space left");

    private ServerErrors() {}

    /** Whether the same statement may succeed on the next try. */
    public static boolean isPassing(SqlError error) {
        return error.lockConflict() || error.connectionLost() || error.code() == DEFINITION_IN_FLUX;
    }

    /** Whether the server is at fault and not the object, so that leaving the object out would be no answer. */
    static boolean endsRestore(SqlError error) {
        return isPassing(error)
                || RESOURCES.contains(error.code())
                || SYSTEM_ERROR.matcher(error.words()).find();
    }
}
