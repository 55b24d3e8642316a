package dev.lifeboat.core.operations.monitoring;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Shortens a message for a third party. Lifeboat's messages say what failed and where, and only then quote a server, a
 * statement or a row, after a colon or in quotes. So the opening and the server's codes are all that is kept.
 */
public final class Redaction {
    /** As Lifeboat prints a server's error, and as the vendors' clients do. */
    private static final Pattern CODE = Pattern.compile("(?:\\(error |\\bERROR )(\\d{4,5})\\b");

    private static final Pattern QUOTATION = Pattern.compile(":\\s|(?:^|[\\s(=])['\"`]|\\R");

    private Redaction() {}

    public static boolean quotesServer(String message) {
        return CODE.matcher(message).find();
    }

    /** The message itself if it quotes nothing. */
    public static String apply(String message) {
        // The last one: a quoted row may look like a code too.
        Optional<String> code = CODE.matcher(message)
                .results()
                .reduce((earlier, later) -> later)
                .map(found -> found.group(1));
        Matcher quotation = QUOTATION.matcher(message);
        boolean quotes = quotation.find();
        if (!quotes && code.isEmpty()) {
            return message;
        }
        // Without a colon before them, the server's words start the message.
        boolean hasOpening = quotes && (code.isEmpty() || message.contains(": "));
        String opening = hasOpening ? message.substring(0, quotation.start()) : "";
        return (opening.isEmpty() ? "" : opening + ": ")
                + code.map(number -> "error " + number).orElse("details withheld")
                + ".";
    }
}
