package dev.lifeboat.core.source.script;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Detects a truncated dump by the footer that its header implies. */
final class EndMarkers {
    private static final Pattern DUMP_HEADER =
            Pattern.compile("-- ((MySQL|MariaDB) dump \\d|Lifeboat dump of backup ).*");
    private static final Pattern OTHER_HEADER = Pattern.compile("-- Adminer |-- phpMyAdmin SQL Dump|/\\*M?!999999");
    private static final String DUMP_FOOTER = "-- Dump completed";
    private static final String PUMP_FOOTER = "-- Dump end time";
    private static final Pattern ADMINER_HEADER = Pattern.compile("-- Adminer \\d.* dump");
    private static final Pattern TIME = Pattern.compile("-- \\d{4}-\\d\\d-\\d\\d \\d\\d:.*");
    private static final String ADMINER_FOOTER = "-- <date and time>";
    private static final String NAVICAT_FOOTER = "SET FOREIGN_KEY_CHECKS = 1";
    /** mysqldump, phpMyAdmin and HeidiSQL save these first, and put them back last. */
    private static final List<String> SAVED = List.of("@OLD_CHARACTER_SET_CLIENT", "@OLD_FOREIGN_KEY_CHECKS");

    static final int LONGEST_SET = 400;

    private final Set<String> open = new LinkedHashSet<>();
    private boolean fromProgram;
    private boolean navicat;
    private boolean interrupted;

    EndMarkers copy() {
        EndMarkers copy = new EndMarkers();
        copy.open.addAll(open);
        copy.fromProgram = fromProgram;
        copy.navicat = navicat;
        copy.interrupted = interrupted;
        return copy;
    }

    /** Whether a dump program wrote the script. Those end every statement, and never roll back. */
    boolean isFromProgram() {
        return fromProgram;
    }

    /** The closing line that has not been seen, if any. */
    Optional<String> broken() {
        return interrupted ? Optional.of(DUMP_FOOTER) : open.stream().findFirst();
    }

    void remark(String comment) {
        if (DUMP_HEADER.matcher(comment).matches()) {
            fromProgram = true;
            interrupted |= !open.add(DUMP_FOOTER); // Another dump follows one that did not end.
        } else if (comment.startsWith(DUMP_FOOTER)) {
            open.remove(DUMP_FOOTER);
        } else if (comment.startsWith("-- Dump created by MySQL pump")) {
            fromProgram = true;
            open.add(PUMP_FOOTER);
        } else if (comment.startsWith(PUMP_FOOTER)) {
            open.remove(PUMP_FOOTER);
        } else if (ADMINER_HEADER.matcher(comment).matches()) {
            fromProgram = true;
            open.add(ADMINER_FOOTER);
        } else if (TIME.matcher(comment).matches()) {
            open.remove(ADMINER_FOOTER);
        } else if (comment.startsWith("/*") && comment.contains("Navicat Premium")) {
            fromProgram = true;
            navicat = true;
        } else if (OTHER_HEADER.matcher(comment).lookingAt()) {
            fromProgram = true;
        }
    }

    void statement(Statement statement) {
        if (statement.verb() == Verb.SET && statement.sql().length <= LONGEST_SET) {
            setting(new String(statement.sql(), ISO_8859_1));
        }
    }

    /** Takes a SET statement, without its delimiter. */
    void setting(String sql) {
        String text = sql.toUpperCase(Locale.ROOT).replace(" ", "");
        fromProgram |= text.contains("@SAVED_CS_CLIENT"); // All that mysqldump --compact leaves of its marks.
        for (String variable : SAVED) {
            String footer = "SET %s=%s".formatted(variable.substring("@OLD_".length()), variable);
            if (text.startsWith("/*!") && text.contains(variable + "=@@")) {
                fromProgram = true;
                open.add(footer);
            } else if (text.contains(variable)) {
                open.remove(footer);
            }
        }
        if (navicat && text.equals("SETFOREIGN_KEY_CHECKS=0")) {
            open.add(NAVICAT_FOOTER);
        } else if (text.equals("SETFOREIGN_KEY_CHECKS=1")) {
            open.remove(NAVICAT_FOOTER);
        }
    }
}
