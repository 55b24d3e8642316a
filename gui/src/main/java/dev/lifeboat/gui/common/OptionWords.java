package dev.lifeboat.gui.common;

import dev.lifeboat.core.job.Option;
import java.util.Arrays;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Names the app's controls in the place of the options that a message of the core names. */
public final class OptionWords {
    private static final Map<String, Option> OPTIONS =
            Arrays.stream(Option.values()).collect(Collectors.toMap(Option::toString, option -> option));

    /** Quoted text is the user's, or a command to type. A flag takes its article and its placeholder along. */
    private static final Pattern QUOTED_OR_FLAG = Pattern.compile("`[^`\\n]*`|(?<!\\w)'[^'\\n]*'"
            + "|(?:\\b(?:an?|the|its) )?(?<![\\w=-])(--[a-z0-9-]++)(?!=)( (?:DB\\.T|DB|DIR|OLD=NEW|OLD)\\b)?");

    private OptionWords() {}

    public static String in(String message) {
        return QUOTED_OR_FLAG.matcher(message).replaceAll(match -> Matcher.quoteReplacement(reworded(message, match)));
    }

    private static String reworded(String message, MatchResult match) {
        Option option = match.group(1) == null ? null : OPTIONS.get(match.group(1));
        if (option == null) {
            return match.group();
        }
        String words = words(option);
        boolean startsSentence = match.start() == 0 || message.startsWith(". ", match.start() - 2);
        return startsSentence ? Character.toUpperCase(words.charAt(0)) + words.substring(1) : words;
    }

    private static String words(Option option) {
        return switch (option) {
            case HOST -> "“Host”";
            case PORT -> "“Port”";
            case SOCKET -> "“Socket”";
            case SSL_MODE -> "a “TLS” setting";
            case SSL_CA -> "“Certificates to trust”";
            case SERVER_BIN -> "“Vendor programs”";
            case RECIPIENT -> "“Encrypt for”";
            case NO_ENCRYPT -> "“Store without encryption”";
            case IDENTITY -> "“Identity file”";
            case UNTIL -> "“Point in time”";
            case RENAME -> "“A copy under a new name”";
            case OVERWRITE -> "“Under the original names”";
            case VERIFY -> "“Read the rows back”";
            case RESUME -> "“Resume”";
            case DATADIR -> "a data directory";
            case DATABASE -> "your choice of schemas";
            case TABLE, EXCLUDE -> "your choice of tables";
            // The app has no control for the others, so it says where they are.
            default -> "the command line's " + option;
        };
    }
}
