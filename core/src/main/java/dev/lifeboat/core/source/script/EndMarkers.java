package dev.lifeboat.core.source.script;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.lifeboat.core.source.input.DumpFile;
import dev.lifeboat.core.sql.ScriptSplitter;
import dev.lifeboat.core.sql.ScriptStatement;
import java.io.ByteArrayInputStream;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Detects a truncated dump by the footer that its header implies. */
final class EndMarkers {
    static final int LONGEST_SET = 400;

    private static final String SETTINGS = "SET CHARACTER_SET_CLIENT=@OLD_CHARACTER_SET_CLIENT";
    private static final String NAVICAT = "SET FOREIGN_KEY_CHECKS = 1";

    /** mysqldump, phpMyAdmin, HeidiSQL and others save these first, and put them back last. */
    private static final Pattern SAVED = Pattern.compile("@OLD_(CHARACTER_SET_CLIENT|FOREIGN_KEY_CHECKS)(=@@)?");

    private static final Pattern PHPMYADMIN_VERSION = Pattern.compile("-- version (\\d{1,3})\\.(\\d{1,3}).*");

    /** The programs that end a dump with a comment, each from the version of its header that first did. */
    private enum ClosingComment {
        MYSQLDUMP("-- (?:MySQL|MariaDB) dump (\\d{1,3})\\.(\\d{1,3}).*", 10, 11, "-- Dump completed"),
        LIFEBOAT("-- Lifeboat dump of backup .*", 0, 0, "-- Dump completed"),
        MYSQLPUMP("-- Dump created by MySQL pump.*", 0, 0, "-- Dump end time"),
        ADMINER("-- Adminer (\\d{1,3})\\.(\\d{1,3}).* dump", 3, 0, "-- <date and time>");

        private final Pattern header;
        private final int major;
        private final int minor;
        private final String footer;

        ClosingComment(String header, int major, int minor, String footer) {
            this.header = Pattern.compile(header);
            this.major = major;
            this.minor = minor;
            this.footer = footer;
        }

        boolean isFooter(String comment) {
            return this == ADMINER ? comment.matches("-- \\d{4}-\\d\\d-\\d\\d \\d\\d:.*") : comment.startsWith(footer);
        }
    }

    private final Set<String> open = new LinkedHashSet<>();
    private boolean fromProgram;

    private boolean navicat;
    private boolean phpMyAdmin;
    private boolean leavesSettings;
    private boolean putBackUnsaved;
    private @Nullable String interrupted;

    /** Whether a script that starts so has a footer, by which a cut shows. */
    static boolean arePromisedBy(DumpFile file) {
        EndMarkers markers = new EndMarkers();
        ScriptSplitter splitter =
                new ScriptSplitter(ScriptText.of(file.name(), new ByteArrayInputStream(file.head())), markers::remark);
        for (ScriptStatement next = splitter.next(); next != null && markers.open.isEmpty(); next = splitter.next()) {
            if (next.bytes().length <= LONGEST_SET) {
                markers.setting(new String(next.bytes(), ISO_8859_1));
            }
        }
        return !markers.open.isEmpty();
    }

    EndMarkers copy() {
        EndMarkers copy = new EndMarkers();
        copy.open.addAll(open);
        copy.fromProgram = fromProgram;

        copy.navicat = navicat;
        copy.phpMyAdmin = phpMyAdmin;
        copy.leavesSettings = leavesSettings;
        copy.putBackUnsaved = putBackUnsaved;
        copy.interrupted = interrupted;
        return copy;
    }

    /** Whether a dump program wrote the script. Those end every statement, and never roll back. */
    boolean isFromProgram() {
        return fromProgram;
    }

    /** The closing line that has not been seen, if any. */
    Optional<String> broken() {
        return Optional.ofNullable(interrupted).or(() -> open.stream().findFirst());
    }

    /** phpMyAdmin's export as separate files has its header in one of them and its footer in another. */
    boolean mayEndInAnotherFile() {
        return phpMyAdmin && interrupted == null && open.equals(Set.of(SETTINGS));
    }

    boolean endsAnotherFile() {
        return putBackUnsaved;
    }

    void remark(String comment) {
        for (ClosingComment program : ClosingComment.values()) {
            Matcher header = program.header.matcher(comment);
            if (header.matches()) {
                fromProgram = true;
                leavesSettings = false;
                boolean promises = header.groupCount() == 0 || isAtLeast(header, program.major, program.minor);
                if (promises && !open.add(program.footer)) {
                    interrupted = program.footer; // Another dump follows one that did not end.
                }
            } else if (program.isFooter(comment) && open.remove(program.footer)) {
                open.remove(SETTINGS); // Some published dumps, such as MySQL's world.sql, never put them back.
            }
        }
        Matcher version = PHPMYADMIN_VERSION.matcher(comment);
        if (comment.startsWith("-- phpMyAdmin SQL Dump")) {
            fromProgram = true;
            phpMyAdmin = true;
        } else if (phpMyAdmin && version.matches()) {
            // Earlier versions put the settings back only where the user had chosen a character set for the file.
            leavesSettings = !isAtLeast(version, 3, 4);
        } else if (comment.startsWith("/*") && comment.contains("Navicat Premium")) {
            fromProgram = true;
            navicat = true;
        } else if (comment.startsWith("-- Adminer ") || comment.matches("(?s)/\\*M?!999999.*")) {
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

        Matcher variable = SAVED.matcher(text);
        if (variable.find()) {
            if (variable.group(2) == null) {
                putBackUnsaved |= !open.remove(SETTINGS) && !fromProgram;
            } else if (text.startsWith("/*!")) {
                fromProgram = true;
                if (!leavesSettings) {
                    open.add(SETTINGS);
                }
            }
        }
        if (navicat && text.equals("SETFOREIGN_KEY_CHECKS=0")) {
            open.add(NAVICAT);
        } else if (text.equals("SETFOREIGN_KEY_CHECKS=1")) {
            open.remove(NAVICAT);
        }
    }

    private static boolean isAtLeast(Matcher version, int major, int minor) {
        int[] found = {Integer.parseInt(version.group(1)), Integer.parseInt(version.group(2))};
        return Arrays.compare(found, new int[] {major, minor}) >= 0;
    }
}
