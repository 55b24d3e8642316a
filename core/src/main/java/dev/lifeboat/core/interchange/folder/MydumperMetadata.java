package dev.lifeboat.core.interchange.folder;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lifeboat.core.interchange.DumpFile;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The {@code metadata} file: free text up to 0.12, and INI since. */
final class MydumperMetadata {
    private static final Pattern TABLE_SECTION = Pattern.compile("\\[([`\"])(.+)\\1\\.\\1(.+)\\1]");
    private static final Pattern SETTING = Pattern.compile("(?:#\\s*|\\t)?([\\w-]+)\\s*[=:]\\s*(.*)");
    private static final Pattern GTID_LINE = Pattern.compile("\\p{XDigit}{8}-[\\w:,-]+");
    private static final String GTID = "executed_gtid_set";

    /** What it says of a table, a view or a sequence. */
    record Entry(String schema, String stem, Map<String, String> settings) {
        /** 0 where it does not say. */
        long rows() {
            String rows = settings.getOrDefault("rows", "");
            return rows.matches("\\d{1,18}") ? Long.parseLong(rows) : 0;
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
            Matcher table = TABLE_SECTION.matcher(line);
            Matcher setting = SETTING.matcher(line);
            if (table.matches()) {
                section = new HashMap<>();
                entries.add(new Entry(table.group(2), table.group(3), section));
            } else if (line.startsWith("[") || line.startsWith("SHOW ")) {
                section = line.matches("\\[(config|myloader_session_variables|source|master)]|SHOW MASTER.*")
                        ? general
                        : new HashMap<>();
            } else if (GTID_LINE.matcher(line).matches()) {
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
}
