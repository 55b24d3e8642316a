package dev.lifeboat.core.source.folder;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lifeboat.core.server.GtidSet;
import dev.lifeboat.core.source.input.DumpFile;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The {@code metadata} file: free text up to 0.12, and INI since. */
final class MydumperMetadata {
    private static final Pattern OBJECT_SECTION = Pattern.compile("(?s)\\[([`\"])(.+?)\\1(?:\\.\\1(.+)\\1)?]");
    private static final Pattern SETTING = Pattern.compile("(?:#\\s*|\\t)?([\\w-]+)\\s*[=:]\\s*(.*)");

    private static final String GTID = "executed_gtid_set";

    /**
     * What it says of a table, a view or a sequence or, where {@code stem} is empty, of a schema.
     *
     * @param quote what names are quoted with
     */
    record Entry(String quote, String schema, String stem, Map<String, String> settings) {
        /** As the server spells it, as far as the metadata says. */
        String name() {
            String real = settings.get("real_table_name");
            return real == null ? stem : plain(real, quote);
        }

        OptionalLong rows() {
            String rows = settings.getOrDefault("rows", "");
            return rows.matches("\\d{1,18}") ? OptionalLong.of(Long.parseLong(rows)) : OptionalLong.empty();
        }

        /** The checksum of nothing is 0. */
        boolean hasChecksumOf(String kind) {
            return settings.getOrDefault(kind + "_checksum", "").matches("0*[1-9a-fA-F]\\p{XDigit}*");
        }

        boolean is(String kind) {
            return "1".equals(settings.get("is_" + kind));
        }
    }

    private final List<Entry> entries = new ArrayList<>();
    private final Map<String, String> general = new HashMap<>();

    MydumperMetadata(Map<String, DumpFile> files) {
        DumpFile file = files.get("metadata");
        if (file == null) {
            throw Incomplete.dump("it has no file named metadata, which mydumper writes last");
        }
        String text = new String(file.read(Definitions.MAX_FILE_BYTES), UTF_8);
        if (!text.contains("Finished dump at")) {
            throw Incomplete.file(file, "it does not say that the dump finished");
        }
        Map<String, String> section = general;
        for (String line : text.lines().toList()) {
            Matcher object = OBJECT_SECTION.matcher(line);
            Matcher setting = SETTING.matcher(line);
            if (object.matches()) {
                section = new HashMap<>();
                String quote = object.group(1);
                String stem = Objects.requireNonNullElse(object.group(3), "");
                entries.add(new Entry(quote, plain(object.group(2), quote), plain(stem, quote), section));
            } else if (line.startsWith("[") || line.startsWith("SHOW ")) {
                section = line.matches("\\[(config|myloader_session_variables|source|master)]|SHOW MASTER.*")
                        ? general
                        : new HashMap<>();
            } else if (GtidSet.tryParse(line).filter(set -> !set.isEmpty()).isPresent()) {
                section.merge(GTID, line, String::concat);
            } else if (setting.matches()) {
                String key = setting.group(1).toLowerCase(Locale.ROOT).replace('-', '_');
                section.put(key.equals("gtid") ? GTID : key, setting.group(2).strip());
            }
        }
    }

    List<Entry> entries() {
        return entries;
    }

    @Nullable
    String gtidExecuted() {
        String gtids = general.getOrDefault(GTID, "").replaceAll("[\"\\s]|\\\\n", "");
        return gtids.isEmpty() ? null : gtids;
    }

    /** The mode that the dump's definitions were written under, or {@code otherwise} where it does not say. */
    String sqlMode(String otherwise) {
        String mode = general.getOrDefault("sql_mode", otherwise).replaceFirst("^'([^']*)'.*", "$1");
        boolean ansi = "DOUBLE_QUOTE".equals(general.get("quote_character"));
        return ansi && !mode.contains("ANSI_QUOTES") ? (mode.isEmpty() ? "" : mode + ",") + "ANSI_QUOTES" : mode;
    }

    /** Names have their quotes doubled, and two characters in the place of each line feed. */
    private static String plain(String name, String quote) {
        return name.replace(quote + quote, quote).replace("\u1000" + "0", "\n");
    }
}
