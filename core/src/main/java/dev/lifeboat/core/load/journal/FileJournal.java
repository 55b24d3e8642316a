package dev.lifeboat.core.load.journal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.lifeboat.core.io.IoErrors;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.server.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A journal on this machine, for an account that may not create a schema. A file of lines that only grows. */
final class FileJournal implements Journal {
    private static final Pattern MARK = Pattern.compile("mark (\\d+) (-?\\d+) (\\d+) (-?\\d+) ((?:\\p{XDigit}{2})*+);");
    private static final Pattern FORGET = Pattern.compile("forget (\\d+);");

    private final Path file;

    FileJournal(Path file) {
        this.file = file;
    }

    @Override
    public boolean isTransactional() {
        return false;
    }

    @Override
    public synchronized List<JournalEntry> read(Session session) {
        try {
            return Files.exists(file) ? replay(Files.readAllLines(file, ISO_8859_1)) : List.of();
        } catch (IOException e) {
            throw failure(e);
        }
    }

    /** A line that a crash cut short lacks its semicolon, and never happened. */
    static List<JournalEntry> replay(List<String> lines) {
        Map<Integer, List<JournalEntry>> items = new TreeMap<>();
        for (String line : lines) {
            Matcher mark = MARK.matcher(line);
            Matcher forget = FORGET.matcher(line);
            if (mark.matches()) {
                int item = Integer.parseInt(mark.group(1));
                items.computeIfAbsent(item, unused -> new ArrayList<>())
                        .add(new JournalEntry(
                                item,
                                Integer.parseInt(mark.group(2)),
                                Integer.parseInt(mark.group(3)),
                                Long.parseLong(mark.group(4)),
                                new String(HexFormat.of().parseHex(mark.group(5)), UTF_8)));
            } else if (forget.matches()) {

                items.getOrDefault(Integer.parseInt(forget.group(1)), new ArrayList<>())
                        .removeIf(old -> old.step() != JournalEntry.CLAIMED);
            }
        }
        return items.values().stream().flatMap(List::stream).toList();
    }

    @Override
    public void record(Session session, List<JournalEntry> marks) {
        if (marks.isEmpty()) {
            return;
        }
        append(marks.stream()
                .map(mark -> "mark " + mark.item() + " " + mark.step() + " " + mark.part() + " " + mark.value() + " "
                        + HexFormat.of().formatHex(mark.note().getBytes(UTF_8)) + ";")
                .collect(joining("\n")));
    }

    @Override
    public void forgetRows(Session session, int item) {
        append("forget " + item + ";");
    }

    @Override
    public synchronized void delete(Session session) {
        try {
            Files.deleteIfExists(file);
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private synchronized void append(String lines) {
        try {
            Files.createDirectories(file.toAbsolutePath().getParent());
            Files.writeString(
                    file,
                    "\n" + lines,
                    US_ASCII,
                    StandardOpenOption.CREATE,
                    StandardOpenOption.APPEND,
                    StandardOpenOption.DSYNC);
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private Failure failure(IOException cause) {
        return Failure.failed(
                        Subject.DISK,
                        "Could not use the restore's journal %s: %s.".formatted(file, IoErrors.reason(cause)),
                        "Point XDG_STATE_HOME at a folder that can be written, or grant the account ALL on `\\_lifeboat\\_%`.*.")
                .because(cause);
    }
}
