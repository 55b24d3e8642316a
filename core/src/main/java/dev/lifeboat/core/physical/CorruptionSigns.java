package dev.lifeboat.core.physical;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Tells from a vendor's messages whether a backup's files are at fault. Its programs exit alike for a corrupt page, a
 * full disk and a missing key, and only the first says anything about the backup.
 */
public final class CorruptionSigns {
    private static final Pattern CORRUPTION = Pattern.compile(
            "(?i)corrupt|checksum mismatch|is in the future|Missing FILE_CHECKPOINT|Missing MLOG_CHECKPOINT|No valid checkpoint"
                    + "|Header page (consists of zero bytes|contains inconsistent data)|Tablespace \\d+ was not found");

    private static final Pattern SURROUNDINGS = Pattern.compile(
            "(?i)No space left|disk (is )?(got )?full|quota exceeded|File too large|Input/output error|Read-only file system"
                    + "|Permission denied|Too many open files|out of memory|Cannot allocate|(errno|errcode|error|error number):? (12|24|27|28|122)\\b"
                    + "|decrypt|is encrypted|encryption (key|plugin)|keyring|Unknown storage engine|(is|are) not loaded|upgrade required"
                    + "|Can't open shared library");

    /** A table may be called anything, and the crash report of every version mentions corrupt libraries. */
    private static final Pattern IRRELEVANT = Pattern.compile(
            "(?<!\\w)'[^']*'|`[^`]*`|\\S*/\\S*\\.\\w+|.*\\[(Note|System)].*|.*corrupt, improperly built.*");

    private CorruptionSigns() {}

    /** The same failure as damage if the messages show corruption and no other cause; otherwise as it is. */
    public static Failure judge(Failure failure, List<String> messages) {
        boolean corrupt = failure.kind() != Failure.Kind.CANCELLED
                && first(CORRUPTION, messages).isPresent()
                && surroundings(messages).isEmpty();
        return corrupt
                ? Failure.damaged(
                                Subject.STORAGE,
                                failure.problem(),
                                "The backup's files are corrupt. Use another backup, and take a new full one.")
                        .because(failure)
                : failure;
    }

    /** A message that blames the machine, the server's options or its programs. */
    static Optional<String> surroundings(List<String> messages) {
        return first(SURROUNDINGS, messages);
    }

    private static Optional<String> first(Pattern sign, List<String> messages) {
        return messages.stream()
                .filter(line ->
                        sign.matcher(IRRELEVANT.matcher(line).replaceAll("")).find())
                .findFirst();
    }
}
