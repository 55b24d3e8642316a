package dev.lifeboat.gui.common;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Option;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Puts a message of the core into the app's words: controls in the place of options and commands, and local times. */
public final class OptionWords {
    private static final Map<String, Option> OPTIONS =
            Arrays.stream(Option.values()).collect(Collectors.toMap(Option::toString, option -> option));

    private static final Map<String, String> PHRASES = Map.of(
            "`lifeboat verify`", "“Verify”",
            "`lifeboat drill`", "“Prove now”",
            "`lifeboat list`", "“Backups”",
            "`lifeboat show`", "“Backups”",
            "`lifeboat binlog search`", "“What happened?”",
            "`lifeboat binlog archive`", "“Archive now”",
            "run the command again", "try again",
            "Run the command again", "Try again",
            "the same command", "the same job");

    /** Quoted text is the user's, or a command to type. A flag takes its article and its placeholder along. */
    private static final Pattern PART = Pattern.compile("`[^`\\n]*`|(?<!\\w)'[^'\\n]*'"
            + "|(?:\\b(?:an?|the|its|their) )?(?<![\\w=-])(--[a-z0-9-]++)(?!=)(?: (?:DB\\.T|DB|DIR|OLD=NEW|OLD)\\b)?"
            + "|(?<![\\w-])(\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\d(?:\\.\\d+)?Z)"
            + "|[Rr]un the command again|the same command"
            + "|( The command line takes it from .*?\\.)(?= |$)");

    /** Advice that makes no sense word by word. */
    private static final Pattern WITHOUT_A_TABLE =
            Pattern.compile("restore again with %s (.+?) %s\\.".formatted(Option.EXCLUDE, Option.OVERWRITE));

    private static final Pattern RESTORE_INSTEAD =
            Pattern.compile("`lifeboat restore latest %s DB\\.T [^`]*`".formatted(Option.TABLE));

    private static final int FLAG = 1;
    private static final int INSTANT = 2;
    private static final int FOR_THE_COMMAND_LINE = 3;

    private OptionWords() {}

    public static String in(String message) {
        String advised = RESTORE_INSTEAD
                .matcher(WITHOUT_A_TABLE.matcher(message).replaceAll("restore the others again, with $1 unticked."))
                .replaceAll("“Restore as it was just before”");
        return PART.matcher(advised).replaceAll(match -> Matcher.quoteReplacement(reworded(advised, match)));
    }

    /** The same for a note, less its advice on options that the app lacks. A failure keeps that, as its only remedy. */
    public static String ofNote(String note) {
        List<String> sentences = List.of(note.split("(?<=\\.) ", -1));
        return in(Stream.concat(
                        sentences.stream().limit(1),
                        sentences.stream()
                                .skip(1)
                                .filter(sentence -> optionsIn(sentence).allMatch(option -> control(option) != null)))
                .collect(Collectors.joining(" ")));
    }

    /** The options that a failure names, first those in its problem. */
    public static List<Option> named(Failure failure) {
        return Stream.of(failure.problem(), failure.remedy())
                .flatMap(OptionWords::optionsIn)
                .toList();
    }

    private static Stream<Option> optionsIn(String text) {
        return PART.matcher(text)
                .results()
                .map(match -> OPTIONS.get(String.valueOf(match.group(FLAG))))
                .filter(Objects::nonNull);
    }

    private static String reworded(String message, MatchResult match) {
        if (match.group(FOR_THE_COMMAND_LINE) != null) {
            return "";
        }
        if (match.group(INSTANT) != null) {
            return localTime(match.group(INSTANT));
        }
        Option option = OPTIONS.get(String.valueOf(match.group(FLAG)));
        if (option == null) {
            return PHRASES.getOrDefault(match.group(), match.group());
        }
        // Where the app has no control, it says where the option is.
        String words =
                Objects.requireNonNullElse(control(option), "the command line's “%s” option".formatted(name(option)));
        boolean startsSentence = match.start() == 0 || message.startsWith(". ", match.start() - 2);
        return startsSentence ? Character.toUpperCase(words.charAt(0)) + words.substring(1) : words;
    }

    private static String localTime(String text) {
        try {
            return Times.second(Instant.parse(text));
        } catch (DateTimeParseException notATime) {
            return text;
        }
    }

    private static String name(Option option) {
        return option.toString().substring("--".length());
    }

    private static @Nullable String control(Option option) {
        return switch (option) {
            case HOST -> "“Host”";
            case PORT -> "“Port”";
            case SOCKET -> "“Socket”";
            case SSL_MODE -> "a “TLS” setting";
            case SSL_CA -> "“Certificates to trust”";
            case S3_REGION -> "“Region”";
            case AZURE_ACCOUNT -> "“Account”";
            case AZURE_ENDPOINT -> "“Endpoint”";
            case RECIPIENT -> "“Encrypt for”";
            case NO_ENCRYPT -> "“Store without encryption”";
            case IDENTITY -> "an identity file";
            case SERVER_BIN -> "“Vendor programs”";
            case WORK_DIR -> "“Work folder”";
            case UNTIL -> "“As of”";
            case SERIES -> "“Series”";
            case RENAME -> "“Beside what is there”";
            case OVERWRITE -> "“In place of what is there”";
            case VERIFY -> "“Read the rows back”";
            case OTHER_SERVER -> "“It has taken over that server's data”";
            case RESUME -> "“Resume”";
            case OUTPUT -> "“Folder”";
            case GUARD_FORMULAS, NO_GUARD_FORMULAS -> "“For a spreadsheet”";
            case DATADIR -> "a data directory";
            case DATABASE -> "your choice of schemas";
            case TABLE, EXCLUDE -> "your choice of tables";
            case DELIMITER, FIELDS_TERMINATED_BY -> "“Separator”";
            case HEADER, NO_HEADER -> "“First row”";
            case COLUMNS -> "the lists above the fields";
            case ENCODING -> "“Encoding”";
            case DECIMAL -> "“Decimal mark”";
            case DATE_ORDER -> "“Dates”";
            case CENTURY_START -> "“Two-digit years”";
            case TIME_ZONE -> "“Time zone”";
            case NULL -> "“NULL is”";
            case QUOTE -> "“Quotes”";
            case ESCAPE -> "“Backslash”";
            case SKIP_LINES -> "“Lines above”";
            case FOOTER_ROWS -> "“Rows below”";
            case ALLOW_SHORT_ROWS -> "“Short rows”";
            case NO_FOREIGN_KEY_CHECKS -> "“Foreign keys”";
            case SERVER_OPTION -> "“server-options” in the configuration file";
            case SSL_CERT,
                    SSL_KEY,
                    GET_SERVER_PUBLIC_KEY,
                    SERVER_PUBLIC_KEY_PATH,
                    LOGIN_PATH,
                    NO_DEFAULTS,
                    STORAGE_CA,
                    PROXY,
                    SSE,
                    KMS_KEY -> "“%s” in the configuration file".formatted(name(option));
            default -> null;
        };
    }
}
